"""Numbers as they are printed: exactly, or rounded in the direction that keeps a bound true."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from gmpy2 import mpq

from .._trusted.checker.enclosure import numeral
from .._trusted.intervals.ends import End, is_finite
from .markup import either

_DIGITS = 8
_SHORT = 10**5


def exact(x: End | str) -> str:
    x = mpq(x) if isinstance(x, str) else x
    if not is_finite(x):
        return "infinity" if x > 0 else "-infinity"
    decimal = numeral(x)
    return str(x) if x.denominator <= 200 or len(str(x)) + 3 < len(decimal) else decimal


def is_short(x: mpq) -> bool:
    return x.denominator <= _SHORT and abs(x.numerator) <= _SHORT**2


def _rounded(x: End, rounding: str) -> str:
    if not is_finite(x) or is_short(x):
        return exact(x)
    context = Context(_DIGITS, rounding)
    value = context.divide(int(x.numerator), int(x.denominator)).normalize(context)
    if abs(power := value.adjusted()) < _DIGITS:
        return f"{value:f}"
    return f"{value.scaleb(-power, context)} * 10^({power})"


def below(x: End) -> str:
    return _rounded(x, ROUND_FLOOR)


def above(x: End) -> str:
    return _rounded(x, ROUND_CEILING)


def vector(values: Iterable[End | str], counts: Sequence[int] | None = None) -> str:
    """Equal classes are listed once, with their count."""
    shown = list(map(exact, values))
    for k, n in enumerate(counts or ()):
        if n > 1:
            shown[k] += either(f" [{n} times]", rf"\ [{n}\text{{ times}}]")
    return f"({', '.join(shown)})"


def interval(lo: End | str | None, hi: End | str | None) -> str:
    """An open one. A missing end is infinite."""
    return (
        f"({'-infinity' if lo is None else exact(lo)}, {'infinity' if hi is None else exact(hi)})"
    )


def eps_range(lo: mpq | str, hi: mpq | str) -> str:
    if mpq(lo) == mpq(hi):
        return f"at $eps = {exact(lo)}$"
    return f"for every $eps in {'[' if mpq(lo) else '('}{exact(lo)}, {exact(hi)}]$"
