"""1 for t >= 0, and 0 for t < 0. It is the one atom that jumps."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...intervals.interval import Interval
from ..graph import Atom, Node


class Step(Atom):
    name = "step"
    is_typed = True

    def range(self, args: Sequence[Interval]) -> Interval:
        return Interval(mpq(int(args[0].lo >= 0)), mpq(int(args[0].hi >= 0)))

    def slope_count(self, node: Node) -> int:
        return 0
