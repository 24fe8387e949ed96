"""Interval arithmetic shows, for every K at once, that a loss is defined and bounded below."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...expansion.domain import unmet
from ...expansion.expansion import Expansion
from ...formulas.graph import variable
from ...formulas.ranges import Ranges
from ...formulas.tree import REDUCTIONS, Formula, is_symmetric, operands
from ...intervals.ends import INF, ONE, ZERO, finite, is_finite
from ...intervals.interval import Interval, point
from ...problem.scores import ScoreSet
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...work import spend

SCOPE = Scope(every_count=True)


def _range(formula: Formula, scores: ScoreSet) -> Interval:
    spend(5)
    if not isinstance(formula, tuple):
        require(type(formula) is not str or formula == "K", f"{formula} has no range here")
        return Interval(mpq(2), INF) if isinstance(formula, str) else point(formula)
    op, args = formula[0], [_range(operand, scores) for operand in operands(formula)]
    if op in ("s", "q", "same"):
        return scores.interval if op == "s" else Interval(ZERO, ONE)
    if op in REDUCTIONS:
        # There is at least one term, and the other three are no less than their largest term.
        return args[0] * Interval(ONE, INF) if op == "sum" else Interval(args[0].lo, INF)
    expansion = Expansion(algebra, {str(i): variable(i) for i in range(len(args))})
    node = expansion.node(
        (op, *(finite(x.lo) if x.is_exact else str(i) for i, x in enumerate(args)))
    )
    ranges = Ranges(args)
    failed = unmet(expansion.obligations.values(), ranges, lambda *_: False)
    require(failed is None, "the loss was not shown to be defined")
    return ranges[node]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule")
    loss, scores = known.problem.loss, known.problem.scores
    require(is_symmetric(loss), "the loss names a class")
    fits = known.problem.with_classes("all").has_room
    require(fits, "the sum leaves the scores no room for some K")
    require(is_finite(_range(loss, scores).lo), "the loss was not shown to be bounded below")
    yield Admissible("all")
