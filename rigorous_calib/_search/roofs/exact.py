"""Proposes the exact rules for upper bounds: two classes are worst, a tie is best, a parabola."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.claims.facts import Idle
from ..._trusted.claims.roofs import Above, roofs, serves
from ..._trusted.errors import Rejected
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..._trusted.separable.form import Separable
from ..._trusted.separable.terms import Terms
from ..._trusted.theorems.forms import DELTA_BINARY
from ..._trusted.theorems.rules import dominated
from ..._trusted.theorems.rules.parabola import least_constant, read_form
from ..budget import Budget
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded, snapped
from ..inequalities.boxes import Unproved, prove
from ..pointwise.admissible import admits
from ..separable.numbers import Stuck
from ..separable.terms import FloatTerms
from ..theorems.comparison import closed_forms

_HALVINGS = 32
_BOXES = 300

Suffices = Callable[[mpq, mpq], bool]  # of a parabola's constant and end


def add_idle(draft: Draft, budget: Budget) -> None:
    """Shows, if it can, that two classes give the highest delta_max."""
    trial = draft.fork()
    steps = ({"rule": "idle", "form": form} for form in ("terms", "reductions"))
    is_needed = draft.problem.classes != 2 and draft.problem.is_zero_one
    if is_needed and admits(trial, 2) and trial.first(steps, budget):
        draft.checker = trial.checker
    draft.obstacle = trial.obstacle


def add_tie(draft: Draft, budget: Budget) -> bool:
    """Whether delta_max <= delta_binary is now known."""
    if not (draft.problem.is_zero_one and serves(draft.known, 2)):
        return False
    if draft.first(({"rule": "tie", "form": form} for form in ("terms", "margin")), budget):
        return True
    trial = draft.fork()
    steps: list[Json] = [{"rule": "convex", "classes": 2}, {"rule": "tie", "form": "convex"}]
    if all(map(trial.accepts, steps)):
        draft.checker = trial.checker
    return bool(roofs(draft.known))


def add_closed_roof(draft: Draft, claim: Inequality, budget: Budget) -> bool:
    """The claim from delta_binary, which it may touch, if that has a closed form."""
    if not any(x.formula == DELTA_BINARY for x in roofs(draft.known)):
        return False
    # The comparison is made on an open range, so one eps gets some room to its left.
    lo = claim.lo if claim.lo < claim.hi else claim.lo * mpq(1023, 1024)
    change = {"rule": "closed_roof", "given": tree.to_json(DELTA_BINARY)}
    return any(
        draft.first(
            (x | change for x in closed_forms(draft, name, claim.bound, lo, claim.hi)), budget
        )
        for name in ("decoupled", "margin")
    )


def class_counts(draft: Draft, classes: int) -> list[int]:
    """Those whose upper bounds serve for this one, the cheapest first."""
    return list(dict.fromkeys([2, classes] if draft.known.every(Idle) else [classes]))


def _centre(form: Separable, share: mpq, name: str) -> mpq:
    """About the best common coordinate of two classes that tie with this probability."""
    if form.total is not None or name == "margin":
        return (form.total or ZERO) * share
    return snapped(FloatTerms(Terms(form)).minimiser(float(share), 0.0), 1e-9)


def _constant(form: Separable, share: mpq, window: list[mpq]) -> tuple[mpq, mpq]:
    """The least constant on this window, with about the largest end that it allows."""
    reach = min(window[1] - window[0], 2 * share)
    for end in (2 * share, *(reach / 2**n for n in range(12))):
        try:
            return least_constant(form, share, window[0], window[1], end), end
        except Rejected as reason:
            if "leave the window" not in str(reason):
                raise
    raise Rejected("the best score lies outside the window")


def _parabolas(draft: Draft, classes: int, name: str, budget: Budget) -> Iterator[Json]:
    """Ever narrower windows give ever smaller constants, on ever shorter ranges."""
    form, share, moving = read_form(name, classes, draft.known)
    centre = _centre(form, share, name)
    for reach in (ONE / 2**n for n in range(1, _HALVINGS)):
        if budget.spent:
            return
        with suppress(Rejected):
            window = [centre - reach, centre + reach]
            least, end = _constant(form, share, window)
            yield {
                "rule": "parabola",
                "form": name,
                "classes": classes,
                "window": list(map(str, window)),
                "end": str(end),
                "constant": str(rounded(least * moving, up=True)),
            }


def add_parabola(draft: Draft, classes: int, suffices: Suffices | None, budget: Budget) -> bool:
    """Adds the first parabola over delta_max that suffices."""
    if not (draft.problem.is_zero_one and admits(draft, classes)):
        return False
    for name in ("terms", "margin"):
        with suppress(Rejected, Stuck, ArithmeticError, ValueError):
            for step in _parabolas(draft, classes, name, budget):
                if suffices is None or suffices(mpq(step["constant"]), mpq(step["end"])):
                    return draft.accepts(step)
    return False


def add_dominating(draft: Draft, claim: Inequality, budget: Budget) -> None:
    """The claim's start from the last roof, where the two do not cancel as they are written."""
    given = roofs(draft.known)[-1]
    start = replace(claim, hi=min(given.hi, claim.hi))
    if Above(draft.known).holds(start.node(draft.problem.classes), start.lo, start.hi):
        return
    step = {"rule": "dominating", "given": tree.to_json(given.formula), **start.to_json()}
    if not draft.accepts(step | {"proof": [["exact"]]}):
        with suppress(Rejected, Unproved):
            goal = dominated.goal(draft.known, claim.bound, given.formula, start.lo, start.hi)
            draft.accepts(step | {"proof": prove(goal, budget, _BOXES)})
