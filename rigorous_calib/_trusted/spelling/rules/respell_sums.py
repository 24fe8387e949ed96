"""A part is replaced by one that has the same graph in log softmax(b s) and a common shift."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import Rejected, require
from ...expansion.domain import unmet
from ...expansion.expansion import Class
from ...formulas.graph import Node, add, variable
from ...formulas.ranges import Ranges
from ...formulas.tree import REDUCTIONS, Formula, Operation, indices, operands
from ...intervals.ends import INF, NEG_INF, ZERO
from ...intervals.interval import REALS, Interval
from ...reading import Json
from ...rewrites.standard import STANDARD
from ...separable.sums import OTHER, SHIFT, TRUE, Sums, Y, split
from ..parts import change

SCOPE = Scope(every_count=True, any_target=True)


def free_indices(formula: Formula) -> set[str]:
    """The names of classes that no reduction inside the formula binds."""
    names = {i for i in indices(formula) if type(i) is str}
    names = names.union(*map(free_indices, operands(formula)))
    return names - {formula[1]} if type(formula) is tuple and formula[0] in REDUCTIONS else names


def multiplied_out(node: Node) -> Node:
    """The same value, with the terms in the shift gathered if they can be, so that they cancel."""
    try:
        return add(*(STANDARD.multiply(a, b) for b, a in split(node, SHIFT).items()))
    except Rejected:
        return node


class Shifted(Sums):
    """`Sums` for every K, in which a maximum over the classes is one more unknown real."""

    def __init__(self, sharpness: mpq) -> None:
        require(sharpness > 0, "the sharpness is not positive")
        super().__init__("all", sharpness)
        # By the entries of a maximum: its variable, and the first formula that had them.
        self.maxima: dict[tuple[Node, ...], tuple[Node, Formula]] = {}

    def part(self, formula: Formula) -> Node:
        """Y belongs to the class that the formula leaves free. Refuses what may be undefined."""
        names = free_indices(formula)
        require(len(names) <= 1, "a part relates two classes")
        node = self._node(formula, dict.fromkeys(names, TRUE))
        log_q = Interval(NEG_INF, ZERO)
        box = [log_q, log_q, REALS, Interval(mpq(2), INF)] + [REALS] * len(self.sums)
        coordinates = T.variables | Y.variables  # these stay clear of their ends
        obligations = self.obligations.values()
        failed = unmet(obligations, Ranges(box), lambda u, _: bool(u.variables & coordinates))
        require(failed is None, "a part was not shown to be defined")
        return multiplied_out(node)

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, name, skip, body = formula[:4]
        if op != "largest":
            return super()._reduce(formula, bound)
        # As in a sum, the body sees no outer class but the free one.
        bound = {index: value for index, value in bound.items() if value == TRUE}
        require(skip is None or skip in bound, "a maximum skips another class than the free one")
        classes = (OTHER, TRUE) if skip is None else (OTHER,)
        entries = tuple(self._node(body, bound | {name: c}) for c in classes)
        if entries not in self.maxima:
            # No true sum has such a key, since their keys are functions of variable 0.
            self.maxima[entries] = self._sum(variable(1 + len(self.sums))), formula
        return self.maxima[entries][0]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule at loss sharpness", "group")
    old, new, fact = change(step, known)
    require(free_indices(new) <= free_indices(old), "the new part is about another class")
    shifted = Shifted(reading.rational(step["sharpness"]))
    require(shifted.part(old) is shifted.part(new), "the parts were not shown to be equal")
    yield fact
