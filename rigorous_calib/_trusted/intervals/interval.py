"""Closed intervals of reals. Sums and products are exact."""

from gmpy2 import mpq

from .ends import INF, NEG_INF, ZERO, End, is_finite


class Interval:
    """The reals from lo to hi. A limit at infinity is the interval with both ends there."""

    __slots__ = ("hi", "lo")

    def __init__(self, lo: End, hi: End) -> None:
        self.lo = lo
        self.hi = hi

    def __add__(self, other: "Interval | End") -> "Interval":
        if isinstance(other, Interval):
            return Interval(self.lo + other.lo, self.hi + other.hi)
        return Interval(self.lo + other, self.hi + other)

    def __neg__(self) -> "Interval":
        return Interval(-self.hi, -self.lo)

    def __sub__(self, other: "Interval | End") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval | End") -> "Interval":
        if isinstance(other, Interval):
            ends = [a * b for a in (self.lo, self.hi) for b in (other.lo, other.hi)]
            return Interval(min(ends), max(ends))
        if other >= 0:
            return Interval(self.lo * other, self.hi * other)
        return Interval(self.hi * other, self.lo * other)

    def least(self, weight: mpq) -> End:
        """The infimum of weight * x."""
        return weight * (self.lo if weight > 0 else self.hi) if weight else ZERO

    def meets(self, other: "Interval") -> bool:
        return self.lo <= other.hi and other.lo <= self.hi

    def __and__(self, other: "Interval") -> "Interval":
        """The common part of two intervals that meet."""
        return Interval(max(self.lo, other.lo), min(self.hi, other.hi))

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    @property
    def is_bounded(self) -> bool:
        return is_finite(self.lo) and is_finite(self.hi)

    @property
    def is_exact(self) -> bool:
        return is_finite(self.lo) and self.lo == self.hi

    def __repr__(self) -> str:
        return f"[{self.lo}, {self.hi}]"


def point(x: End) -> Interval:
    return Interval(x, x)


REALS = Interval(NEG_INF, INF)
HALF_LINE = Interval(ZERO, INF)
