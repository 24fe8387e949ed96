"""Lower bounds on a function of one variable, by the slope rule with the slopes of chords."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.formulas.graph import Node, linear, walk
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..._trusted.intervals.interval import Interval
from .nodes import Nodes
from .terms import Known, Terms, best, total
from .unary import rounded


def _middle(x: Interval) -> mpq:
    return (finite(x.lo) + finite(x.hi)) / 2 if x.is_bounded else ZERO


def _near(u: Interval) -> Interval:
    """The interval, or a bounded part at its finite end."""
    if is_finite(u.lo) == is_finite(u.hi):
        return u
    return Interval(u.lo, u.lo + 1) if is_finite(u.lo) else Interval(u.hi - 1, u.hi)


class Chords(Terms):
    """Terms that find their own slopes."""

    def _chord(self, atom: Unary, u: Interval) -> mpq:
        if not u.is_bounded or u.is_exact or u.lo < atom.domain.lo:
            return ZERO
        left, right = atom.at(u.lo), atom.at(u.hi)
        if not (left.is_bounded and right.is_bounded):
            return ZERO
        slope = finite((right - left).lo) / finite(u.hi - u.lo)
        is_exact = left.is_exact and right.is_exact
        return slope if is_exact else rounded(slope, mpq(1, 2**self.script.bits))

    def slopes(self, node: Node, weight: mpq) -> list[mpq]:
        """Those of an affine function near the node, times the weight."""
        ranges = list(map(self.range, node.args))
        name = node.atom.name
        middles = [_middle(_near(x)) for x in ranges]
        if not all(x.is_bounded for x in ranges) and self.range(node).is_bounded:
            return [ZERO] * len(ranges)
        if name == "max":
            return [weight * (i == middles.index(max(middles))) for i in range(len(middles))]
        if name == "product" and len(ranges) == 2 and all(x.is_bounded for x in ranges):
            return [weight * x for x in reversed(middles)]
        if isinstance(node.atom, Unary):
            return [weight * self._chord(node.atom, _near(ranges[0]))]
        return [ZERO] * len(ranges)

    def tight(self, whole: Node) -> Known:
        """A lower bound whose error is of second order in the width."""
        left = whole
        parts = []
        for node in reversed(walk([whole])):
            weight = next((w for w, x in left.parts[1] if x is node), ZERO)
            if weight and not node.is_variable:
                slopes = self.slopes(node, weight)
                parts.append(self.term(node, weight, slopes))
                left = linear([(1, left), (-weight, node), *zip(slopes, node.args, strict=True)])
        return best(self.least(whole), total([*parts, self.least(left)]))


class Tangents(Chords):
    """Terms whose slopes are those at one point, where that has them."""

    def __init__(self, nodes: Nodes, box: Ranges, whole: Terms, at: Ranges) -> None:
        super().__init__(nodes, box, whole=whole)
        self.at = at

    def slopes(self, node: Node, weight: mpq) -> list[mpq]:
        if isinstance(node.atom, Unary):
            with suppress(Rejected):
                (slope,) = (self.at[x] for x in node.atom.partials(node))
                if slope.is_bounded:
                    t = finite(slope.lo)
                    unit = mpq(1, 2**self.script.bits)
                    return [
                        weight * (t if t.denominator < 2**self.script.bits else rounded(t, unit))
                    ]
        return super().slopes(node, weight)
