"""Exact numbers on their way to the user: rounded outward, as Fractions and as text."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import count

from gmpy2 import mpq

from .._trusted.checker.enclosure import numeral
from .._trusted.intervals.ends import INF, NEG_INF, End, Infinity, bits, finite, is_finite

_SHORT_DENOMINATOR = 10**4
_EXACT_BITS = 2000  # longer fractions would not fit in a statement
# Further digits of an irrational bound would depend on the arithmetic.
_MOST_PLACES = 20


def round_down(x: End, places: int) -> End:
    """The greatest decimal with that many places below x. A short fraction is kept as it is."""
    if not is_finite(x) or x.denominator <= _SHORT_DENOMINATOR:
        return x
    return mpq(x.numerator * 10**places // x.denominator, 10**places)


def round_up(x: End, places: int) -> End:
    return -round_down(-x, places)


def places_for(x: End, digits: int = 6) -> int:
    """The decimal places that show x to so many significant digits."""
    if not is_finite(x) or x == 0:
        return 0
    return next(n for n in count() if n == _MOST_PLACES or abs(x) * 10**n >= 10 ** (digits - 1))


def outward(lo: End, hi: End, tol: mpq) -> tuple[End, End]:
    """Short ends around [lo, hi], no further apart than tol if lo and hi are not."""
    if lo == hi and (not is_finite(lo) or bits(lo) <= _EXACT_BITS):
        return lo, hi
    first = next(n for n in count() if tol * 10**n >= 100) if tol else 14
    first = max(first, places_for(hi))
    reached = is_finite(lo) and is_finite(hi) and hi - lo <= tol
    for places in range(first, first + 20):
        down = round_down(lo, places)
        up = round_up(hi, places)
        if not reached or up - down <= tol:
            return down, up
    return (lo, hi) if max(bits(finite(lo)), bits(finite(hi))) <= _EXACT_BITS else (down, up)


def fraction(x: End) -> Fraction | float:
    """A Fraction, or the float infinity, which compares correctly with one."""
    return Fraction(int(x.numerator), int(x.denominator)) if is_finite(x) else float(x)


def end(x: Fraction | float) -> End:
    return (INF if x > 0 else NEG_INF) if isinstance(x, float) else mpq(x)


def fractions(values: Iterable[mpq | str]) -> tuple[Fraction, ...]:
    return tuple(Fraction(str(x)) for x in values)


def text(x: End | Fraction | float, exact: bool = False) -> str | None:
    """x unrounded, as `Fraction` reads it; None if infinite. An exact value is a fraction."""
    if isinstance(x, float | Infinity):
        return None
    return str(x) if exact else numeral(mpq(x))


def vector(values: Iterable[mpq | Fraction], counts: Iterable[int] | None = None) -> str:
    """Entries in brackets. Equal classes are listed once, with their count."""
    shown = [str(x) if x.denominator <= 200 else numeral(mpq(x)) for x in values]
    if counts is not None:
        shown = [x if n == 1 else f"{x} [{n} times]" for x, n in zip(shown, counts, strict=True)]
    return f"({', '.join(shown)})"
