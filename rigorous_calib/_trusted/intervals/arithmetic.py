"""exp, log and log1p at one rational, enclosed by arb or by MPFR. Nothing else is ever rounded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import flint
import gmpy2
from gmpy2 import mpq

from ..errors import require

PRECISION = 128

Bounds = tuple[mpq, mpq]


def _dyadic(mantissa: int, exponent: int) -> mpq:
    return mpq(mantissa << exponent) if exponent >= 0 else mpq(mantissa, 1 << -exponent)


def _arb(function: str, x: mpq) -> Bounds:
    previous, flint.ctx.prec = flint.ctx.prec, PRECISION
    try:
        ball = getattr(flint.arb(int(x.numerator)) / int(x.denominator), function)()
        require(ball.is_finite(), f"{function} could not be enclosed")
        (low, down), (high, up) = ball.lower().man_exp(), ball.upper().man_exp()
    finally:
        flint.ctx.prec = previous
    return _dyadic(int(low), int(down)), _dyadic(int(high), int(up))


_DIRECTED = [gmpy2.context(precision=PRECISION, round=r) for r in (gmpy2.RoundDown, gmpy2.RoundUp)]


def _mpfr(function: str, x: mpq) -> Bounds:
    # All three functions increase, so the argument is rounded the same way as the result.
    low, high = (getattr(way, function)(gmpy2.mpfr(x, PRECISION, way)) for way in _DIRECTED)
    require(gmpy2.is_finite(low) and gmpy2.is_finite(high), f"{function} could not be enclosed")
    return mpq(low), mpq(high)


ARITHMETICS: dict[str, Callable[[str, mpq], Bounds]] = {"arb": _arb, "mpfr": _mpfr}
_current = ContextVar("arithmetic", default="arb")


@contextmanager
def using(name: str) -> Iterator[None]:
    token = _current.set(name)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> str:
    return _current.get()


def enclose(function: str, x: mpq) -> Bounds:
    """Rationals around function(x). The caller keeps x in the domain and exp(x) of modest size."""
    return ARITHMETICS[current()](function, x)
