"""t^p for t >= 0, and left * |t|^p for t < 0. p is not 0 or 1, and left is -1, 0 or 1."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...errors import require
from ...intervals.elementary import power
from ...intervals.ends import INF, ZERO, End
from ...intervals.interval import HALF_LINE, Interval, point
from ..graph import Node, constant, linear, make, scale
from ..unary import Critical, Unary
from .max import Max


class Power(Unary):
    name = "power"
    keeps_positive = True

    def __init__(self, p: mpq, left: mpq | int) -> None:
        super().__init__(p, mpq(left))
        self.p = p
        self.left = int(left)

    @staticmethod
    def of(p: mpq) -> "Power":
        """The ordinary power. Unless p is an integer, it is 0 left of 0."""
        return Power(p, (-1) ** int(p.numerator % 2) if p.denominator == 1 else 0)

    @property
    def is_whole(self) -> bool:
        """Whether this is an ordinary integer power, on both sides of 0."""
        return bool(self.p.denominator == 1 and self.left == (-1) ** (self.p.numerator % 2))

    def at(self, t: End) -> Interval:
        return power(t, self.p) if t >= 0 else power(-t, self.p) * mpq(self.left)

    def critical(self, r: mpq) -> list[Critical]:
        """Those right of 0. `tilted` covers 0 and mirrors the left side."""
        if r * self.p <= 0:
            return []
        t = power(r / self.p, 1 / (self.p - 1))
        return [(t, t * (r / self.p - r))]

    def asymptote(self, end: End) -> End:
        return INF if self.p > 1 else ZERO

    def tilted(self, r: mpq, u: Interval) -> Interval:
        if u.lo >= 0:
            return super().tilted(r, u)
        mirror = -u & HALF_LINE
        values = mirror * r
        if self.left:
            values = super().tilted(-r * self.left, mirror) * mpq(self.left)
        reaches_right = u.hi > 0 or (u.hi == 0 and self.left == 0)
        return values | super().tilted(r, u & HALF_LINE) if reaches_right else values

    def require_limit(self, args: Sequence[Interval]) -> None:
        require(self.p > 0 or not args[0].meets(point(ZERO)), "a division by zero")

    def curvature(self, u: Interval) -> int:
        right = -1 if 0 < self.p < 1 else 1
        if u.lo >= 0 or (self.p > 1 and self.left >= 0):
            return right
        return right * self.left if u.hi < 0 or (u.hi == 0 and self.p > 0) else 0

    def direction(self, u: Interval) -> int:
        right = 1 if self.p > 0 else -1
        if u.lo >= 0 or (self.p > 0 and self.left <= 0):
            return right
        return -right * self.left if u.hi < 0 or (u.hi == 0 and self.p > 0) else 0

    def partials(self, node: Node) -> list[Node]:
        (u,) = node.args
        if self.p != 2:
            return [scale(self.p, make(Power(self.p - 1, -self.left), [u]))]
        right, left = (make(Max(), [constant(0), x]) for x in (u, scale(-1, u)))
        return [scale(2, u) if self.left == 1 else linear([(2, right), (-2 * self.left, left)])]
