"""What a cover is asked to prove: a floor that is fixed, or that sinks as it must."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.problem.target import Point, Target, ZeroOne
from ..fractions import rounded


class Worst(NamedTuple):
    """A distribution, a wrong prediction for it, and about how much that costs."""

    p: Point
    best: int
    predicted: int
    excess: mpq | float  # exact for a piecewise-linear loss
    target: Target = ZeroOne()

    @property
    def gap(self) -> mpq:
        return self.target.regret(self.p, self.predicted, self.best)


@dataclass
class Goal:
    floor: Knots  # to be proved under the excess risk, at every gap from the first knot on
    slack: float  # how far float estimates must clear the floor
    done: bool = False
    keeps_shape: bool = True  # the floor only sinks as a whole
    obstacles: list[Worst] = field(default_factory=list)  # what made it sink, or be done

    @property
    def concern(self) -> float:
        """A distribution whose excess risk clears the floor by more than this changes nothing."""
        return 2 * self.slack

    def observe(self, seen: Worst) -> None:
        raise NotImplementedError


@dataclass
class Descent(Goal):
    """A constant floor that stays `width` under the least excess risk seen."""

    width: mpq = mpq(0)

    @staticmethod
    def at(eps: mpq, slack: float, width: mpq | int = 0) -> "Descent":
        return Descent(((eps, mpq(10**200)),), slack, width=mpq(width))

    @property
    def concern(self) -> float:
        return max(float(self.width), super().concern)

    def observe(self, seen: Worst) -> None:
        if not self.obstacles or seen.excess < self.obstacles[-1].excess:
            self.obstacles = [seen]
            ((eps, level),) = self.floor
            self.floor = ((eps, min(level, mpq(seen.excess) - self.width)),)


class Fixed(Goal):
    """A floor that is no use if lowered: stop at a distribution that breaks it."""

    def observe(self, seen: Worst) -> None:
        needed = interpolate(self.floor, seen.gap)
        if isinstance(seen.excess, float):
            needed += mpq(2 * self.slack)
        if not self.done and seen.gap >= self.floor[0][0] and seen.excess < needed:
            self.done = True
            self.obstacles = [seen]


class Tilting(Goal):
    """A line through 0 that tilts, to stay under each distribution that it is shown."""

    @staticmethod
    def of(slope: mpq, end: mpq) -> "Tilting":
        return Tilting(((mpq(0), mpq(0)), (end, slope * end)), 0.0)

    @property
    def slope(self) -> mpq:
        end, height = self.floor[-1]
        return height / end

    def observe(self, seen: Worst) -> None:
        if seen.gap > 0 and seen.excess < self.slope * seen.gap:
            self.obstacles = [seen]
            self.floor = Tilting.of(mpq(seen.excess) / seen.gap, self.floor[-1][0]).floor
            self.done = self.slope <= 0


@dataclass
class Yielding(Goal):
    """A floor that sinks, to stay `margin` under each distribution that it is shown."""

    margin: mpq = mpq(0)

    @staticmethod
    def by(floor: Knots, margin: mpq, keeps_shape: bool) -> "Yielding":
        return Yielding(floor, float(margin) / 10, keeps_shape=keeps_shape, margin=margin)

    @property
    def concern(self) -> float:
        return float(self.margin) / 2

    def observe(self, seen: Worst) -> None:
        floor = self.floor
        gap = seen.gap
        room = mpq(seen.excess) - interpolate(floor, gap)
        if gap < floor[0][0] or room >= self.margin / 2:
            return
        if gap > 0:
            self.obstacles.append(seen)
        drop = rounded(self.margin - room, up=True)
        # The knots on both sides of the gap sink, and earlier ones as far as they must.
        last = next((i for i, (eps, _) in enumerate(floor) if eps >= gap), len(floor) - 1)
        near = range(len(floor)) if self.keeps_shape else (last - (floor[last][0] > gap), last)
        self.floor = never_falling([(e, y - drop * (i in near)) for i, (e, y) in enumerate(floor)])


def never_falling(knots: list[tuple[mpq, mpq]]) -> Knots:
    """Lowers each knot to the least one after it."""
    values = list(accumulate((y for _, y in reversed(knots)), min))[::-1]
    return tuple((eps, y) for (eps, _), y in zip(knots, values, strict=True))
