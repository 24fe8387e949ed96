"""Chooses a shape, encloses its best constant, and looks for another shape if that is 0."""

from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.claims.bound import expand
from ..._trusted.claims.powers import exponent
from ..._trusted.claims.statements.rate import require_vanishing
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.problem.problem import Problem
from ..._trusted.words.formulas import show
from ..budget import Budget
from ..cover.floors import unfinished_floor
from ..draft import Draft
from ..fractions import simplest_between
from ..guard import essential, shortfall_of
from ..pointwise.admissible import admit, require_admissible
from ..pointwise.oracles import oracle_for
from ..roofs.exact import add_idle, add_parabola, class_counts
from .ends import (
    Ends,
    climb,
    is_plainly_positive,
    raise_lower_end,
    reduce_upper_end,
    refute_calibration,
)
from .ratios import Ratios

_ROUGHLY = 0.15  # how far an estimated exponent may be off
_SUGGESTED_TOL = mpq(1, 4)


def _power(base: str, a: mpq) -> Formula:
    return base if a == 1 else ("^", base, a)


def _about(estimate: float) -> mpq:
    return simplest_between(mpq(estimate - _ROUGHLY), mpq(estimate + _ROUGHLY))


def _shapes_that_fit(shape: Formula, ratios: Ratios) -> list[Formula]:
    """Other shapes, if the ratio to this one seems to tend to 0 with eps or with 1/K."""
    near_zero = exponent(expand(shape, ratios.problem.classes)[0])
    order = _about(ratios.order())
    shapes = []
    if near_zero is not None and order > near_zero:
        shapes.append(_power("eps", order))
    for each in [*shapes, shape]:
        if (decay := _about(ratios.decay(each))) > 0:
            shapes.append(("*", each, ("^", "K", -decay)))
            shapes = [x for x in shapes if x != each]
    return shapes


def _show_vanishing(ends: Ends, budget: Budget) -> None:
    """c = 0, if delta_max lies under a parabola and the shape is steeper at 0."""
    trial = ends.base.fork()
    classes = ends.base.problem.classes
    add_idle(trial, budget)
    count = 2 if classes == "all" else classes
    if any(add_parabola(trial, n, None, budget) for n in class_counts(trial, count)):
        with suppress(Rejected):
            require_vanishing(trial.known, ends.shape, count)
            ends.upper = ZERO
            ends.worst = {"eps": "0", "classes": count}
            ends.above = trial
            ends.record(budget)


def _suggest(ends: Ends, shapes: list[Formula], ratios: Ratios, budget: Budget) -> None:
    """The first of the shapes for which some constant is proved."""
    for shape in shapes:
        other = replace(ends, shape=shape, tol=_SUGGESTED_TOL, worst=None, is_asked=False)
        other.upper = ratios.places(shape)[0].ratio * mpq(1001, 1000)  # unchecked, and never stated
        raise_lower_end(other, ratios, budget)
        if other.lower > 0:
            ends.instead = other.claim(other.lower)
            ends.below = other.below
            ends.record(budget)
            return


def _enclose(ends: Ends, is_chosen: bool, budget: Budget, upper_only: bool = False) -> str | None:
    if is_finite(ends.upper) and not ends.instead and unfinished_floor(budget.journal):
        climb(ends, oracle_for(ends.base.problem).exact, budget)
    if ends.is_reached or (budget.spent and is_finite(ends.upper)):
        return ends.reason or "the ends came no closer"
    ratios = Ratios(ends.base, budget.at_most(budget.remaining / 2))
    ratios.scan(ends.shape)
    if is_chosen and ratios.order() < 1.5:
        ends.shape = "eps"
    if not ratios.places(ends.shape):
        if any(samples.values for samples in ratios.samples.values()) and not budget.spent:
            raise InputError(f"the shape {show(ends.shape)} is positive at no eps that was tried")
        return "no witness was found"
    ratios.sharpen(ends.shape, max(ends.tol, mpq(1, 10**6)))
    ratios.budget = budget
    reduce_upper_end(ends, ratios, budget)
    if ends.upper > 0 and ratios.may_vanish():
        refute_calibration(ends, budget.at_most(budget.remaining / 2))
    if ends.upper == ZERO or not is_finite(ends.upper) or upper_only:
        return "no witness was found"
    if shapes := _shapes_that_fit(ends.shape, ratios):
        _show_vanishing(ends, budget)
    if shapes and (ends.upper == ZERO or not is_plainly_positive(ends, budget)):
        if not ends.instead:
            _suggest(ends, shapes, ratios, budget)
        hint = "" if ends.instead else f"; try the shape {show(shapes[0])}"
        return f"c seems to be 0, but only this upper end is certified{hint}"
    raise_lower_end(ends, ratios, budget)
    return ends.reason or "the ends came no closer"


def best_constant(
    problem: Problem, shape: Formula | None, tol: mpq, budget: Budget, upper_only: bool = False
) -> tuple[Ends, str | None]:
    """The ends, and why they are too far apart if they are. No shape means eps or eps^2.

    With `upper_only`, no lower end is sought.
    """
    base = Draft.of(problem)
    essential(lambda: require_admissible(base), budget)
    if shape is not None and tree.mentions(shape, "delta_binary"):
        essential(lambda: admit(base, 2), budget)
    ends = Ends(_power("eps", 2 * ONE) if shape is None else shape, tol, base)
    details = budget.journal.details
    earlier = budget.journal.earlier
    if details and earlier:
        ends.resume(details, earlier)
    ends.record(budget)
    is_chosen = shape is None and ends.lower == 0 and not is_finite(ends.upper)
    shortfall = shortfall_of(lambda: _enclose(ends, is_chosen, budget, upper_only), budget)
    ends.record(budget)
    return ends, None if ends.is_reached else shortfall
