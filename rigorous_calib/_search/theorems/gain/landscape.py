"""What parting two tied scores gains, in floats: the planes of a strip, and the rule's reach."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ...._trusted.errors import Rejected
from ...._trusted.intervals.ends import HALF, ONE, ZERO, finite, is_finite
from ...._trusted.intervals.interval import Interval, point
from ...._trusted.theorems.gain.links import Link
from ...._trusted.theorems.gain.planes import March, Plane
from ...._trusted.theorems.gain.ties import Ties
from ...budget import Budget
from ...formulas.evaluation import on_arrays
from ...formulas.floats import Array
from ...fractions import short
from .links import find_link

_LOWEST_TIE = mpq(1, 2**14)  # that is sampled for every K


class Moves(NamedTuple):
    """Rising steps. `planes` has the axes (step, end of the strip, odd or even part)."""

    steps: list[float]
    planes: Array

    @staticmethod
    def of(steps: list[float], planes: list[Plane]) -> "Moves":
        rows = [[float(x) for x in (plane.odd, *plane.even)] for plane in planes]
        return Moves(steps, np.array(rows).reshape(-1, 1, 3))


class Weakest(NamedTuple):
    """Where the gain is least beside the square of the gap."""

    constant: float
    tie: float
    gap: float


class Landscape:
    def __init__(self, ties: Ties, budget: Budget) -> None:
        self.ties, self.budget = ties, budget
        self._terms = [on_arrays(ties.terms.form.term(q)) for q in (ZERO, ONE)]

    def room(self, strip: Interval) -> float:
        """The longest step worth trying."""
        inside = self.ties.terms.form.interval
        return min(float(strip.lo - inside.lo), float(inside.hi - strip.hi), 256.0)

    def steps(self, strip: Interval, ratio: float, least: float = 0.0) -> list[float]:
        """Geometric from `least` up, and again towards the end of the room."""
        room = self.room(strip)
        depth = 9 if self.ties.on_simplex else 20
        odds = ratio ** np.arange(-depth / math.log2(ratio), 1 / math.log2(ratio))
        last = 2 * ratio ** np.arange(0, 5 / math.log2(ratio), 2)
        shares = [
            *(x / (1 + x) for x in (*odds, *last)),
            *(1 - 2.0**-n for n in (7, 9, 12, 20, 30)),
        ]
        found = {short(room * x, 12 if x < 0.99 else 40) for x in shares}
        return sorted(v for v in found if least <= v < room)

    def _values(self, scores: Array) -> Array:
        """The terms of q = 0 and 1, along a new last axis."""
        return np.stack([term(scores) for term in self._terms], -1)

    def leaps(self, strip: Interval, steps: list[float]) -> Moves:
        ends = np.array(sorted({float(strip.lo), float(strip.hi)}))
        centre = (finite(strip.lo) + finite(strip.hi)) / 2
        moved = ends[:, None] + np.multiply.outer(steps, [1, -1])[:, None]
        values = self._values(moved)
        slopes = [float(slope.lo) for slope in self.ties.terms.slopes(centre)]
        tangents = self._values(np.array(float(centre))) + np.outer(ends - float(centre), slopes)
        psi = values[..., 1] - values[..., 0]
        odd = (psi[..., 1] - psi[..., 0]) / 2
        even = values.sum(axis=2) - 2 * tangents
        return Moves(steps, np.concatenate([odd[..., None], even], axis=2))

    def stretches(self, strip: Interval, steps: list[float]) -> Moves:
        """As far as the checker follows them."""
        march, planes = March(), []
        with suppress(Rejected, OverflowError):
            for v in steps:
                march = march.advanced(self.ties.bends, strip, mpq(v))
                float(max(march.plane.even))
                planes.append(march.plane)
        return Moves.of(steps[: len(planes)], planes)

    def least_means(self, gaps: Array) -> Array:
        share = 0 if self.ties.classes == "all" else 1 / self.ties.classes
        return np.maximum(gaps / 2, (1 + gaps) * share - gaps / 2)

    def gains(self, planes: Array, mean: float, gaps: Array, least: Array | None = None) -> Array:
        """For each step and gap, the least of the planes over the means that the gap allows."""
        least = self.least_means(gaps) if least is None else least
        odd, zero, one = (planes[..., i, None] for i in range(3))
        worst = np.where(one > zero, mean, np.minimum(least, mean))
        return np.min(gaps * odd - zero - worst * (one - zero), axis=1)  # type: ignore[no-any-return]

    def mean(self, link: Link | None, strip: Interval) -> mpq:
        """The most that the link leaves for m."""
        if link is None or strip.hi >= self.ties.end:
            return HALF
        pull = link.pull(self.ties.bends, strip)
        fall = self.ties.bends.over(strip, lambda piece: piece.fall).lo
        if not (is_finite(pull) and is_finite(fall) and fall > 0):
            return HALF
        least = max(pull / fall, finite(strip.hi) / 1024)
        scale = 2 ** max(20 - math.frexp(least)[1], 0)
        return min(mpq(-(-least * scale // 1), scale), HALF)

    def _sampled_ties(self) -> list[mpq]:
        start, end = self.ties.start, self.ties.end
        if not is_finite(start):
            return sorted({*(mpq(n, 4) for n in range(-12, 13)), *map(mpq, (-20, -6, 6, 20))})
        if not is_finite(end):
            return [start, *(start + mpq(2) ** n for n in range(-4, 6))]
        start = max(start, _LOWEST_TIE) if start < end else start
        inner = [mpq(n, 64) for n in range(4, 32, 1 if self.ties.convex else 4)]
        inner += [mpq(1, 2**n) for n in range(5, 14)]
        if self.ties.convex:  # the worst tie for a gap is often the lowest that allows that gap
            inner += [mpq(short(2 ** -(n / 8), 8)) for n in range(17, 56)]
        return sorted({start, end, *(x for x in inner if start < x < end)})

    def _tables(self) -> Iterator[tuple[mpq, float, Moves]]:
        ties = self._sampled_ties()
        found = find_link(self.ties, ties[0], self.budget)
        link = found and found.link
        for x in map(point, ties):
            link = link and link.raised(self.ties.bends, x)
            if self.ties.convex:
                moves = self.leaps(x, self.steps(x, 1.06))
            else:
                moves = self.stretches(x, self.steps(x, 1.25))
            yield finite(x.lo), float(self.mean(link, x)), moves

    @cached_property
    def tables(self) -> list[tuple[mpq, float, Moves]]:
        with np.errstate(all="ignore"):
            return list(self._tables())

    def _best_gains(self, moves: Moves, mean: float, gaps: Array) -> Array:
        """Infinite at the gaps that the mean rules out."""
        with np.errstate(all="ignore"):
            best = np.nanmax(self.gains(moves.planes, mean, gaps), axis=0, initial=0)
        return np.where(gaps <= 2 * mean, best, np.inf)

    def reach(self, gaps: Array) -> Array:
        """About the highest floor that the rule could give with ever finer strips."""
        each = [self._best_gains(moves, mean, gaps) for _, mean, moves in self.tables]
        return np.min(each, axis=0)  # type: ignore[no-any-return]

    def weakest(self, end: float) -> Weakest:
        """About the largest constant that the rule could give for gaps up to `end`."""
        found = []
        for x, mean, moves in self.tables:
            last = min(2 * mean, end)
            gaps = np.geomspace(min(mean / 40, last), last, 40)
            ratios = self._best_gains(moves, mean, gaps) / gaps**2
            found.append(Weakest(float(ratios.min()), float(x), float(gaps[ratios.argmin()])))
        return min(found)
