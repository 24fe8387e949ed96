"""Proposes the proof for one strip: its fences, its pivot, and cells that clear a target.

The words are those of docs/rules/separable.md. Side 1 is that of the higher multipliers.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Classes
from ..._trusted.reading import Json
from ..._trusted.separable.fences import Pair, Strip
from ..fractions import short
from .fences import Line, Side
from .groups import first_multiplier
from .numbers import Stuck, narrow
from .terms import FloatTerms

_FAR_APART = 3.0  # for the best scores of the two classes


class Multipliers:
    """For one pair: the range that fences leave, and the pivot for its worse end."""

    def __init__(self, terms: FloatTerms, classes: Classes, corner: Pair, precision: float) -> None:
        self._terms = terms
        self._pair = float(corner[0]), float(corner[1])
        self._mean = sum(self._pair) / 2
        self.ends = {-1: 0.0, 1: 0.0}  # by side
        self.side = 0  # that the pivot serves, if there is one
        self.pivot = 0.0
        if terms.total is not None:
            strip = Strip(terms.trusted, classes, [corner])
            self._find_ends(strip, precision)
            self._find_pivot(strip, precision)

    def _find_ends(self, strip: Strip, precision: float) -> None:
        terms = self._terms
        classes = 2 if strip.classes == "all" else strip.classes
        start = terms.recent or first_multiplier(terms, classes)
        low = terms.recent = Side(terms, strip, -1).sharpest(start, self._pair, precision)
        self.ends = {-1: low, 1: Side(terms, strip, 1).sharpest(low, self._pair, precision)}

    def _find_pivot(self, strip: Strip, precision: float) -> None:
        """Pooling the pair changes the sum of its best scores, and so the best multiplier."""
        low = self.ends[-1]
        first, second, tie = (self._terms.minimiser(q, low) for q in (*self._pair, self._mean))
        if abs(first + second - 2 * tie) > 1e-9 * abs(first - second):
            self.side = 1 if first + second > 2 * tie else -1
            side = Side(self._terms, strip, self.side)
            pooled = self._mean, self._mean
            self.pivot = short(side.sharpest(self.ends[self.side], pooled, precision))

    def reach(self) -> float:
        """What the rule would give at this pair, with no strip round it."""
        terms = self._terms
        found = []
        for side, x in self.ends.items():
            if side == self.side:
                tied = terms.value(self._mean, x, terms.minimiser(self._mean, self.pivot))
            else:
                x = side * max(side * x, side * self.pivot) if self.side else x
                tied = terms.least(self._mean, x)
            found.append(2 * tied - sum(terms.least(q, x) for q in self._pair))
        return min(found)


class Cells:
    """Divides the multipliers between the fences of a strip into cells, each with a witness."""

    def __init__(self, terms: FloatTerms, strip: Strip, targets: Sequence[float]) -> None:
        self._terms = terms
        self._strip = strip
        self._corners = [
            (float(first), float(second), target)
            for (first, second), target in zip(strip.corners, targets, strict=True)
        ]
        first, second = (sum(ps, ZERO) / len(ps) for ps in zip(*strip.corners, strict=True))
        self._middle = first, second
        self._leaders = float(first), float(second)
        self._least: dict[tuple[float, float], float] = {}  # h, where it was needed
        # Once a pivot is set: the side that it serves, and the sharpest fence on that side.
        self._pivot = 0.0
        self._side = 0
        self._sharp = 0.0
        self._overshoots = [0.0] * len(targets)

    def _pivots(self, low: float, high: float) -> bool:
        """Whether the pivot serves this cell."""
        return self._side != 0 and min(self._side * (x - self._pivot) for x in (low, high)) >= 0

    def _witnesses(self, low: float, high: float) -> Iterator[list[float]]:
        """With the pivot, scores that have the fixed sum make the multiplier matter little."""
        terms, (first, second) = self._terms, self._leaders
        x = min(max(self._sharp, low), high) if self._pivots(low, high) else (low + high) / 2
        for pull in (0, (first - second) / 8):
            found = [terms.minimiser(q, x) for q in (first - pull, second + pull)]
            yield [s if terms.lo < (s := short(t)) < terms.hi else t for t in found]
            # Where a term is nearly linear its minimiser runs away, and serves that one q alone.
            if terms.total is None or found[0] - found[1] < _FAR_APART:
                return

    def _witness(self, low: float, high: float) -> list[float]:
        return max(self._witnesses(low, high), key=lambda x: self._cleared(low, high, *x))

    def _surplus(self, low: float, high: float) -> float:
        """By how much the vertex rule clears the targets, for multipliers in this range."""
        return max(self._cleared(low, high, *x) for x in self._witnesses(low, high))

    def _cleared(self, low: float, high: float, s: float, t: float) -> float:
        terms = self._terms
        pivots = self._pivots(low, high)
        s0, s1 = terms.values(s)
        t0, t1 = terms.values(t)
        least = math.inf
        for (first, second, target), overshoot in zip(self._corners, self._overshoots, strict=True):
            risk = s0 + first * (s1 - s0) + t0 + second * (t1 - t0) + target
            for x in (low, high):
                vertex = (first + second) / 2, self._pivot if pivots else x
                if vertex not in self._least:
                    self._least[vertex] = terms.least(*vertex)
                tilt = x * (s + t) + (x - vertex[1]) * overshoot
                least = min(least, 2 * self._least[vertex] - risk - tilt)
        return least

    def _room(self, multiplier: float) -> float:
        """The surplus at one multiplier. If there is none, no finer cells can help."""
        room = self._surplus(multiplier, multiplier)
        if not room > 0:
            raise Stuck
        return room

    def _path(self, low: float, high: float, depth: int = 0) -> list[float]:
        """Multipliers after `low`, such that each cell clears the targets."""
        if self._surplus(low, high) >= 0:
            return [high]
        middle = math.copysign(math.sqrt(low * high), low) if low * high > 0 else (low + high) / 2
        self._room(middle := short(middle, 40))
        if depth == 12:
            raise Stuck
        return self._path(low, middle, depth + 1) + self._path(middle, high, depth + 1)

    def _fence(self, side: Side, sharp: float) -> tuple[float, Json]:
        """A fence further out needs fewer cuts, but the targets must hold up to it."""
        room = self._room(sharp)
        spread = max(first for first, _, _ in self._corners) - min(
            first for first, _, _ in self._corners
        )
        width = max(abs(sharp), 1e-3) * max(spread, 1 / 32)
        for _ in range(6):
            far = short(sharp + side.side * width, 12)
            lack = room / 8 - self._surplus(far, far)
            if lack > 0:
                ends = sharp, room / 8 - room, far, lack
                far = short(narrow(lambda x: room / 8 - self._surplus(x, x), *ends, width / 256)[0])
                return far, side.fence(far)
            with suppress(Stuck):
                return far, side.fence(far)
            width *= 3
        raise Stuck

    def _set_pivot(self, side: Side, found: Multipliers) -> Json:
        """Half the room that the best line leaves is spent on lifting it, to save cuts."""

        def use(line: Line) -> None:
            self._overshoots = [
                side.side * side.overshoot(line, 1 - a - b) for a, b, _ in self._corners
            ]

        self._side = side.side
        self._pivot = found.pivot
        self._sharp = found.ends[side.side]
        overshoot, line = side.fit(found.pivot)
        if math.isinf(overshoot):
            raise Stuck
        use(line)
        spare = self._room(self._sharp) / 2 / max(abs(self._sharp - found.pivot), 1e-9)
        use(line := side.lifted(line, min(spare, 1 / 8)))
        serves = "above" if side.side > 0 else "below"
        return {
            "multiplier": str(mpq(found.pivot)),
            "serves": serves,
            **side.proof(found.pivot, line),
        }

    def _enclose_multipliers(self) -> tuple[Json, list[float]]:
        """The fences and the pivot, and the multipliers from one fence to the other."""
        proof = {}
        found = Multipliers(self._terms, self._strip.classes, self._middle, 1e-5)
        sides = {side: Side(self._terms, self._strip, side) for side in (-1, 1)}
        # The pivot costs cuts, so it is used only where it matters.
        without_pivot = min(self._surplus(x, x) for x in found.ends.values())
        target = self._corners[0][2]
        if found.side and without_pivot < abs(target) / 64:
            proof["pivot"] = self._set_pivot(sides[found.side], found)
        low, proof["below"] = self._fence(sides[-1], found.ends[-1])
        high, proof["above"] = self._fence(sides[1], found.ends[1])
        stops = [low, self._pivot, high] if self._side and low < self._pivot < high else [low, high]
        path = [low, *(x for ends in pairwise(stops) for x in self._path(*ends))]
        return proof | {"multipliers": [str(mpq(x)) for x in path]}, path

    def close(self) -> tuple[Json, list[Pair]]:
        """The proof, and the vertices at which it needs h. Raises Stuck on too wide a strip."""
        if self._terms.total is None:
            self._room(0.0)
            proof: Json = {}
            cells = [(0.0, 0.0)]
        else:
            proof, path = self._enclose_multipliers()
            cells = list(pairwise(path))
        proof["witnesses"] = [[str(mpq(t)) for t in self._witness(*ends)] for ends in cells]
        used = [self._pivot if self._pivots(*ends) else x for ends in cells for x in ends]
        return proof, [((a + b) / 2, mpq(x)) for a, b in self._strip.corners for x in used]
