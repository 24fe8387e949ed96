"""What a gain must reach at each gap: a parabola or a floor. Neither ever falls."""

from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...checker.knots import Knots, clearances, interpolate
from ...intervals.ends import ZERO


class Parabola(NamedTuple):
    """constant * min(g, end)^2."""

    constant: mpq
    end: mpq

    @property
    def start(self) -> mpq:
        return ZERO

    def is_under(self, knots: Knots) -> bool:
        """A convex function that is under the knots is under their chords."""
        is_level = knots[0][0] >= self.end
        return all(y >= self.constant * (self.end if is_level else g) ** 2 for g, y in knots)

    def is_under_parabola(self, constant: mpq, last: mpq) -> bool:
        return bool(constant >= self.constant)


class Polygon(NamedTuple):
    """The function through the knots, from the first on."""

    knots: Knots

    @property
    def start(self) -> mpq:
        return self.knots[0][0]

    def is_under(self, knots: Knots) -> bool:
        return bool(max(clearances(self.knots, knots)) <= 0)

    def is_under_parabola(self, constant: mpq, last: mpq) -> bool:
        """Whether it is under constant * g^2 up to the gap `last`, for a positive constant."""
        gaps = [*(g for g, _ in self.knots if g < last), last]
        tops = ((a, interpolate(self.knots, b)) for a, b in pairwise([self.start, *gaps]))
        return last < self.start or all(y <= constant * g**2 for g, y in tops)


Aim = Parabola | Polygon
