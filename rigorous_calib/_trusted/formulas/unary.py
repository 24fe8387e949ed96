"""What the continuous atoms of one argument share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from gmpy2 import mpq

from ..errors import require
from ..intervals.arithmetic import current
from ..intervals.elementary import rising
from ..intervals.ends import ZERO, End, is_finite
from ..intervals.interval import REALS, Interval, point
from .graph import Atom, Enclosures, Node

# Enclosures of a point t, and of f(t) - r t there.
Critical = tuple[Interval, Interval]


class Unary(Atom):
    """A function f that is smooth on `domain`, except at points that `critical` always lists."""

    domain: ClassVar[Interval] = REALS

    def __init__(self, *parameters: mpq) -> None:
        super().__init__(*parameters)
        self.key = ("apply", self.key)

    def at(self, t: End) -> Interval:
        """f(t), or its limit at an end of the domain."""
        raise NotImplementedError

    def critical(self, r: mpq) -> list[Critical]:
        """Every point inside the domain where f' = r or f is not smooth."""
        raise NotImplementedError

    def asymptote(self, end: End) -> End:
        """The limit of f(t)/t at an infinite end. If it is finite and not 0, f(t) - that t -> 0."""
        raise NotImplementedError

    def inside(self, u: Interval) -> Interval:
        """The domain was proved beforehand, so what lies outside it is overestimation."""
        if self.domain is REALS:
            return u
        require(u.meets(self.domain), f"{self.name} is undefined there")
        return u & self.domain

    def over(self, u: Interval) -> Interval:
        if self.rises_strictly or u.lo == u.hi:
            return rising(self.at, self.inside(u))
        return self.tilted(ZERO, u)

    def range(self, args: Sequence[Interval]) -> Interval:
        return self.over(args[0])

    def direction(self, u: Interval) -> int:
        return int(self.rises_strictly)

    def tilted_at(self, t: End, r: mpq) -> Interval:
        """f(t) - r t, or its limit."""
        if is_finite(t) or r == 0:
            return self.at(t) - r * t
        return point((self.asymptote(t) - r) * t)

    def tilted(self, r: mpq, u: Interval) -> Interval:
        """The range of f(t) - r t on u: its extremes lie at the ends or at critical points."""
        u = self.inside(u)
        values = self.tilted_at(u.lo, r) | self.tilted_at(u.hi, r)
        for where, value in self.critical(r):
            if where.meets(u):
                values |= value
        return values

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        u = on[node.args[0]]
        ratio = (slopes[0] / weight).as_integer_ratio()  # quicker to hash
        return weight * _extreme(self, ratio, 1 if weight > 0 else -1, u.lo, u.hi, current())


@lru_cache(maxsize=2**15)
def _extreme(f: Unary, ratio: tuple[int, int], sign: int, lo: End, hi: End, _: str) -> End:
    """Beyond the infimum (sign 1) or supremum (-1) of f(t) - r t. Cached for each arithmetic."""
    r, u = mpq(*ratio), Interval(lo, hi)
    if sign * f.curvature(u) > 0:
        # A convex function is least where it is stationary, so its ends need no look.
        for where, value in f.critical(r):
            if where.is_bounded and lo <= where.lo and hi >= where.hi:
                return value.lo if sign > 0 else value.hi
    values = f.tilted(r, u)
    return values.lo if sign > 0 else values.hi
