"""Puts a floor under delta_max, and reads off the best lower curve that the facts give."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import floor, log10

from gmpy2 import mpq

from ..._trusted.checker.claims.bands import Bands, Binary
from ..._trusted.checker.claims.bound import expand
from ..._trusted.checker.claims.comparison import clearances
from ..._trusted.checker.knowledge import Knots, interpolate
from ..._trusted.intervals.ends import ZERO, is_finite
from ..budget import Budget
from .draft import Draft
from .samples import Worst


def rounded(x: mpq, up: bool = False, digits: int = 7) -> mpq:
    """x to so many significant digits, on the safe side. A short fraction is kept."""
    if x.denominator <= 10**4:
        return x
    scale = mpq(10) ** (digits - 1 - floor(log10(min(max(abs(x), 1e-25), 1e25))))
    return -(-x * scale // 1) / scale if up else (x * scale // 1) / scale


@dataclass
class Fixed:
    """The goal of a floor that is no use if lowered: stop at a distribution that breaks it."""

    floor: Knots
    slack: float
    done: bool = False
    obstacle: Worst | None = None

    def observe(self, p: tuple[mpq, ...], best: int, predicted: int, excess: mpq | float) -> None:
        seen = Worst(p, best, predicted, excess)
        needed = interpolate(self.floor, seen.gap)
        if isinstance(excess, float):
            needed += mpq(2 * self.slack)
        if not self.done and seen.gap >= self.floor[0][0] and excess < needed:
            self.done, self.obstacle = True, seen


@dataclass
class Yielding:
    """The goal of a floor that sinks, to stay `margin` under each distribution that it is shown."""

    floor: Knots
    margin: mpq
    straight: bool = False  # sink as a whole
    done: bool = False
    obstacles: list[Worst] = field(default_factory=list)

    @property
    def slack(self) -> float:
        return float(self.margin) / 10

    def observe(self, p: tuple[mpq, ...], best: int, predicted: int, excess: mpq | float) -> None:
        gap = p[best] - p[predicted]
        room = mpq(excess) - interpolate(self.floor, gap)
        if gap < self.floor[0][0] or room >= self.margin / 2:
            return
        if gap > 0:
            self.obstacles.append(Worst(p, best, predicted, excess))
        drop = rounded(self.margin - room, up=True)
        # The knots on both sides of the gap sink, and earlier ones as far as they must.
        last = next((i for i, (eps, _) in enumerate(self.floor) if eps >= gap), len(self.floor) - 1)
        near = (
            range(len(self.floor)) if self.straight else (last - (self.floor[last][0] > gap), last)
        )
        self.floor = never_falling(
            [(eps, y - drop if i in near else y) for i, (eps, y) in enumerate(self.floor)]
        )


def never_falling(knots: list[tuple[mpq, mpq]]) -> Knots:
    """Lowers each knot to the least one after it."""
    values = list(accumulate((y for _, y in reversed(knots)), min))[::-1]
    return tuple((eps, y) for (eps, _), y in zip(knots, values, strict=True))


def lower_curve(draft: Draft, places: list[mpq], budget: Budget) -> Knots:
    """A function under delta_max, from the best floor or bound between each two places."""
    known = draft.known
    starts = [k[0][0] for k in known.floors]
    places = sorted({*places, *starts})
    bounds = [(expand(bound, known.problem.classes)[0], on) for bound, on in known.bounds]
    for node, on in bounds:
        centres = [(a + b) / 2 for a, b in pairwise(places) if on.lo <= a and b <= on.hi]
        draft.values(node, centres, budget)
    binary, ends = Binary(known), []
    for a, b in pairwise(places):
        lines = [(ZERO, ZERO)]
        for knots in (k for k in known.floors if k[0][0] <= a):
            chord = ((a, interpolate(knots, a)), (b, interpolate(knots, b)))
            sag = min(clearances(knots, chord))
            lines.append((chord[0][1] + sag, chord[1][1] + sag))
        bands = Bands(binary, a, b)
        below = [bands[node] for node, on in bounds if on.lo <= a and b <= on.hi]
        lines += [(x.left.lo, x.right.lo) for x in below if is_finite(x.left.lo + x.right.lo)]
        ends.append(max(lines, key=lambda line: (line[1] > 0, sum(line))))
    curve = []
    for i, eps in enumerate(places):
        before, after = ends[max(i - 1, 0)][i > 0], ends[min(i, len(ends) - 1)][i == len(ends)]
        curve.append((eps, rounded(min(before, after))))
    return _at_least_zero(curve)


def _at_least_zero(knots: list[tuple[mpq, mpq]]) -> Knots:
    """Raising a knot to 0 would lift its chords, so each crossing of 0 becomes a knot first."""
    crossings = [
        (rounded(a + (b - a) * u / (u - v), up=u < v), ZERO)
        for (a, u), (b, v) in pairwise(knots)
        if u * v < 0
    ]
    return tuple(
        sorted((dict(knots) | {e: ZERO for e, y in knots if y < 0} | dict(crossings)).items())
    )
