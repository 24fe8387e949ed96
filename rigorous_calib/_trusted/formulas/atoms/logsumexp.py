"""The log of the sum of the exponentials of its arguments."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...intervals.elementary import exp, log, rising, x_log_x
from ...intervals.ends import ZERO, End, finite, is_finite
from ...intervals.interval import Interval, point
from ..graph import Node, make, subtract
from ..several import SoftMaximum
from .exp import Exp


class LogSumExp(SoftMaximum):
    name = "logsumexp"
    is_smooth = rises_strictly = True

    def at(self, u: Sequence[End]) -> Interval:
        top = max(u)
        if not is_finite(top):
            return point(top)
        return rising(log, sum((exp(x - top) for x in u), point(ZERO))) + top

    def bonus(self, d: Sequence[mpq]) -> mpq:
        return -finite(sum((x_log_x(x).hi for x in d), ZERO))

    def partials(self, node: Node) -> list[Node]:
        return [make(Exp(), [subtract(u, node)]) for u in node.args]
