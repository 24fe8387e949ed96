"""The largest of its arguments."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...intervals.ends import ZERO, End
from ...intervals.interval import Interval, point
from ...work import spend
from ..graph import Enclosures, Node, add
from ..several import SoftMaximum


class Max(SoftMaximum):
    name = "max"

    def at(self, u: Sequence[End]) -> Interval:
        return point(max(u))

    def bonus(self, d: Sequence[mpq]) -> mpq:
        return ZERO

    def enclose(self, node: Node, ranges: Enclosures) -> Interval:
        values = super().enclose(node, ranges)
        # A maximum is at least the mean of its arguments, which for |u| is 0.
        is_centred = values.lo < 0 and add(*node.args).rational == 0
        return Interval(ZERO, values.hi) if is_centred else values

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        if weight > 0:
            return super().conjugate(node, weight, slopes, on)
        # The maximum is one of its arguments, whichever that is.
        spend(len(slopes) ** 2)
        indexed = list(enumerate(zip(slopes, node.args, strict=True)))
        return min(
            sum((on[u].least(weight * (i == top) - a) for i, (a, u) in indexed), ZERO)
            for top, _ in indexed
        )
