"""1/(1 + e^-t)."""

from gmpy2 import mpq

from ...intervals.elementary import exp, log, power, rising
from ...intervals.ends import HALF, ONE, ZERO, End, finite
from ...intervals.interval import Interval
from ..graph import Node, linear, make
from ..unary import Critical, Unary
from .product import Product


class Sigmoid(Unary):
    name = "sigmoid"
    is_typed = is_smooth = is_positive = rises_strictly = True

    def at(self, t: End) -> Interval:
        small = exp(min(t, -t))
        upper = Interval(1 / finite(1 + small.hi), 1 / finite(1 + small.lo))
        return upper if t >= 0 else -upper + ONE

    def critical(self, r: mpq) -> list[Critical]:
        if not 0 < 4 * r <= 1:
            return []
        # f (1 - f) = r gives f = (1 + sqrt(1 - 4r))/2 at t = log(f^2/r), and the mirror image.
        value = (power(1 - 4 * r, HALF) + ONE) * HALF
        t = rising(log, value * value * (1 / r))
        return [(t, value - t * r), (-t, t * r - value + ONE)]

    def asymptote(self, end: End) -> End:
        return ZERO

    def curvature(self, u: Interval) -> int:
        return 1 if u.hi <= 0 else -1 if u.lo >= 0 else 0

    def partials(self, node: Node) -> list[Node]:
        return [make(Product(), [node, linear([(-1, node)], 1)])]
