"""Reads a symmetric loss as a weighted sum of its reductions over the classes, for any K."""

from typing import NamedTuple

from ..calculus.univariate import T
from ..errors import require
from ..expansion.domain import unmet
from ..expansion.expansion import Class, Expansion
from ..formulas.graph import Node, constant, variable
from ..formulas.ranges import Ranges
from ..formulas.tree import Formula, Operation, is_symmetric, mentions
from ..intervals.ends import INF, ONE
from ..intervals.interval import REALS, Interval
from ..problem.problem import Classes
from ..rewrites.standard import STANDARD
from .sums import COUNT, UNIT, Y, split


class Reduction(NamedTuple):
    """Its term for a class other than y, in T and Y, and that for y unless y is skipped."""

    formula: Operation
    other: Node
    own: Node | None


class _Reductions(Expansion):
    def __init__(self, classes: Classes) -> None:
        count = COUNT if classes == "all" else constant(classes)
        super().__init__(STANDARD, {"K": count}, [T, Y])
        self.names: dict[Reduction, Node] = {}

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        name, skip, body = formula[1:4]
        require(len(bound) == 1, "one reduction lies inside another")
        other = self._node(body, bound | {name: (0, 0)})
        own = None if skip else self._node(body, bound | {name: bound["y"]})
        fresh = variable(COUNT.number + 1 + len(self.names))
        return self.names.setdefault(Reduction(formula, other, own), fresh)


def weighted_reductions(loss: Formula, classes: Classes) -> tuple[Node, dict[Reduction, Node]]:
    """A rest in Y and K, and constant weights. The loss is defined for all real scores."""
    require(is_symmetric(loss), "the loss names a class")
    require(not mentions(loss, "q") and not mentions(loss, "step"), "the loss has q, or may jump")
    expansion = _Reductions(classes)
    rest, weights = expansion.node(loss, 1), {}
    box = [REALS] * 3 + [Interval(2 * ONE, INF)] + [REALS] * len(expansion.names)
    failed = unmet(expansion.obligations.values(), Ranges(box), lambda *_: False)
    require(failed is None, "the loss was not shown to be defined")
    for reduction, name in expansion.names.items():
        terms = split(rest, name)
        require(terms.keys() <= {UNIT, name}, "the loss is not linear in a reduction")
        rest, weights[reduction] = (terms.get(key, constant(0)) for key in (UNIT, name))
        require(not weights[reduction].variables, "the weight of a reduction is not a constant")
    return rest, weights
