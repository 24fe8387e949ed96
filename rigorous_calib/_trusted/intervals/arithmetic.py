"""exp, log and log1p at one rational, enclosed by arb or by MPFR. Nothing else is ever rounded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain
from operator import truediv

import flint
import gmpy2
from gmpy2 import mpq

from ..errors import require

PRECISION = 128

Bounds = tuple[mpq, mpq]


def _dyadic(mantissa: int, exponent: int) -> mpq:
    return mpq(mantissa << exponent) if exponent >= 0 else mpq(mantissa, 1 << -exponent)


_set_precision = partial(setattr, flint.ctx, "prec")


def _arb(function: str, x: mpq) -> Bounds:
    # flint has one precision for all threads. These maps are lazy, and no bytecode runs while they
    # are unpacked, so no other thread gets a turn while the precision is ours.
    quotient = map(truediv, [flint.arb(int(x.numerator))], [int(x.denominator)])
    ours, theirs = map(_set_precision, [PRECISION]), map(_set_precision, [flint.ctx.prec])
    ball: flint.arb = list(chain(ours, map(getattr(flint.arb, function), quotient), theirs))[1]
    require(ball.is_finite(), f"{function} could not be enclosed")
    (m, e), (r, f) = ball.mid().man_exp(), ball.rad().man_exp()
    middle, radius = _dyadic(int(m), int(e)), _dyadic(int(r), int(f))
    return middle - radius, middle + radius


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
