"""Short fractions, for certificates that people can read."""

from collections.abc import Iterable
from math import floor, frexp, ldexp, log10

from gmpy2 import mpq

from .._trusted.intervals.ends import End, is_finite

_FARTHEST = mpq(10**100)


def texts(numbers: Iterable[mpq | int]) -> list[str]:
    return list(map(str, numbers))


def as_float(end: End) -> float:
    """An end of an interval. One too far for floats to work with is drawn in."""
    return float(max(min(end, _FARTHEST), -_FARTHEST) if is_finite(end) else end)


def nearest(x: float | mpq, denominator: int) -> mpq:
    """Of the fractions up to that denominator. `Fraction.limit_denominator` is far slower."""
    n, d = map(int, x.as_integer_ratio())
    exact = mpq(n, d)
    if d <= denominator:
        return exact
    p0, q0, p1, q1 = 0, 1, 1, 0  # the last two convergents
    while (q2 := q0 + (whole := n // d) * q1) <= denominator:
        p0, q0, p1, q1 = p1, q1, p0 + whole * p1, q2
        n, d = d, n - whole * d
    steps = (denominator - q0) // q1
    last, between = mpq(p1, q1), mpq(p0 + steps * p1, q0 + steps * q1)
    return last if abs(last - exact) <= abs(between - exact) else between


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


def rounded(x: mpq, up: bool = False, digits: int = 7) -> mpq:
    """x to so many significant digits, on the safe side. A short fraction is kept."""
    if x.denominator <= 10**4:
        return x
    scale = mpq(10) ** (digits - 1 - floor(log10(min(max(as_float(abs(x)), 1e-25), 1e25))))
    return -(-x * scale // 1) / scale if up else (x * scale // 1) / scale


def snapped(value: float, within: float = 1e-13) -> mpq:
    """The short fraction that a float seems to stand for, or else the float itself."""
    short = nearest(value, 10**5)
    return short if abs(short - mpq(value)) <= within * max(abs(value), 1) else mpq(value)


def short(x: float, bits: int = 30) -> float:
    """x to this many significant bits."""
    mantissa, exponent = frexp(x)
    return ldexp(round(ldexp(mantissa, bits)), exponent - bits)
