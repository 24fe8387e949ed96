"""The p-norm of its arguments, for p > 1."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...formulas.atoms.power import Power
from ...formulas.atoms.product import Product
from ...formulas.graph import Atom, Enclosures, Node, make
from ...formulas.several import at_corners
from ...intervals.elementary import power
from ...intervals.ends import NEG_INF, ONE, ZERO, End
from ...intervals.interval import Interval, point


class Norm(Atom):
    name = "norm"

    def __init__(self, p: mpq) -> None:
        super().__init__(p)
        self.p = p

    def range(self, args: Sequence[Interval]) -> Interval:
        total = sum((Power(self.p, 1).over(x) for x in args), point(ZERO))
        return Power(1 / self.p, 0).over(total)

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        if weight < 0:
            return at_corners(node, weight, slopes, on)
        # Hoelder's inequality.
        size = sum(power(abs(a) / weight, self.p / (self.p - 1)).hi for a in slopes)
        return ZERO if size <= 1 else NEG_INF

    def curvature(self, u: Interval) -> int:
        return 1

    def direction(self, u: Interval) -> int:
        return 1 if u.lo >= 0 else 0

    def partials(self, node: Node) -> list[Node]:
        ratios = [make(Product(), [u, make(Power.of(-ONE), [node])]) for u in node.args]
        return ratios if self.p == 2 else [make(Power(self.p - 1, -1), [x]) for x in ratios]
