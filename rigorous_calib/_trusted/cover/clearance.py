"""The vertex rule: how far the excess risk stays over a floor, on one cell."""

from collections.abc import Mapping
from typing import NamedTuple

from gmpy2 import mpq

from .. import reading
from ..checker.knots import Knots, clearances, lower_hull
from ..intervals.ends import NEG_INF, ZERO, End, finite
from ..pointwise.model import Model, expected
from ..problem.target import Point
from ..reading import Json
from .polytopes import Polytope


class Leaf(NamedTuple):
    """On the cell, predicting that class costs at least floor(gap) + clearance."""

    cell: Polytope
    best: int
    predicted: int
    clearance: End = NEG_INF


def clearance_of(
    model: Model, floor: Knots, leaf: Leaf, entry: Json, g: Mapping[Point, End]
) -> mpq:
    """The vertex rule: G_j less the witness's risk is concave, so it is least at a vertex."""
    vertices = leaf.cell.vertices
    bounds = [ZERO] * len(vertices)  # no excess risk is negative
    if entry != {}:
        costs = model.costs(model.witness(reading.record(entry, "scores", "direction")))
        reason = "a vertex of a cell has no finite bound"
        bounds = [finite(g.get(v, NEG_INF) - expected(costs, v), reason) for v in vertices]
    if len(floor) == 1:
        return min(bounds) - floor[0][1]
    gaps = [model.problem.target.regret(v, leaf.predicted, leaf.best) for v in vertices]
    return -max(clearances(floor, lower_hull(list(zip(gaps, bounds, strict=True)))))
