"""t log t, which is 0 at 0."""

from gmpy2 import mpq

from ...formulas.atoms.log import Log
from ...formulas.graph import Node, linear, make
from ...formulas.unary import Critical, Unary
from ...intervals.elementary import exp, x_log_x
from ...intervals.ends import INF, End
from ...intervals.interval import HALF_LINE, Interval


class XLogX(Unary):
    name = "xlogx"
    domain = HALF_LINE
    need = "positive"
    is_smooth = True

    def at(self, t: End) -> Interval:
        return x_log_x(t)

    def critical(self, r: mpq) -> list[Critical]:
        t = exp(r - 1)
        return [(t, -t)]

    def asymptote(self, end: End) -> End:
        return INF

    def curvature(self, u: Interval) -> int:
        return 1

    def direction(self, u: Interval) -> int:
        return 1 if u.lo >= 1 else 0

    def partials(self, node: Node) -> list[Node]:
        return [linear([(1, make(Log(), node.args))], 1)]
