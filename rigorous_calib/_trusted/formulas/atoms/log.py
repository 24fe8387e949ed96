"""The natural logarithm."""

from gmpy2 import mpq

from ...intervals.elementary import log
from ...intervals.ends import ONE, ZERO, End
from ...intervals.interval import HALF_LINE, Interval, point
from ..graph import Node, make
from ..unary import Critical, Unary
from .power import Power


class Log(Unary):
    name = "log"
    domain = HALF_LINE
    need = "positive"
    is_typed = is_smooth = rises_strictly = True

    def at(self, t: End) -> Interval:
        return log(t)

    def critical(self, r: mpq) -> list[Critical]:
        return [(point(1 / r), -log(r) - ONE)] if r > 0 else []

    def asymptote(self, end: End) -> End:
        return ZERO

    def curvature(self, u: Interval) -> int:
        return -1

    def partials(self, node: Node) -> list[Node]:
        return [make(Power.of(-ONE), node.args)]
