"""What the atoms of several arguments share."""

from collections.abc import Sequence
from itertools import product

from gmpy2 import mpq

from ..intervals.ends import NEG_INF, End, bits
from ..intervals.interval import Interval, point
from ..work import spend
from .graph import Atom, Enclosures, Node

_MOST_CORNER_ARGUMENTS = 8


def at_corners(node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
    """The conjugate of a term that is concave in each argument, and so least at a corner."""
    args = [on[u] for u in node.args]
    if len(args) > _MOST_CORNER_ARGUMENTS or not all(u.is_bounded for u in args):
        return NEG_INF
    spend(20 * len(args) << len(args), sum(bits(u.lo) + bits(u.hi) for u in args) << len(args))
    return min(
        node.atom.range([point(x) for x in corner]).least(weight)
        - sum(a * x for a, x in zip(slopes, corner, strict=True))
        for corner in product(*({u.lo, u.hi} for u in args))
    )


class SoftMaximum(Atom):
    """The supremum of d.u + bonus(d) over distributions d. It is convex, and never falls."""

    def at(self, u: Sequence[End]) -> Interval:
        raise NotImplementedError

    def bonus(self, d: Sequence[mpq]) -> mpq:
        """A lower bound on the bonus of a distribution."""
        raise NotImplementedError

    def range(self, args: Sequence[Interval]) -> Interval:
        return Interval(self.at([u.lo for u in args]).lo, self.at([u.hi for u in args]).hi)

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        if weight < 0:
            return at_corners(node, weight, slopes, on)
        if min(slopes) < 0:
            return NEG_INF
        used = sum(slopes)
        return on[node].least(weight - used) + used * self.bonus([a / used for a in slopes])

    def direction(self, u: Interval) -> int:
        return 1

    def curvature(self, u: Interval) -> int:
        return 1
