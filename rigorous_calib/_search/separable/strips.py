"""Proposes the proof for one strip: its fences, its pivot, and cells that clear a target."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Classes
from ..._trusted.reading import Json
from ..._trusted.separable.fences import Pair, Strip
from .fences import Line, Side
from .groups import first_multiplier
from .numbers import Stuck, narrow, short
from .shadow import Shadow


class Multipliers:
    """For one pair: the range that fences leave, and the pivot for its worse end."""

    def __init__(self, shadow: Shadow, classes: Classes, corner: Pair, precision: float) -> None:
        self._shadow, self._pair = shadow, (float(corner[0]), float(corner[1]))
        self._mean = sum(self._pair) / 2
        self.ends, self.side, self.pivot = {-1: 0.0, 1: 0.0}, 0, 0.0
        if shadow.total is None:
            return
        strip = Strip(shadow.terms, classes, [corner])
        start = shadow.recent or first_multiplier(shadow, 2 if classes == "all" else classes)
        shadow.recent = self.ends[-1] = Side(shadow, strip, -1).sharpest(
            start, self._pair, precision
        )
        self.ends[1] = Side(shadow, strip, 1).sharpest(self.ends[-1], self._pair, precision)
        first, second, tie = (shadow.minimiser(q, self.ends[-1]) for q in (*self._pair, self._mean))
        if abs(first + second - 2 * tie) > 1e-9 * abs(first - second):
            self.side = 1 if first + second > 2 * tie else -1
            start, pooled = self.ends[self.side], (self._mean, self._mean)
            self.pivot = short(Side(shadow, strip, self.side).sharpest(start, pooled, precision))

    def reach(self) -> float:
        """What the rule would give at this pair, with no strip round it."""
        shadow, found = self._shadow, []
        for side, x in self.ends.items():
            if side == self.side:
                tied = shadow.value(self._mean, x, shadow.minimiser(self._mean, self.pivot))
            else:
                x = side * max(side * x, side * self.pivot) if self.side else x
                tied = shadow.least(self._mean, x)
            found.append(2 * tied - sum(shadow.least(q, x) for q in self._pair))
        return min(found)


class Cells:
    def __init__(self, shadow: Shadow, strip: Strip, targets: Sequence[float]) -> None:
        self._shadow, self._strip = shadow, strip
        self._rows = [
            (float(a), float(b), c) for (a, b), c in zip(strip.corners, targets, strict=True)
        ]
        self._middle = [sum(ps, ZERO) / len(ps) for ps in zip(*strip.corners, strict=True)]
        self._leaders = [float(q) for q in self._middle]
        self._least: dict[tuple[float, float], float] = {}
        self._side, self._pivot, self._sharp = 0, 0.0, 0.0
        self._overshoots = [0.0] * len(targets)

    def _pivots(self, low: float, high: float) -> bool:
        return self._side != 0 and min(self._side * (x - self._pivot) for x in (low, high)) >= 0

    def _witness(self, low: float, high: float) -> list[float]:
        """With the pivot, scores that have the fixed sum make the multiplier matter little."""
        x = min(max(self._sharp, low), high) if self._pivots(low, high) else (low + high) / 2
        found = (self._shadow.minimiser(q, x) for q in self._leaders)
        return [s if self._shadow.lo < (s := short(t)) < self._shadow.hi else t for t in found]

    def _surplus(self, low: float, high: float) -> float:
        """By how much the vertex rule clears the targets, for multipliers in this range."""
        shadow, (s, t), least = self._shadow, self._witness(low, high), math.inf
        (s0, s1), (t0, t1), pivots = shadow.values(s), shadow.values(t), self._pivots(low, high)
        for (first, second, target), overshoot in zip(self._rows, self._overshoots, strict=True):
            risk = s0 + first * (s1 - s0) + t0 + second * (t1 - t0) + target
            for x in (low, high):
                vertex = (first + second) / 2, self._pivot if pivots else x
                if vertex not in self._least:
                    self._least[vertex] = shadow.least(*vertex)
                tilt = x * (s + t) + (x - vertex[1]) * overshoot
                least = min(least, 2 * self._least[vertex] - risk - tilt)
        return least

    def _room(self, multiplier: float) -> float:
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
        spread = max(first for first, _, _ in self._rows) - min(first for first, _, _ in self._rows)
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
        def use(line: Line) -> None:
            self._overshoots = [
                side.side * side.overshoot(line, 1 - a - b) for a, b, _ in self._rows
            ]

        self._side, self._pivot, self._sharp = side.side, found.pivot, found.ends[side.side]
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

    def close(self) -> tuple[Json, list[Pair]]:
        """The proof, and the vertices at which it needs h. Raises Stuck on too wide a strip."""
        shadow, strip, proof, path = self._shadow, self._strip, {}, [0.0, 0.0]
        if shadow.total is None:
            self._room(0.0)
        else:
            found = Multipliers(shadow, strip.classes, (self._middle[0], self._middle[1]), 1e-5)
            sides = {side: Side(shadow, strip, side) for side in (-1, 1)}
            # The pivot costs cuts, so it is used only where it matters.
            plain = min(self._surplus(x, x) for x in found.ends.values())
            if found.side and plain < abs(self._rows[0][2]) / 64:
                proof["pivot"] = self._set_pivot(sides[found.side], found)
            low, proof["below"] = self._fence(sides[-1], found.ends[-1])
            high, proof["above"] = self._fence(sides[1], found.ends[1])
            stops = [low, *[self._pivot] * (self._side != 0 and low < self._pivot < high), high]
            path = [low, *(x for ends in pairwise(stops) for x in self._path(*ends))]
            proof["multipliers"] = [str(mpq(x)) for x in path]
        cells = list(pairwise(path))
        proof["witnesses"] = [[str(mpq(t)) for t in self._witness(*ends)] for ends in cells]
        used = [self._pivot if self._pivots(*ends) else x for ends in cells for x in ends]
        return proof, [((a + b) / 2, mpq(x)) for a, b in strip.corners for x in used]
