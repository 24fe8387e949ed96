"""Any function of variable 0, applied to one argument. Its hints are two points to cut at."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...formulas.graph import Atom, Enclosures, Node
from ...formulas.ranges import span
from ...intervals.ends import NEG_INF, End
from ...intervals.interval import Interval
from ..curves import Curve, defined_curve


class Composed(Atom):
    name = "curve"

    def __init__(self, function: Node, arcs: Curve | None = None) -> None:
        super().__init__()
        self.key = (self.name, function)
        self.function = function
        self._arcs = arcs

    def range(self, args: Sequence[Interval]) -> Interval:
        return span(self.function, args[0].lo, args[0].hi)

    def slope_count(self, node: Node) -> int:
        return 3

    def within(self, node: Node, whole: Enclosures) -> Atom:
        u = whole[node.args[0]]
        return Composed(self.function, defined_curve(self.function, u.lo, u.hi))

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        if self._arcs is None:
            return NEG_INF
        return self._arcs.floor(weight, slopes[0], on[node.args[0]], slopes[1:])
