"""Short fractions, for certificates that people can read."""

from collections.abc import Iterable
from fractions import Fraction

from gmpy2 import mpq


def texts(numbers: Iterable[mpq | int]) -> list[str]:
    return list(map(str, numbers))


def nearest(x: float | mpq, denominator: int) -> mpq:
    return mpq(Fraction(*map(int, x.as_integer_ratio())).limit_denominator(denominator))


def simplest_between(lo: mpq, hi: mpq) -> mpq:
    """The fraction of least denominator in [lo, hi]."""
    if lo <= 0 <= hi:
        return mpq(0)
    if hi < 0:
        return -simplest_between(-hi, -lo)
    whole = lo.numerator // lo.denominator
    if whole == lo or whole + 1 <= hi:
        return mpq(whole + (whole != lo))
    return whole + 1 / simplest_between(1 / (hi - whole), 1 / (lo - whole))
