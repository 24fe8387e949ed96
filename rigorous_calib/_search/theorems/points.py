"""Rational points at which a function of one variable crosses 0, or is least."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.calculus.univariate import inner_point
from ..._trusted.inequalities.signs.functions import Function, strict_sign
from ..._trusted.intervals.ends import End, finite, is_finite
from ..fractions import nearest

_GOLDEN = mpq(49, 128)


def stated(end: End) -> str | None:
    return str(end) if is_finite(end) else None


def samples(lo: End, hi: End, rounds: int) -> Iterator[mpq]:
    """Points between lo and hi, ever denser."""
    ends = [lo, hi]
    for _ in range(rounds):
        new = [inner_point(a, b) for a, b in pairwise(ends)]
        yield from new
        ends = sorted(ends + new)


def crossing(f: Function, inside: mpq, end: End) -> End:
    """From inside towards the end, where f changes sign, or just beyond. Else the end itself."""
    start, outside = strict_sign(f.limit(inside)), end
    for step in range(60):
        middle = inner_point(*sorted([inside, outside]))
        if (outside is end and step == 20) or not start:
            return end if start else inside
        if strict_sign(f.limit(middle)) == start:
            inside = middle
        else:
            outside = middle
    root = nearest(finite(outside), 10**6)
    if f.field.lo < root < f.field.hi and f.limit(root).lo == f.limit(root).hi == 0:
        return root
    beyond = root + mpq(1 if end > inside else -1, 10**5)
    return nearest(beyond, 10**6) if f.field.lo < beyond < f.field.hi else outside


def minimiser(f: Callable[[mpq], End], lo: End, hi: End, rounds: int = 40) -> mpq:
    """For a function that falls and then rises. Each round cuts the bracket by a third or so."""
    best = inner_point(lo, hi)
    least = f(best)
    while rounds > 0:
        a, b = (lo, best) if best - lo > hi - best else (best, hi)
        if is_finite(a) and is_finite(b):
            t = best + _GOLDEN * ((a if b is best else b) - best)
            t = nearest(t, int(1000 / (b - a)) + 1)
            rounds -= 1
        else:
            t = inner_point(a, b)
            if abs(t) > 2**12:
                break
        if (value := f(t)) < least:
            lo, best, hi, least = a, t, b, value
        elif t < best:
            lo = t
        else:
            hi = t
    return best
