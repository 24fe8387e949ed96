"""Proves or refutes delta_max <= bound, and delta_max == bound."""

from collections.abc import Iterator
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.claims.facts import Idle, Roof
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import End, finite, is_finite
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.bound import decide_bound
from ..claims.calibration import decide_calibration
from ..claims.counterexamples import SMALL_CLASSES
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..claims.pieces import grid, middle
from ..claims.samples import Samples, quick_samples
from ..claims.unfinished import offer
from ..draft import Draft, has_cover
from ..enclosure import enclose
from ..fractions import rounded
from ..journal import merged
from ..pointwise.admissible import NO_RULE, admit
from .exact import add_closed_roof, add_idle, add_tie
from .pieces import Roofing, add_roof

_SCAN = [mpq(1, n) for n in (10**4, 1000, 100, 10, 4, 3, 2)] + [mpq(2, 3), mpq(3, 4), mpq(9, 10)]
_LARGE_CLASSES = (10, 1000, 10**6)
_NOISE = mpq(1, 10**9)
_ROUGH = mpq(1, 10**4)  # a width of delta_binary that is quick even if the loss is not convex
_CLOSED_SECONDS = 5
_NO_RULE_FOR_ALL = "an upper bound for every K needs classes of probability 0 to be idle, but"


def _failure(draft: Draft, eps: mpq, claimed: End) -> dict[str, Json] | None:
    lower = draft.known.lower(eps)
    for digits in (6, 9, 12, 18, 32) if claimed < lower else ():
        sides = rounded(finite(lower), False, digits), rounded(finite(claimed), True, digits)
        if sides[0] > sides[1]:
            shown = {"lower": str(sides[0]), "claimed": str(sides[1])}
            return {"eps": str(eps), "classes": draft.problem.classes} | shown
    return None


def _excesses(claim: Inequality, samples: Samples, tol: mpq, budget: Budget) -> dict[mpq, End]:
    """Each sample less the bound."""
    places = [eps for eps in samples.values if claim.lo <= eps <= claim.hi]
    node = claim.node(samples.problem.classes)
    tops = values_at(claim.start(samples.problem), node, places, budget, tol)
    return {eps: samples.values[eps] - top.hi for eps, top in zip(places, tops, strict=True)}


def _suspects(claim: Inequality, samples: Samples, tol: mpq, budget: Budget) -> dict[mpq, mpq]:
    """By how much each sample passes the bound, if it does. The largest excess comes first."""
    noise = 0 if samples.are_exact else _NOISE
    excess = _excesses(claim, samples, tol, budget)
    over = {
        eps: rounded(finite(x), digits=3) for eps, x in excess.items() if is_finite(x) and x > noise
    }
    return dict(sorted(over.items(), key=lambda pair: -pair[1]))


def _refute(claim: Inequality, samples: Samples, tol: mpq, budget: Budget) -> Finding | None:
    """A lower bound over the claimed one. Its proof is about the class count of the samples."""
    for eps, room in list(_suspects(claim, samples, tol, budget).items())[:2]:
        draft = Draft.of(samples.problem)
        enclose(draft, eps, room / 2, budget.at_most(budget.remaining / 2))
        if admit(draft, draft.problem.classes):
            node = claim.node(draft.problem.classes)
            claimed = values_at(draft, node, [eps], budget, room / 4)[0].hi
            if failure := _failure(draft, eps, claimed):
                return Finding("refuted", draft, failure)
    return None


def _refute_at_a_glance(claim: Inequality, samples: Samples, budget: Budget) -> Finding | None:
    """Each value of delta_binary is slow for a loss that is not convex, so one is tried first."""
    eps = middle(claim.lo, claim.hi)
    if not (tree.mentions(claim.bound, "delta_binary") and samples.values.get(eps)):
        return None
    return _refute(replace(claim, lo=eps, hi=eps), samples, samples.values[eps] / 10, budget)


def _sampled(claim: Inequality, draft: Draft, budget: Budget) -> Iterator[Samples]:
    """For each class count at which the claim may fail."""
    problem = draft.problem
    largest = draft.problem.target.largest_regret
    counts: list[Classes] = [problem.classes]
    if problem.classes == "all":
        is_worst = draft.known.every(Idle) and not tree.mentions(claim.bound, "K")
        counts = [2] if is_worst else [*SMALL_CLASSES, *_LARGE_CLASSES]
    for classes in counts:
        samples = quick_samples(problem.with_classes(classes))
        scan = _SCAN if has_cover(classes) else _SCAN[2::2]
        if not budget.spent and admit(Draft.of(samples.problem), classes):
            inner = [middle(claim.lo, claim.hi), *(x * largest for x in scan)]
            samples.take(grid(claim.lo, claim.hi, inner), budget.at_most(budget.remaining / 3))
            yield samples


def _add_zero(draft: Draft, samples: Samples, budget: Budget) -> None:
    """A loss that is not calibrated has delta_max = 0 at first, which no chord shows."""
    if any(value <= _NOISE * eps**2 for eps, value in samples.values.items() if eps > _SCAN[0]):
        found = decide_calibration(draft.problem, budget, consoles=False)
        if found.draft and found.failure:
            draft.add(found.draft.steps)


def _prove(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Finding:
    """A closed form may be slow, so it goes first only where pieces would find no room."""
    rooms = _excesses(claim, samples, _ROUGH, budget).items()
    touches = any(-x <= samples.values[eps] / 1000 for eps, x in rooms)
    if touches and add_closed_roof(draft, claim, budget.at_most(_CLOSED_SECONDS)):
        return Finding("proved", draft)
    if claim.lo == 0:
        _add_zero(draft, samples, budget.at_most(budget.remaining / 2))
    reason = Roofing(draft, claim, samples, budget).run()
    if reason is None:
        return Finding("proved", draft)
    if not touches and add_closed_roof(draft, claim, budget.at_most(_CLOSED_SECONDS)):
        return Finding("proved", draft)
    return _refute(claim, samples, _NOISE, budget) or Finding("undecided", reason=reason)


def decide_upper(problem: Problem, claim: Inequality, budget: Budget) -> Finding:
    draft = claim.start(problem)
    if not admit(draft, problem.classes):
        return Finding("undecided", reason=NO_RULE)
    budget.journal.begin(draft)
    add_idle(draft, budget)
    not_idle = draft.obstacle
    if add_tie(draft, budget) and add_roof(draft, claim, []):
        return Finding("proved", draft)
    sampled = []
    for samples in _sampled(claim, draft, budget):
        if found := _refute_at_a_glance(claim, samples, budget):
            return found
        if found := _refute(claim, samples, _ROUGH, budget):
            return found
        sampled.append(samples)
    for samples in sampled:
        for eps in _suspects(claim, samples, _ROUGH, budget):
            place = f"eps = {eps} and K = {samples.problem.classes}"
            return Finding(
                "undecided", reason=f"it seems to fail at {place}, but that was not proved"
            )
    if problem.classes == "all" and not draft.known.every(Idle):
        return Finding("undecided", reason=f"{_NO_RULE_FOR_ALL} {not_idle}")
    if not sampled:
        return Finding("undecided", reason=budget.cause)
    return _prove(claim, draft, sampled[0], budget)


def _above(problem: Problem, claim: Inequality, budget: Budget) -> Finding:
    """The upper half, which a resumed file may have. It leaves time for the other half."""
    earlier = budget.journal.earlier
    if earlier and any(
        (x.classes, x.formula) == (problem.classes, claim.bound)
        and x.lo <= claim.lo <= claim.hi <= x.hi
        for x in earlier.known.every(Roof)
    ):
        return Finding("proved", earlier)
    is_last = earlier and claim.follows(earlier.fork())
    return decide_upper(problem, claim, budget if is_last else budget.at_most(budget.remaining / 2))


def decide_equality(problem: Problem, claim: Inequality, budget: Budget) -> Finding:
    above = _above(problem, claim, budget)
    if above.verdict == "refuted":
        return above
    instead = claim.to_json() | {"claim": "upper_bound"}
    if above.draft:
        offer(budget.journal, claim, instead, above.draft)
    below = decide_bound(problem, claim, budget, consoles=False)
    if below.verdict == "refuted":
        return below
    if above.draft and below.draft and below.verdict == "proved":
        return replace(below, draft=merged(below.draft, above.draft))
    sides = {"<=": above, ">=": below}
    reason = "; ".join(f"for {sign}, {x.reason}" for sign, x in sides.items() if x.reason)
    if above.draft:
        return Finding("undecided", above.draft, instead=instead, reason=reason)
    if below.verdict == "proved":
        return Finding("undecided", below.draft, instead=claim.to_json(), reason=reason)
    return Finding("undecided", reason=reason)
