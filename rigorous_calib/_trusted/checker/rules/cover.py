"""The vertex rule on a tree of cells that covers the simplex: a floor under delta_max."""

from collections.abc import Iterator
from itertools import pairwise

from gmpy2 import mpq

from ... import limits, reading
from ...errors import require
from ...formulas import tree
from ...intervals.ends import INF, ZERO, End, is_finite
from ...reading import Json
from ..knowledge import Knots, Knowledge, interpolate, lower_hull
from ..model import Model, expected, model_for
from ..polytopes import HalfSpace, Point, Polytope, root, wrong_predictions


def read_floor(value: Json) -> Knots:
    knots = tuple((e, v) for e, v in (reading.rationals(knot, 2) for knot in reading.array(value)))
    require(bool(knots) and knots[0][0] >= 0 and knots[-1][0] <= 1, "a floor leaves [0, 1]")
    rises = all(a[0] < b[0] and a[1] <= b[1] for a, b in pairwise(knots))
    require(rises, "a floor must not decrease")
    return knots


def cells(whole: Polytope, entries: Json) -> Iterator[tuple[Polytope, Json]]:
    """The leaves of a tree listed depth first, the part below a cut before the part above."""
    pending, size = [whole], len(whole.vertices[0])
    for entry in reading.array(entries):
        require(bool(pending), "a cover goes on after its last cell")
        cell = pending.pop()
        if type(entry) is dict and "cut" in entry:
            reading.record(entry, "cut at")
            cut = HalfSpace(reading.rationals(entry["cut"], size), reading.rational(entry["at"]))
            below, above = cell.split(cut)
            require(bool(below.vertices and above.vertices), "a cut misses its cell")
            pending += [above, below]
        else:
            yield cell, entry
    require(not pending, "a cell of the simplex is not covered")


def clearance(points: list[tuple[mpq, mpq]], floor: Knots) -> mpq:
    """How far the lower convex hull of the points (gap, bound) stays above the floor."""
    if len(floor) == 1:
        return min(bound for _, bound in points) - floor[0][1]
    hull = lower_hull(points)
    corners = [e for e, _ in hull] + [e for e, _ in floor if hull[0][0] < e < hull[-1][0]]
    return min(interpolate(hull, e) - interpolate(floor, e) for e in corners)


def _root_clearance(model: Model, i: int, j: int, whole: Polytope, part: Json, floor: Knots) -> End:
    reading.record(part, "cells vertices")
    wrong: dict[Point, End] = {}
    for entry in reading.array(part["vertices"]):
        coordinates, proof = reading.array(entry, 2)
        p = model.distribution(coordinates)
        wrong[p] = model.least(p, proof, j)
    shift = INF
    for cell, entry in cells(whole, part["cells"]):
        if entry == {}:  # no excess risk is negative
            bounds = [ZERO] * len(cell.vertices)
        else:
            costs = model.costs(model.witness(reading.record(entry, "scores", "direction")))
            bounds = [wrong.get(v, -INF) - expected(costs, v) for v in cell.vertices]
            require(all(map(is_finite, bounds)), "a vertex of a cell has no finite bound")
        points = [(v[i] - v[j], bound) for v, bound in zip(cell.vertices, bounds, strict=True)]
        shift = min(shift, clearance(points, floor))
    return shift


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule view floor roots")
    size = reading.integer(known.problem.classes, 2, limits.COVER_CLASSES)
    known.require_admissible(size)
    model, floor = model_for(known, [1] * size, step["view"]), read_floor(step["floor"])
    symmetric = tree.is_symmetric(known.problem.loss)
    pairs = wrong_predictions(size, symmetric)
    shift = min(
        _root_clearance(model, i, j, root(size, i, j, floor[0][0], symmetric), part, floor)
        for (i, j), part in zip(pairs, reading.array(step["roots"], len(pairs)), strict=True)
    )
    known.floors.append(tuple((e, value + shift) for e, value in floor))
