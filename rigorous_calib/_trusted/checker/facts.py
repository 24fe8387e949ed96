"""What the steps of a proof have established so far. Only rules add to it."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gmpy2 import mpq

from ..errors import require
from ..formulas.tree import Formula
from ..intervals.ends import INF, NEG_INF, ZERO, End
from ..intervals.interval import Interval
from ..problem.problem import Classes, Problem

# The corners (eps, value) of a piecewise-linear function, with eps strictly increasing.
Knots = tuple[tuple[mpq, mpq], ...]


def interpolate(knots: Knots, eps: mpq) -> mpq:
    """The function through the knots, constant beyond the first and the last."""
    i = bisect_right(knots, eps, key=lambda knot: knot[0])
    if i in (0, len(knots)):
        return knots[max(i - 1, 0)][1]
    (e0, v0), (e1, v1) = knots[i - 1], knots[i]
    return v0 + (v1 - v0) * (eps - e0) / (e1 - e0)


def clearances(knots: Knots, other: Knots) -> list[mpq]:
    """One function less another, at each place in the other's range where that can be extreme."""
    first, last = (bisect_right(knots, other[i][0], key=lambda knot: knot[0]) for i in (0, -1))
    at_knots = [value - interpolate(other, eps) for eps, value in knots[first:last]]
    return at_knots + [interpolate(knots, eps) - value for eps, value in other]


def lower_hull(points: list[tuple[mpq, mpq]]) -> Knots:
    """The greatest convex function below the points."""
    hull: list[tuple[mpq, mpq]] = []
    for x, y in sorted(points):
        if hull and hull[-1][0] == x:
            continue
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    return tuple(hull)


class Ceiling(NamedTuple):
    """With this many classes, delta_max(eps) <= interpolate(knots, eps) up to the last knot."""

    classes: int
    knots: Knots


@dataclass
class Knowledge:
    """Lower bounds hold for every class count of the problem. A ceiling names its own."""

    problem: Problem
    # Class counts for which each L(., y) is defined and bounded below.
    admissible: set[Classes] = field(default_factory=set)
    # delta_max(eps) >= interpolate(knots, eps), from the first knot on. The values never fall.
    floors: list[Knots] = field(default_factory=list)
    ceilings: list[Ceiling] = field(default_factory=list)
    # delta_binary(eps) >= offset + slope * eps on [0, 1].
    binary_lines: list[tuple[mpq, mpq]] = field(default_factory=list)
    # delta_binary(eps) <= value at these eps. It is convex, so chords bound it in between.
    binary_points: list[tuple[mpq, mpq]] = field(default_factory=lambda: [(ZERO, ZERO)])
    # Enclosures of other quantities, such as ("at", eps, p) for delta_max(eps, p).
    values: dict[tuple[Any, ...], Interval] = field(default_factory=dict)
    # Bounds b in eps, K and delta_binary, with delta_max >= b on the range (eps > 0).
    bounds: list[tuple[Formula, Interval]] = field(default_factory=list)
    # Named properties, such as "calibrated" and "condition7", that were proved or refuted.
    properties: dict[str, bool] = field(default_factory=dict)
    # A part of the loss that was not shown to be defined on the ray that refutes Assumption 2.
    undefined_on_ray: Formula | None = None
    # The last cover, which later steps may refine, and the place of its floor among the floors.
    cover: tuple[Any, int] | None = None
    # The rules used, in order of first use.
    rules: list[str] = field(default_factory=list)
    # Work that rules share, such as the loss written out for one class count.
    cache: dict[Any, Any] = field(default_factory=dict)

    def require_admissible(self, classes: Classes) -> None:
        shown = classes in self.admissible or "all" in self.admissible
        require(shown, f"the loss was not shown to be defined and bounded below for K = {classes}")

    def lower(self, eps: mpq) -> End:
        """A lower bound on delta_max(eps). An excess risk is never negative."""
        floors = [interpolate(k, eps) for k in self.floors if k[0][0] <= eps]
        constants = [b for b, on in self.bounds if type(b) is mpq and on.lo <= eps <= on.hi]
        return max([ZERO, *floors, *constants])

    def upper(self, eps: mpq, classes: int | None = None) -> End:
        """An upper bound on delta_max(eps) for that class count, or for the best one."""
        usable = [c.knots for c in self.ceilings if classes in (None, c.classes)]
        return min([INF, *(interpolate(k, eps) for k in usable if eps <= k[-1][0])])

    def binary(self, eps: mpq) -> Interval:
        """An enclosure of delta_binary(eps), for eps in [0, 1]."""
        chords = lower_hull(self.binary_points)
        lo = max([NEG_INF, *(offset + slope * eps for offset, slope in self.binary_lines)])
        return Interval(lo, interpolate(chords, eps) if eps <= chords[-1][0] else INF)
