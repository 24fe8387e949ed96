"""The ends of intervals: rationals and the two infinities, with no float in sight."""

from typing import Any

from gmpy2 import mpq

from ..errors import Rejected

End = Any  # an mpq, INF or -INF


class Infinity:
    """0 * inf is 0, as it is for a set of reals. inf - inf is refused."""

    __slots__ = ("sign",)

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "Infinity":
        return NEG_INF if self is INF else INF

    def __abs__(self) -> "Infinity":
        return INF

    def __add__(self, other: End) -> "Infinity":
        if other is -self:
            raise Rejected("infinity minus infinity has no value")
        return self

    __radd__ = __add__

    def __sub__(self, other: End) -> "Infinity":
        return self + -other

    def __rsub__(self, other: End) -> "Infinity":
        return -self + other

    def __mul__(self, other: End) -> End:
        return self if other > 0 else -self if other < 0 else ZERO

    __rmul__ = __mul__

    def __lt__(self, other: End) -> bool:
        return self is NEG_INF and other is not self

    def __gt__(self, other: End) -> bool:
        return self is INF and other is not self

    def __le__(self, other: End) -> bool:
        return self is NEG_INF or other is self

    def __ge__(self, other: End) -> bool:
        return self is INF or other is self

    def __float__(self) -> float:
        return self.sign * float("inf")

    def __repr__(self) -> str:
        return "inf" if self is INF else "-inf"

    def __reduce__(self) -> str:
        return "INF" if self is INF else "NEG_INF"


INF: End = Infinity(1)
NEG_INF: End = Infinity(-1)
ZERO, HALF, ONE = mpq(0), mpq(1, 2), mpq(1)


def is_finite(end: End) -> bool:
    return type(end) is not Infinity


def bits(x: mpq) -> int:
    return int(x.numerator.bit_length() + x.denominator.bit_length())
