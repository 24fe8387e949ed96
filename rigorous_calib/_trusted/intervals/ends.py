"""The ends of intervals: rationals and the two infinities, with no float in sight."""

from typing import TYPE_CHECKING, TypeAlias, final

from gmpy2 import mpq

from ..errors import Rejected

if TYPE_CHECKING:
    from typing_extensions import TypeIs


@final
class Infinity:
    """0 * inf is 0, as it is for a set of reals. inf - inf is refused."""

    __slots__ = ("sign",)

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "End":
        return NEG_INF if self is INF else INF

    def __abs__(self) -> "End":
        return INF

    def __add__(self, other: "End | int") -> "End":
        if other is -self:
            raise Rejected("infinity minus infinity has no value")
        return self

    __radd__ = __add__

    def __sub__(self, other: "End | int") -> "End":
        return self + -other

    def __rsub__(self, other: "End | int") -> "End":
        return -self + other

    def __mul__(self, other: "End | int") -> "End":
        return self if other > 0 else -self if other < 0 else ZERO

    __rmul__ = __mul__

    def __lt__(self, other: "End | float") -> bool:
        return self is NEG_INF and other is not self

    def __gt__(self, other: "End | float") -> bool:
        return self is INF and other is not self

    def __le__(self, other: "End | float") -> bool:
        return self is NEG_INF or other is self

    def __ge__(self, other: "End | float") -> bool:
        return self is INF or other is self

    def __float__(self) -> float:
        return self.sign * float("inf")

    def __repr__(self) -> str:
        return "inf" if self is INF else "-inf"

    def __reduce__(self) -> str:
        return "INF" if self is INF else "NEG_INF"


End: TypeAlias = mpq | Infinity
INF: End = Infinity(1)
NEG_INF: End = Infinity(-1)
ZERO, HALF, ONE = mpq(0), mpq(1, 2), mpq(1)


def is_finite(end: End) -> "TypeIs[mpq]":
    return type(end) is not Infinity


def finite(end: End, reason: str = "a number is infinite") -> mpq:
    if isinstance(end, Infinity):
        raise Rejected(reason)
    return end


def bits(x: End) -> int:
    return 0 if type(x) is Infinity else x.numerator.bit_length() + x.denominator.bit_length()
