"""e^t."""

from gmpy2 import mpq

from ...intervals.elementary import exp, log
from ...intervals.ends import INF, ZERO, End
from ...intervals.interval import Interval
from ..graph import Node
from ..unary import Critical, Unary


class Exp(Unary):
    name = "exp"
    is_typed = is_smooth = is_positive = rises_strictly = True

    def at(self, t: End) -> Interval:
        return exp(t)

    def critical(self, r: mpq) -> list[Critical]:
        if r <= 0:
            return []
        t = log(r)
        return [(t, t * -r + r)]

    def asymptote(self, end: End) -> End:
        return INF if end is INF else ZERO

    def curvature(self, u: Interval) -> int:
        return 1

    def partials(self, node: Node) -> list[Node]:
        return [node]
