"""Chooses the wall with which a loss of q on bounded scores is seen on the simplex."""

from gmpy2 import mpq

from .._trusted.errors import require
from .._trusted.expansion.expansion import Expansion
from .._trusted.formulas.graph import constant, variable
from .._trusted.formulas.ranges import Ranges
from .._trusted.intervals.elementary import exp
from .._trusted.intervals.ends import ONE, finite
from .._trusted.intervals.interval import Interval
from .._trusted.problem.problem import Problem
from .._trusted.problem.scores import ScoreSet
from .._trusted.rewrites.rules.simplex import Wall
from .._trusted.rewrites.standard import STANDARD

_WIDEST = 24  # beyond, the least probability is too small for floats to work with
_GRID = 2**40


def has_wall(scores: ScoreSet) -> bool:
    """With a fixed sum the scores reach less than the wall allows, so its bounds would be loose."""
    return scores.total is None and scores.hi - scores.lo <= _WIDEST


def wall_for(problem: Problem, classes: int) -> Wall | None:
    """Any price is sound. This one is high enough that no minimiser is likely to pay it."""
    if problem.scores.ignores_shifts:
        return None
    require(has_wall(problem.scores), "these scores do not fill the simplex, or a part of it")
    ratio = mpq(int(finite(exp(problem.scores.hi - problem.scores.lo).hi) * _GRID) + 2, _GRID)
    q = [variable(k) for k in range(classes)]
    expansion = Expansion(STANDARD, {"K": constant(classes)}, q, probabilities=q)
    ranges = Ranges([Interval(1 / (1 + (classes - 1) * ratio), ONE)] * classes)
    spans = (ranges[expansion.node(problem.loss, y)] for y in range(classes))
    spread = finite(max(x.hi - x.lo for x in spans), "the loss was not shown to be bounded")
    size = spread.numerator.bit_length() - spread.denominator.bit_length()
    return Wall(ratio, 8 * classes * mpq(2) ** size)
