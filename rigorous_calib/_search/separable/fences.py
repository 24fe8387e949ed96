"""Proposes lines over the best scores of the other classes, and the fences that rest on them.

A fence shows that at some multiplier the best scores stay on one side of the fixed sum, however the
other classes share what the first two leave. A line in q over their best scores bounds their sum.
"""

import math
from itertools import combinations

from gmpy2 import mpq

from ..._trusted.reading import Json
from ..._trusted.separable.fences import Strip
from ..fractions import short
from .numbers import Stuck, crossing
from .terms import FloatTerms

_MOST_CUTS = 300

Line = tuple[float, float]  # offset and slope


def _up(x: float, within: float) -> float:
    """A short number a little above x."""
    digits = 8 - math.frexp(within)[1]
    return math.ldexp(math.ceil(math.ldexp(x, digits)), -digits)


class Side:
    """One side of a strip. Scores are mirrored for side -1, so that both sides read alike."""

    def __init__(self, terms: FloatTerms, strip: Strip, side: int) -> None:
        self.terms = terms
        self.side = side
        self._every_count = strip.classes == "all"
        self._masses = float(min(strip.masses)), float(max(strip.masses))
        self._most = float(strip.most)
        self._number = float(strip.number)
        # The extreme probabilities of the best class, and those of the predicted one.
        self._leaders = [
            {float(f(qs)) for f in (min, max)} for qs in zip(*strip.corners, strict=True)
        ]
        self._total = side * (terms.total or 0.0)
        self._end = side * (terms.hi if side > 0 else terms.lo)
        # The line matters most where the other classes are equal, so it is fitted round there.
        mean = min(self._masses[side > 0] / self._number, self._most) if self._number else 0.0
        self._samples = sorted({0.0, mean * 0.85, min(mean * 1.15, self._most), self._most})

    def _score(self, q: float, multiplier: float) -> float:
        return self.side * self.terms.minimiser(q, multiplier)

    def overshoot(self, line: Line, mass: float) -> float:
        """What the line gives for the sum of the other scores, less the fixed sum."""
        return self._number * line[0] + line[1] * mass - self._total

    def fit(self, multiplier: float) -> tuple[float, Line]:
        """The line over some samples of the best score that bounds their sum best."""
        samples = [(q, self._score(q, multiplier)) for q in self._samples]
        slopes = [(u - t) / (r - q) for (q, t), (r, u) in combinations(samples, 2)]
        best = math.inf, (0.0, 0.0)
        for slope in [*slopes, 0.0]:
            offset = max([t - slope * q for q, t in samples])
            if offset <= 0 or not self._every_count:
                line = offset, slope
                best = min(best, (self.overshoot(line, self._masses[slope > 0]), line))
        return best

    def sharpest(self, start: float, leaders: tuple[float, float], precision: float) -> float:
        """The multiplier at which these two classes and the others just reach the fixed sum."""

        def spare(x: float) -> float:
            return -self.side * (self.fit(x)[0] + sum(self._score(q, x) for q in leaders))

        return crossing(spare, start, max(abs(start), 1e-3) / 16, precision)[self.side > 0]

    def lifted(self, line: Line, spare: float) -> Line:
        """What is spare lifts the line off the minimisers, so that few cuts are needed."""
        each = spare / max(self._number, 1)
        lift = min(0.6 * each, -0.9 * line[0]) if self._every_count else 0.6 * each
        tilt = 0.3 * spare / max(self._masses[1], spare)
        return _up(line[0] + lift, each), _up(line[1] + tilt, spare)

    def _slopes(self, t: float, multiplier: float, qs: tuple[float, ...]) -> list[float]:
        if not self.terms.lo < self.side * t < self.terms.hi:
            raise Stuck
        zero, one = self.terms.slopes(self.side * t)
        return [self.side * (zero + q * (one - zero) + multiplier) for q in qs]

    def proof(self, multiplier: float, line: Line) -> Json:
        """Climbs from the low end of the line: each score serves up to the q that it minimises."""
        q, last = (0.0, self._most) if line[1] >= 0 else (self._most, 0.0)
        cuts: list[float] = []
        while (t := line[0] + line[1] * q) < self._end:
            here, there = self._slopes(t, multiplier, (q, last))
            if here >= 0 and (there > 1e-12 * abs(multiplier) or there >= here):
                break
            reach = (last - q) * here / (here - there) if here > 0 else 0.0
            if abs(reach) <= 1e-9 * q or len(cuts) == _MOST_CUTS:
                raise Stuck
            q = short(q + 0.97 * reach, 8 + max(math.frexp(q)[1] - math.frexp(reach)[1], 0))
            cuts.append(q)
        return {
            "line": [str(mpq(self.side * x)) for x in line],
            "cuts": [str(mpq(q)) for q in sorted(cuts)],
        }

    def fence(self, multiplier: float) -> Json:
        """Raises Stuck if the best scores leave nothing to spare at this multiplier."""
        scores = [max(self._score(q, multiplier) for q in qs) for qs in self._leaders]
        overshoot, line = self.fit(multiplier)
        spare = min(-overshoot - sum(scores), 1.0)
        if not spare > 1e-12:
            raise Stuck
        scores = [_up(t + spare / 50, spare) for t in scores]
        for t, qs in zip(scores, self._leaders, strict=True):
            # A minimiser at the edge of the table may be none at all.
            if t < self._end and min(self._slopes(t, multiplier, tuple(qs))) < 0:
                raise Stuck
        proof = self.proof(multiplier, self.lifted(line, spare))
        return {"scores": [str(mpq(self.side * t)) for t in scores], **proof}
