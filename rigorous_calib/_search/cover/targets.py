"""What the bound of a cell must reach at its vertices, so that it clears the floor throughout."""

from itertools import pairwise

import numpy as np
from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, interpolate, lower_hull
from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.intervals.ends import ZERO
from .tree import Cell


class Targets:
    """A bound is convex in the gap at best. Where the floor is not, it is raised by its bump."""

    def __init__(self, floor: Knots) -> None:
        self.floor = floor
        self.floats = np.array(floor, float).T
        slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(floor)] + [ZERO]
        self.peaks = [k[0] for k, (a, b) in zip(floor[1:], pairwise(slopes), strict=True) if b < a]
        self._values: dict[mpq, mpq] = {}
        self._bumps: dict[tuple[mpq, mpq], tuple[mpq, mpq]] = {}

    def at(self, gap: mpq) -> mpq:
        if gap not in self._values:
            self._values[gap] = interpolate(self.floor, gap)
        return self._values[gap]

    def bump(self, cell: Cell) -> tuple[mpq, HalfSpace | None]:
        """How far the floor rises above its convex hull on the cell, and a cut at that place."""
        if not self.peaks:
            return ZERO, None
        gaps = [cell.root.gap(v.p) for v in cell.vertices]
        lo, hi = min(gaps), max(gaps)
        if (lo, hi) not in self._bumps:
            inside = [knot for knot in self.floor if lo < knot[0] < hi]
            hull = lower_hull([(lo, self.at(lo)), *inside, (hi, self.at(hi))])
            heights = [(self.at(e) - interpolate(hull, e), e) for e in self.peaks if lo < e < hi]
            self._bumps[lo, hi] = max(heights, default=(ZERO, lo))
        height, gap = self._bumps[lo, hi]
        return height, HalfSpace(cell.root.normal, gap) if height else None

    def are_void(self, cell: Cell) -> bool:
        """Whether the floor is nowhere above 0 on the cell."""
        return self.floor[0][1] <= 0 and max(self.under(cell)) <= 0

    def under(self, cell: Cell) -> list[mpq]:
        """The floor at each vertex, without the bump."""
        if len(self.floor) == 1:
            return [self.floor[0][1]] * len(cell.corners)
        return [self.at(cell.root.gap(v.p)) for v in cell.vertices]
