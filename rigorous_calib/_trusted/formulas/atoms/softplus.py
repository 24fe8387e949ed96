"""log(1 + e^t)."""

from gmpy2 import mpq

from ...intervals.elementary import log, softplus
from ...intervals.ends import INF, ONE, ZERO, End
from ...intervals.interval import Interval
from ..graph import Node, make
from ..unary import Critical, Unary
from .sigmoid import Sigmoid


class Softplus(Unary):
    name = "softplus"
    is_typed = is_smooth = is_positive = rises_strictly = True

    def at(self, t: End) -> Interval:
        return softplus(t)

    def critical(self, r: mpq) -> list[Critical]:
        if not 0 < r < 1:
            return []
        log_r, log_rest = log(r), log(1 - r)
        return [(log_r - log_rest, log_r * -r + log_rest * (r - 1))]

    def asymptote(self, end: End) -> End:
        return ONE if end is INF else ZERO

    def curvature(self, u: Interval) -> int:
        return 1

    def partials(self, node: Node) -> list[Node]:
        return [make(Sigmoid(), node.args)]
