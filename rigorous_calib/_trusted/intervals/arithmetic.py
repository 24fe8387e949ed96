"""exp, log and log1p at one rational, enclosed by arb or by MPFR. Nothing else is ever rounded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from operator import call

import flint
import gmpy2
from gmpy2 import mpq

from ..errors import require

PRECISION = 128

Bounds = tuple[mpq, mpq]


def _dyadic(mantissa: int, exponent: int) -> mpq:
    return mpq(mantissa << exponent) if exponent >= 0 else mpq(mantissa, 1 << -exponent)


def _arb(function: str, x: mpq) -> Bounds:
    top, bottom = int(x.numerator), int(x.denominator)
    shift = max(PRECISION + bottom.bit_length() - top.bit_length(), 0)
    mantissa, rest = divmod(top << shift, bottom)
    ball = flint.arb((mantissa, -shift), (int(rest != 0), -shift))
    # flint has one precision for all threads. No bytecode runs inside this `map`, so no other
    # thread gets a turn while the precision is ours.
    choose = partial(partial, setattr, flint.ctx, "prec")
    turn: list[Callable[[], flint.arb]] = [
        choose(PRECISION),
        getattr(ball, function),
        choose(flint.ctx.prec),
    ]
    ball = list(map(call, turn))[1]
    require(ball.is_finite(), f"{function} could not be enclosed")
    middle, radius = (_dyadic(*map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))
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
