"""The best constant for a whole family: the worst loss gives its upper end."""

import json
from dataclasses import dataclass

from gmpy2 import mpq

from ..._trusted.checker.checker import Checker, compact
from ..._trusted.claims.bound import read_bound
from ..._trusted.errors import InputError
from ..._trusted.families.ranges import Ranges, narrowed, read_ranges, restricted
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded
from ..journal import Details
from ..rates.best import best_constant
from ..rates.ends import Ends
from ..spelling.plain import plainly
from .boxes import centre, corners, point_of, to_json, values_of
from .family import Family, at_values, blank, decide_family
from .rescaling import steps_of

_SQUARE: Formula = ("^", "eps", mpq(2))
_FALLBACKS = (mpq(3, 4), mpq(1, 2), mpq(1, 10))  # as shares of the upper end
_MOST_REFUTATIONS = 4


@dataclass
class FamilyRate:
    shape: Formula
    checker: Checker  # proves the lower end. While that is 0, it has the parts of an attempt.
    lower: mpq = ZERO
    upper: End = INF
    worst: Json = None
    above: str | None = None  # the step for the worst values that were tried
    tol: mpq = ZERO
    shortfall: str | None = None

    @staticmethod
    def resumed(details: Details, earlier: Draft) -> "FamilyRate":
        shape = read_bound(details["shape"], earlier.problem.leaves)
        rate = FamilyRate(shape, earlier.checker, mpq(details["lower"]))
        if details["upper"] is not None:
            rate.upper = mpq(details["upper"])
            rate.worst = details["worst"]
            point = point_of(rate.worst["values"])
            for text in earlier.checker.steps:
                step = json.loads(text)
                if step["rule"] == "part" and read_ranges(step["parameters"]) == point:
                    rate.above = text
        return rate

    def offer(self, point: Ranges, ends: Ends) -> None:
        """The loss at these values may lower the upper end."""
        if ends.worst and ends.upper < self.upper:
            step = {"rule": "part", "parameters": to_json(point), "steps": steps_of(ends.proof())}
            self.upper, self.above = ends.upper, compact(step)
            self.worst = {"values": values_of(point)} | ends.worst

    def record(self, budget: Budget) -> None:
        upper = str(self.upper) if is_finite(self.upper) else None
        details = {"shape": tree.to_json(self.shape), "lower": str(self.lower), "upper": upper}
        checker = self.checker
        if self.above and checker.steps[-1:] != (self.above,):
            checker = checker.after(self.above)
        draft = Draft(checker) if checker.steps else blank(checker.facts.problem)
        budget.journal.keep(details | ({"worst": self.worst} if self.worst else {}), draft)


def _at(problem: Problem, point: Ranges, shape: Formula | None, tol: mpq, budget: Budget) -> Ends:
    shape = None if shape is None else restricted(shape, problem, point)
    try:
        share = budget.unrecorded.at_most(budget.remaining / 3)
        return best_constant(plainly(narrowed(problem, point)), shape, tol, share, upper_only=True)[
            0
        ]
    except InputError as error:
        raise at_values(point, error) from None


def _find_worst(rate: FamilyRate, is_chosen: bool, budget: Budget) -> None:
    """A chosen shape is eps only if that fits each loss that is tried."""
    problem = rate.checker.facts.problem
    tol = rate.tol
    points = [*corners(problem.parameters), centre(problem.parameters)]
    found = {}
    for point in points:
        found[point] = _at(problem, point, None if is_chosen else rate.shape, tol, budget)
        if not is_chosen:
            rate.offer(point, found[point])
            rate.record(budget)
    if is_chosen:
        rate.shape = "eps" if all(ends.shape == "eps" for ends in found.values()) else _SQUARE
        for point, ends in found.items():
            is_same = ends.shape == rate.shape
            rate.offer(point, ends if is_same else _at(problem, point, rate.shape, tol, budget))
        rate.record(budget)


def _reaches(rate: FamilyRate, constant: mpq, budget: Budget, is_goal: bool = False) -> bool:
    """Tries the constant. A value that refutes it may lower the upper end."""
    if constant <= rate.lower:
        return True

    def save_parts(family: Family) -> None:
        """A file has room for the parts of one constant only."""
        if is_goal and rate.lower == 0 and not family.failure:
            rate.checker = family.checker
            rate.record(budget)

    problem = rate.checker.facts.problem
    claim = Inequality(("*", constant, rate.shape), ZERO, ONE)
    family = decide_family(problem, claim, budget, save_parts)
    if family.is_proved:
        rate.lower = constant
        rate.checker = family.checker
    elif family.failure:
        point = family.failure[0]
        rate.offer(point, _at(problem, point, rate.shape, rate.tol, budget))
    else:
        rate.shortfall = rate.shortfall or f"c = {constant} was not proved: {family.reason}"
    rate.record(budget)
    return family.is_proved


def best_for_family(
    problem: Problem, shape: Formula | None, tol: mpq, budget: Budget
) -> str | None:
    """Keeps ever closer ends in the journal. Returns why they are too far apart, if they are."""
    details = budget.journal.details
    earlier = budget.journal.earlier
    rate = FamilyRate(_SQUARE if shape is None else shape, Checker(problem))
    if details and earlier:
        rate = FamilyRate.resumed(details, earlier)
    rate.tol = tol
    rate.record(budget)
    if not is_finite(rate.upper):
        _find_worst(rate, shape is None and rate.lower == 0, budget)
    for _ in range(_MOST_REFUTATIONS):
        top = rate.upper
        if top == 0 or not is_finite(top):
            return "no witness was found" if top else None
        goal = min(rounded(top * (1 - tol), up=True, digits=4), top)
        share = budget if earlier else budget.at_most(budget.remaining * 0.7)
        if rate.lower >= top * (1 - tol) or _reaches(rate, goal, share, is_goal=True):
            return None
        if rate.upper == top:
            break
    for part in (x for x in _FALLBACKS if x < 1 - tol):
        constant = rounded(finite(rate.upper) * part, digits=2)
        if budget.spent or _reaches(rate, constant, budget.at_most(budget.remaining / 2)):
            break
    return rate.shortfall or "the ends came no closer"
