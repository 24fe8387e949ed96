"""The vertex rule: how far the excess risk stays over a floor, on one cell."""

from typing import NamedTuple, Protocol

from gmpy2 import mpq

from .. import reading
from ..checker.knots import Knots, clearances, lower_hull
from ..intervals.ends import NEG_INF, ZERO, End, finite, is_finite
from ..pointwise.model import Model, expected
from ..problem.target import Point
from ..reading import Json
from .polytopes import HalfSpace, Polytope, picked

_GRID = 2**200


class Bounds(Protocol):
    """Lower bounds on one G_j, at some points."""

    def get(self, p: Point, default: End, /) -> End: ...


def chord(a: End, b: End, share: mpq) -> End:
    """The point that share of the way from a to b. Chords of chords are rounded down if long."""
    x = a * (1 - share) + b * share
    return mpq(x * _GRID // 1, _GRID) if is_finite(x) and x.denominator > _GRID else x


class Leaf(NamedTuple):
    """On the cell, predicting that class costs at least floor(gap) + clearance."""

    cell: Polytope
    best: int
    predicted: int
    clearance: End = NEG_INF
    wrong: tuple[End, ...] = ()  # a lower bound on G_j at each vertex, once the leaf is `told`

    def told(self, g: Bounds) -> "Leaf":
        """With the better of its own bounds on G_j and those of g."""
        vertices = self.cell.vertices
        pairs = zip(vertices, self.wrong or [NEG_INF] * len(vertices), strict=True)
        return self._replace(wrong=tuple([max(own, g.get(v, own)) for v, own in pairs]))

    def split(self, cut: HalfSpace, g: Bounds) -> list["Leaf"]:
        """The parts below and above the cut. G_j is concave, so on an edge it is over its chord."""
        parts, sides, crossings = self.cell.divide(cut)
        wrong = list(self.wrong)
        for p, i, j, share in crossings:
            between = chord(wrong[i], wrong[j], share)
            wrong.append(max(between, g.get(p, between)))
        pairs = zip(parts, sides, strict=True)
        return [self._replace(cell=part, wrong=picked(wrong, side)) for part, side in pairs]


def clearance_of(model: Model, floor: Knots, leaf: Leaf, entry: Json) -> mpq:
    """The vertex rule: G_j less the witness's risk is concave, so it is least at a vertex."""
    vertices = leaf.cell.vertices
    bounds = [ZERO] * len(vertices)  # no excess risk is negative
    if entry != {}:
        costs = model.costs(model.witness(reading.record(entry, "scores", "direction")))
        reason = "a vertex of a cell has no finite bound"
        pairs = zip(vertices, leaf.wrong, strict=True)
        bounds = [finite(g - expected(costs, v), reason) for v, g in pairs]
    if len(floor) == 1:
        return min(bounds) - floor[0][1]
    gaps = [model.problem.target.regret(v, leaf.predicted, leaf.best) for v in vertices]
    return -max(clearances(floor, lower_hull(list(zip(gaps, bounds, strict=True)))))
