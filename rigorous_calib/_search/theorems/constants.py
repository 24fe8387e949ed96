"""Bounds with a constant as a method: down to eps = 0, at any number of classes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.intervals.ends import ONE
from ..._trusted.theorems.slices import MOST_CLASSES
from ..budget import Budget
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..cover.goal import Goal
from ..draft import Draft, has_cover
from ..fractions import rounded
from ..guard import Stopped, guarded
from ..method import Method, Purpose, Width
from ..pointwise.admissible import admits
from ..separable import method as separable
from .comparison import lies_under
from .gain.floors import Gain
from .method import add_best_bound
from .parabolas import FellShort, Source, best_parabola, start_of
from .sources import Concavity, SmoothGain

_SMALL_GAP = mpq(1, 64)  # under it a parabola is found sooner than a floor
_SURVEY_SECONDS = 4


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    if purpose != "bound":
        return separable.objection(draft, purpose)
    classes = draft.problem.classes
    is_few = classes != "all" and classes <= MOST_CLASSES
    return None if is_few or draft.form is not None else ""


def _sources(draft: Draft, budget: Budget, reasons: list[str]) -> list[Source]:
    """The rules whose scope holds the loss. For the first that does not, the reason is noted."""
    form, sources = draft.form, list[Source]()
    kinds: list[Callable[[Draft, Budget], Source]] = [SmoothGain]
    if form is not None:
        kinds = [Gain] if form.total is not None else [Concavity, Gain]
    for kind in kinds:
        try:
            sources.append(kind(draft, budget))
        except Rejected as reason:
            reasons += [f"no rule reaches eps -> 0, since {reason}"] * (kind is kinds[0])
    return sources


def _with_homogeneity(draft: Draft) -> Draft | None:
    terms = draft.form.psi.parts[1] if draft.form else []
    if len(terms) != 1:
        return None
    atom, trial = terms[0][1].atom, draft.fork()
    step = {"rule": "homogeneous", "exponent": str(atom.p if isinstance(atom, Power) else ONE)}
    return trial if trial.accepts(step) else None


def _by_homogeneity(draft: Draft, claim: Inequality, budget: Budget) -> Draft | None:
    trial = _with_homogeneity(draft)
    return trial if trial and lies_under(trial, claim, budget.at_most(5)) else None


def _is_in_time(gain: Gain, start: mpq, budget: Budget) -> bool:
    """Away from 0 a decoupled loss has a tight floor, which a slow survey must leave time for."""
    terms = gain.land.ties.terms
    if start == 0 or terms.form.total is not None or not terms.psi_falls:
        return True
    try:
        guarded(lambda: gain.land.tables, budget.at_most(_SURVEY_SECONDS), grace=0)
    except Stopped:
        return False
    return True


def _by_source(draft: Draft, claim: Inequality, source: Source, budget: Budget) -> Finding:
    """The claim, or else its beginning."""
    if isinstance(source, Gain) and not _is_in_time(source, claim.lo, budget):
        raise FellShort("")
    trial, end = (draft.fork(), claim.lo) if claim.lo else start_of(draft, claim, source, budget)
    whole, rest = trial.fork(), replace(claim, lo=end)
    is_done = claim.lo == 0 and end == claim.hi
    is_done = is_done or (isinstance(source, Gain) and source.add_claim(whole, rest, budget))
    if is_done and claim.follows(whole):
        return Finding("proved", whole)
    if claim.lo:
        raise FellShort("")
    return Finding("undecided", trial, instead=replace(claim, hi=end).to_json())


def _bound(draft: Draft, claim: Inequality, budget: Budget) -> Finding | None:
    if claim.lo and has_cover(draft.problem.classes):
        trial = _by_homogeneity(draft, claim, budget)
        return Finding("proved", trial) if trial else None
    reasons: list[str] = []
    sources, partial = _sources(draft, budget, reasons), None
    for source in sources:
        try:
            partial = _by_source(draft, claim, source, budget)
        except FellShort as shortfall:
            reasons.append(str(shortfall))
        if partial and partial.verdict == "proved":
            return partial
    if trial := _by_homogeneity(draft, claim, budget):
        return Finding("proved", trial)
    # Where the terms are concave, a floor can start at 0, and serve a bound that is linear there.
    for gain in (x for x in sources if isinstance(x, Gain) and not x.land.ties.convex):
        if not (partial or claim.lo) and gain.add_claim(trial := draft.fork(), claim, budget):
            return Finding("proved", trial)
    return partial or Finding("undecided", reason=next(filter(None, reasons), None))


def weaker_bound(draft: Draft, end: mpq, budget: Budget) -> tuple[Draft, Inequality] | None:
    """About the best parabola on (0, end] that a rule gives, for a claim that was not proved."""
    if not draft.problem.is_zero_one or _objection(draft, "bound") is not None:
        return None
    sources = sorted(_sources(draft, budget, []), key=lambda source: -source.estimate(end))
    found = (best_parabola(draft, source, end, budget) for source in sources)
    return next(filter(None, found), None)


def _floor(draft: Draft, goal: Goal, budget: Budget) -> str:
    with suppress(Rejected):
        if _is_in_time(gain := Gain(draft, budget), goal.floor[0][0], budget):
            gain.add_floor(draft, goal.floor, budget.at_most(budget.remaining / 2))
    return "the rules for many classes come no closer"


def _enclose(draft: Draft, width: Width, budget: Budget) -> None:
    """Where the separable floor has left the lower end at 0, any rule that lifts it will do."""
    eps, classes = width.eps, draft.problem.classes
    is_small = eps <= _SMALL_GAP
    is_open = draft.known.lower(eps) <= 0 < draft.known.upper(eps)
    if not (is_open and (is_small or not has_cover(classes)) and admits(draft, classes)):
        return
    with suppress(Rejected):
        if not is_small:
            gain = Gain(draft, budget)
            gain.add_floor(draft, ((eps, rounded(mpq(gain.reach([eps])[0]))),), budget)
    if trial := _with_homogeneity(draft):
        draft.checker = trial.checker
        add_best_bound(draft, width, budget)
    if draft.known.lower(eps) <= 0 and (found := weaker_bound(draft, max(eps, _SMALL_GAP), budget)):
        draft.checker = found[0].checker
        add_best_bound(draft, width, budget)


CONSTANTS = Method(_objection, bound=_bound, floor=_floor)
POSITIVE = Method(_objection, enclosure=_enclose)
