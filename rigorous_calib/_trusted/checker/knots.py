"""Piecewise-linear functions of eps."""

from bisect import bisect_right

from gmpy2 import mpq

from ..intervals.ends import bits
from ..work import spend

# The corners (eps, value) of a piecewise-linear function, with eps strictly increasing.
Knots = tuple[tuple[mpq, mpq], ...]


def interpolate(knots: Knots, eps: mpq) -> mpq:
    """The function through the knots, constant beyond the first and the last."""
    i = bisect_right(knots, eps, key=lambda knot: knot[0])
    if i in (0, len(knots)):
        return knots[max(i - 1, 0)][1]
    (e0, v0), (e1, v1) = knots[i - 1], knots[i]
    spend(6, 3 * bits(rise := (v1 - v0) / (e1 - e0)))
    return v0 + rise * (eps - e0)


def clearances(knots: Knots, other: Knots) -> list[mpq]:
    """One function less another, at each place in the other's range where that can be extreme."""
    first, last = (bisect_right(knots, other[i][0], key=lambda knot: knot[0]) for i in (0, -1))
    spend(4 + 2 * (last - first + len(other)))
    at_knots = [value - interpolate(other, eps) for eps, value in knots[first:last]]
    return at_knots + [interpolate(knots, eps) - value for eps, value in other]


def lower_hull(points: list[tuple[mpq, mpq]]) -> Knots:
    """The greatest convex function below the points."""
    hull: list[tuple[mpq, mpq]] = []
    for x, y in sorted(points):
        spend(6, 3 * bits(y))
        if hull and hull[-1][0] == x:
            continue
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    return tuple(hull)
