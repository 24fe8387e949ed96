"""Elementary functions at one end. At an infinity or a pole they give the limit."""

from collections.abc import Callable
from functools import lru_cache

from gmpy2 import iroot, mpq

from .. import limits
from ..errors import require
from .arithmetic import current, enclose
from .ends import HALF, INF, NEG_INF, ONE, ZERO, End, bits, finite, is_finite
from .interval import Interval, point

# Further out, the exact ends of exp(x) would fill the memory.
_EXP_REACH = mpq(8000)


def rising(function: Callable[[End], Interval], x: Interval) -> Interval:
    """The range of a non-decreasing function."""
    low = function(x.lo)
    return low if x.lo == x.hi else Interval(low.lo, function(x.hi).hi)


def exp(x: End) -> Interval:
    if not is_finite(x):
        return point(INF if x is INF else ZERO)
    if x > _EXP_REACH:
        return Interval(exp(_EXP_REACH).lo, INF)
    if x < -_EXP_REACH:
        return Interval(ZERO, exp(-_EXP_REACH).hi)
    return Interval(*enclose("exp", x)) if x else point(ONE)


def log(x: End) -> Interval:
    require(x >= 0, "log of a negative number")
    if not is_finite(x) or x == 0:
        return point(INF if x is INF else NEG_INF)
    if HALF < x < 2:
        return log1p(x - 1)
    return Interval(*enclose("log", x))


def log1p(x: mpq) -> Interval:
    """For x > -1/2."""
    return Interval(*enclose("log1p", x)) if x else point(ZERO)


@lru_cache(maxsize=2**12)
def _softplus_tail(size: End, _: str) -> Interval:
    """Cached for each arithmetic, since losses tend to hold both softplus(x) and softplus(-x)."""
    small = exp(-size)
    low = log1p(finite(small.lo))
    return Interval(low.lo, low.hi + small.hi - small.lo)  # the slope of log1p is at most 1


def softplus(x: End) -> Interval:
    return _softplus_tail(max(x, -x), current()) + max(x, ZERO)


def power(x: End, exponent: mpq) -> Interval:
    """x^exponent for x >= 0 and exponent != 0. A rational result of modest length is exact."""
    require(x >= 0, "fractional power of a negative number")
    if not is_finite(x) or x == 0:
        return point(INF if (x is INF) == (exponent > 0) else ZERO)
    n, d = int(exponent.numerator), int(exponent.denominator)
    if abs(n) * bits(x) <= limits.BITS * d and d <= limits.BITS:
        if d == 1:
            return point(x**n)
        (top, top_exact), (bottom, bottom_exact) = iroot(x.numerator, d), iroot(x.denominator, d)
        if top_exact and bottom_exact:
            return point(mpq(top, bottom) ** n)
    return rising(exp, log(x) * exponent)


def x_log_x(x: End) -> Interval:
    return log(x) * x if is_finite(x) else point(INF)
