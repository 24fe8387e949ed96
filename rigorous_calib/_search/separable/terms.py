"""The terms of a separable loss in floats: their values, slopes and minimisers.

The term of a probability q and a multiplier l is q psi(t) + phi(t) + l t, and h(q, l) is its least
value. It is a mixture of the terms of q = 0 and q = 1, so only these two are compiled.
"""

import math
from bisect import bisect_left
from functools import partial
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.calculus.curves import Arc
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..._trusted.separable.terms import Terms
from ..formulas.evaluation import on_scalars
from ..fractions import as_float, short, snapped
from .numbers import Function, narrow

_SECANTS = 8
_MOST_ROWS = 5000


def _slope(arcs: list[Arc]) -> Function:
    """The derivative from the left."""
    joins = [a for a, b in pairwise(arcs) if a.value is not b.value]
    ends = [float(a.hi) for a in joins]
    slopes = [on_scalars(a.slope) for a in [*joins, arcs[-1]]]
    return (lambda t: slopes[bisect_left(ends, t)](t)) if joins else slopes[0]


def _towards(centre: float, end: float) -> list[float]:
    """A geometric grid from the centre to an end of the interval."""
    if math.isinf(end):
        return [centre + math.copysign(2.0**j, end) for j in range(-2, 41)]
    return [end + (centre - end) * 2.0**-j for j in range(1, 47 if end else 91)]


class FloatTerms:
    def __init__(self, trusted: Terms) -> None:
        form = trusted.form
        self.trusted = trusted
        self.convex = trusted.convex
        self.total = None if form.total is None else float(form.total)
        self.lo, self.hi = as_float(form.interval.lo), as_float(form.interval.hi)
        self.recent = 0.0  # the last multiplier found, from which the next search starts
        self._zero, self._one = (on_scalars(form.term(q)) for q in (ZERO, ONE))
        arcs = [trusted.curve(q).arcs for q in (ZERO, ONE)]
        self._zero_slope, self._one_slope = map(_slope, arcs)
        joins = (a.hi for each in arcs for a, b in pairwise(each) if a.value is not b.value)
        self._kinks = {float(t): finite(t) for t in joins}
        bounded = math.isfinite(self.hi - self.lo)
        centre = (self.lo + self.hi) / 2 if bounded else min(max(0, self.lo + 1), self.hi - 1)
        left, right = self._table(centre, self.lo), self._table(centre, self.hi)
        # Each row is a score, with the two slopes there. They bracket the minimisers of any term.
        self._rows = [*reversed(left), (centre, *self.slopes(centre)), *right]
        self._centre = len(left)  # the number of its row
        self._minimisers: dict[tuple[float, float], float] = {}

    def _table(self, centre: float, end: float) -> list[tuple[float, float, float]]:
        """Slopes on a geometric grid and either side of each kink, as far as floats reach."""
        kinks = [t for kink in self._kinks for t in (kink, math.nextafter(kink, math.inf))]
        near = [t for t in kinks if min(centre, end) < t < max(centre, end)]
        points = {*_towards(centre, end), *near}
        rows = []
        for t in sorted(points, reverse=end < centre):
            try:
                slopes = self.slopes(t)
            except (ArithmeticError, ValueError):
                break
            if abs(t - centre) > 8 and not all(s == 0 or 1e-40 < abs(s) < 1e40 for s in slopes):
                break
            rows.append((t, *slopes))
        return rows

    def slopes(self, t: float) -> tuple[float, float]:
        return self._zero_slope(t), self._one_slope(t)

    def values(self, t: float) -> tuple[float, float]:
        return self._zero(t), self._one(t)

    def value(self, q: float, multiplier: float, t: float) -> float:
        return (1 - q) * self._zero(t) + q * self._one(t) + multiplier * t

    def _between(self, q: float, multiplier: float, i: int) -> float:
        """Where the slope passes 0, from row i to the next."""
        (a, a0, a1), (b, b0, b1) = self._rows[i : i + 2]
        zero, one = self._zero_slope, self._one_slope
        rest = 1 - q
        if (t := self._by_secants(q, multiplier, i)) is not None:
            return t
        return narrow(
            lambda t: rest * zero(t) + q * one(t) + multiplier,
            a,
            rest * a0 + q * a1 + multiplier,
            b,
            rest * b0 + q * b1 + multiplier,
            1e-15 * max(abs(a), abs(b), 1e-300),
        )[0]

    def _by_secants(self, q: float, multiplier: float, i: int) -> float | None:
        """Quicker where the slope is smooth. The root joins the table, to bracket later ones."""
        (lo, *at_lo), (hi, *at_hi) = self._rows[i : i + 2]
        a, b = lo, hi
        fa, fb = ((1 - q) * zero + q * one + multiplier for zero, one in (at_lo, at_hi))
        for _ in range(_SECANTS):
            if fa == fb or not lo < (t := b - fb * (b - a) / (fb - fa)) < hi:
                break
            zero, one = self._zero_slope(t), self._one_slope(t)
            a, fa = b, fb
            b, fb = t, (1 - q) * zero + q * one + multiplier
            if abs(fb) <= 1e-15 * (abs(multiplier) + abs(q * one)) and fb != fa:
                if self.convex and len(self._rows) < _MOST_ROWS:
                    self._rows.insert(i + 1, (t, zero, one))
                    self._centre += i < self._centre
                return t
        return None

    def __setstate__(self, state: dict[str, object]) -> None:
        """A copy has rows and minimisers of its own."""
        vars(self).update(state, _minimisers={})
        self._rows = list(self._rows)

    def _local_minimisers(self, q: float, multiplier: float) -> list[float]:
        rows = self._rows

        def slope(row: tuple[float, float, float]) -> float:
            return (1 - q) * row[1] + q * row[2] + multiplier

        if not self.convex:
            signs = [slope(row) >= 0 for row in rows]
            turns = [i for i, (a, b) in enumerate(pairwise(signs)) if b and not a]
            ends = [rows[0][0]] * signs[0] + [rows[-1][0]] * (not signs[-1])
            return [self._between(q, multiplier, i) for i in turns] + ends
        # Of many minimisers, the one nearest the centre.
        if slope(rows[self._centre]) > 0:
            i = bisect_left(rows, True, 0, self._centre, key=lambda row: slope(row) > 0)
        else:
            i = bisect_left(rows, 0.0, self._centre, key=slope)
        if i in (0, len(rows)) or slope(rows[i]) == 0:
            return [rows[min(i, len(rows) - 1)][0]]
        return [self._between(q, multiplier, i - 1)]

    def minimiser(self, q: float, multiplier: float) -> float:
        if (q, multiplier) not in self._minimisers:
            found = self._local_minimisers(q, multiplier)
            best = found[0] if self.convex else min(found, key=partial(self.value, q, multiplier))
            if len(self._minimisers) > _MOST_ROWS:
                self._minimisers.clear()
            self._minimisers[q, multiplier] = best
        return self._minimisers[q, multiplier]

    def least(self, q: float, multiplier: float) -> float:
        """h(q, multiplier)."""
        return self.value(q, multiplier, self.minimiser(q, multiplier))

    def exact(self, t: float) -> mpq:
        """A rational for t, which is the kink or simple fraction that t seems to be."""
        guess = self._kinks[t] if t in self._kinks else snapped(t)
        return guess if self.lo < guess < self.hi else mpq(t)

    def brackets(self, q: mpq, multiplier: mpq, bits: int) -> list[mpq]:
        """Points round each minimiser, with which h is bounded to about twice this many bits."""
        points = []
        for t in self._local_minimisers(float(q), float(multiplier)):
            reach = min(max(abs(t), 1), t - self.lo, self.hi - t) * 2.0**-bits
            digits = bits + 3 + max(math.frexp(t)[1] - math.frexp(reach * 2.0**bits)[1], 0)
            points += [mpq(short(x, min(digits, 53))) for x in (t - reach, t + reach)]
        return points
