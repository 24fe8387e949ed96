"""The best constant for a whole family: the worst loss gives its upper end."""

from dataclasses import dataclass

from gmpy2 import mpq

from ..._trusted.checker.checker import Checker
from ..._trusted.errors import InputError
from ..._trusted.families.ranges import Ranges, narrowed, restricted
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded
from ..rates.best import best_constant
from ..rates.ends import Ends
from ..spelling.plain import plainly
from .boxes import centre, corners
from .family import at_values, decide_family, with_part
from .rescaling import steps_of

_SQUARE: Formula = ("^", "eps", mpq(2))
_FALLBACKS = (mpq(3, 4), mpq(1, 2), mpq(1, 10))  # as shares of the upper end
_MOST_REFUTATIONS = 4


@dataclass
class FamilyRate:
    shape: Formula
    point: Ranges  # the worst values that were tried
    ends: Ends  # of the loss at those values
    checker: Checker  # proves the lower end
    lower: mpq = ZERO
    shortfall: str | None = None

    def proof(self) -> Draft:
        return Draft(with_part(self.checker, self.point, steps_of(self.ends.proof())))


def _at(problem: Problem, point: Ranges, shape: Formula | None, tol: mpq, budget: Budget) -> Ends:
    shape = None if shape is None else restricted(shape, problem, point)
    try:
        share = budget.at_most(budget.remaining / 3)
        return best_constant(plainly(narrowed(problem, point)), shape, tol, share, True)[0]
    except InputError as error:
        raise at_values(point, error) from None


def _worst(problem: Problem, shape: Formula | None, tol: mpq, budget: Budget) -> FamilyRate:
    """With no shape, it is eps only if that fits each loss that is tried."""
    points = [*corners(problem.parameters), centre(problem.parameters)]
    found = {point: _at(problem, point, shape, tol, budget) for point in points}
    if shape is None:
        shape = "eps" if all(ends.shape == "eps" for ends in found.values()) else _SQUARE
        found |= {x: _at(problem, x, shape, tol, budget) for x in found if found[x].shape != shape}
    point = min(found, key=lambda x: found[x].upper)
    return FamilyRate(shape, point, found[point], Checker(problem))


def _reaches(rate: FamilyRate, constant: mpq, budget: Budget) -> bool:
    """Tries the constant. A value that refutes it may lower the upper end."""
    problem = rate.checker.facts.problem
    family = decide_family(problem, Inequality(("*", constant, rate.shape), ZERO, ONE), budget)
    if family.is_proved:
        rate.lower, rate.checker = constant, family.checker
    elif family.failure:
        ends = _at(problem, family.failure[0], rate.shape, rate.ends.tol, budget)
        if ends.upper < rate.ends.upper:
            rate.point, rate.ends = family.failure[0], ends
    else:
        rate.shortfall = rate.shortfall or f"c = {constant} was not proved: {family.reason}"
    return family.is_proved


def best_for_family(
    problem: Problem, shape: Formula | None, tol: mpq, budget: Budget
) -> FamilyRate:
    rate = _worst(problem, shape, tol, budget)
    for _ in range(_MOST_REFUTATIONS):
        top = rate.ends.upper
        if top == 0 or not is_finite(top):
            rate.shortfall = "no witness was found" if top else None
            return rate
        goal = min(rounded(top * (1 - tol), up=True, digits=4), top)
        if _reaches(rate, goal, budget.at_most(budget.remaining * 0.7)):
            rate.shortfall = None
            return rate
        if rate.ends.upper == top:
            break
    for share in (x for x in _FALLBACKS if x < 1 - tol):
        constant = rounded(finite(rate.ends.upper) * share, digits=2)
        if budget.spent or _reaches(rate, constant, budget.at_most(budget.remaining / 2)):
            break
    rate.shortfall = rate.shortfall or "the ends came no closer"
    return rate
