"""Piecewise-linear functions below and above delta_max, at every eps."""

from itertools import pairwise

from ... import limits, reading
from ...checker.facts import Ceiling, Facts
from ...checker.knots import Knots, clearances
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ...work import spend
from ..bound import line
from ..comparison import Comparison
from .claim import classes_in_words

SCOPE = Scope(every_count=True, any_target=True)


def _knots(value: Json, known: Facts) -> Knots:
    require(
        2 <= len(reading.array(value)) <= limits.KNOTS, f"a curve has 2 to {limits.KNOTS} knots"
    )
    knots = tuple((eps, y) for eps, y in (reading.rationals(knot, 2) for knot in value))
    rising = all(left[0] < right[0] for left, right in pairwise(knots))
    is_inside = knots[0][0] == 0 and knots[-1][0] <= known.problem.target.largest_regret
    require(rising and is_inside, "the knots do not rise from eps = 0")
    return knots


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, "kind loss scores classes lower", "upper")
    classes = known.problem.classes
    known.require_admissible(classes)
    comparison = Comparison(known)
    lower = _knots(statement["lower"], known)
    for left, right in pairwise(lower):
        shown = comparison.holds(line(left, right), left[0], right[0])
        require(shown, f"the lower curve does not follow for eps from {left[0]} to {right[0]}")
    words = (
        f"For {classes_in_words(classes)}, delta_max is at least the stated piecewise-linear "
        f"function ({len(lower)} knots) on (0, {lower[-1][0]}]."
    )
    if "upper" not in statement:
        return words
    upper = _knots(statement["upper"], known)
    ceilings = [c.knots for c in known.every(Ceiling) if classes in ("all", c.classes)]
    for chord in pairwise(upper):
        a, b = chord[0][0], chord[1][0]
        spend(len(ceilings) // 4)
        shown = any(b <= k[-1][0] and max(clearances(k, chord)) <= 0 for k in ceilings)
        require(shown, f"the upper curve does not follow for eps from {a} to {b}")
    subject = "Its infimum over K" if classes == "all" else "It"
    return f"{words}\n{subject} is at most another ({len(upper)} knots) on (0, {upper[-1][0]}]."
