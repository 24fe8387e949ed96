"""The vertex rule on a tree of cells. Each leaf keeps its bound, so that it can be refined."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits, reading
from ..checker.facts import Knots, clearances, lower_hull
from ..errors import require
from ..intervals.ends import NEG_INF, ZERO, End, is_finite
from ..pointwise.model import Model, expected
from ..reading import Json
from .polytopes import HalfSpace, Point, Polytope


class Leaf(NamedTuple):
    """On the cell, predicting that class costs at least floor(gap) + clearance."""

    cell: Polytope
    best: int
    predicted: int
    clearance: End = NEG_INF


class Cover:
    """The cells of `leaves` always fill the roots. Leaves are numbered as they are listed."""

    def __init__(self, model: Model, floor: Knots) -> None:
        self.model, self.floor = model, floor
        self.leaves: dict[int, Leaf] = {}
        self.count = 0
        # Lower bounds on G_j(p), for each j.
        self.wrong: list[dict[Point, End]] = [{} for _ in range(model.size)]
        self._lowest: list[tuple[End, int]] = []
        self._allowance = limits.DERIVED_VERTICES

    def _cells(self, tops: Sequence[Leaf], entries: Json, most: int) -> list[tuple[Leaf, Json]]:
        """The leaves of trees listed depth first, the part below a cut before the part above."""
        pending, found = list(reversed(tops)), []
        for entry in entries:
            require(bool(pending), "a cover goes on after its last cell")
            leaf = pending.pop()
            if type(entry) is dict and "cut" in entry:
                reading.record(entry, "cut at")
                normal = reading.rationals(entry["cut"], self.model.size)
                below, above = leaf.cell.split(HalfSpace(normal, reading.rational(entry["at"])))
                require(bool(below.vertices and above.vertices), "a cut misses its cell")
                most -= len(below.vertices) + len(above.vertices)
                require(most >= 0, "the cuts derive too many vertices")
                pending += [leaf._replace(cell=above), leaf._replace(cell=below)]
            else:
                found.append((leaf, entry))
        require(not pending, "a cell of the simplex is not covered")
        return found

    def _clearance(self, leaf: Leaf, entry: Json, new: dict[Point, End]) -> mpq:
        vertices, i, j = leaf.cell.vertices, leaf.best, leaf.predicted
        bounds = [ZERO] * len(vertices)  # no excess risk is negative
        if entry != {}:
            witness = self.model.witness(reading.record(entry, "scores", "direction"))
            costs, old = self.model.costs(witness), self.wrong[j]
            wrong = (new[v] if v in new else old.get(v, NEG_INF) for v in vertices)
            bounds = [g - expected(costs, v) for g, v in zip(wrong, vertices, strict=True)]
            require(all(map(is_finite, bounds)), "a vertex of a cell has no finite bound")
        if len(self.floor) == 1:
            return min(bounds) - self.floor[0][1]
        points = [(v[i] - v[j], bound) for v, bound in zip(vertices, bounds, strict=True)]
        return -max(clearances(self.floor, lower_hull(points)))

    def divide(self, tops: Sequence[Leaf], part: dict[str, Json]) -> None:
        """Add the leaves of one tree over each top. Nothing changes unless all of it passes."""
        cells, vertices = reading.array(part["cells"]), reading.array(part["vertices"])
        j, new = tops[0].predicted, dict[Point, End]()
        require(all(top.predicted == j for top in tops), "the leaves predict different classes")
        for entry in vertices:
            coordinates, proof = reading.array(entry, 2)
            p = self.model.distribution(coordinates)
            before: End = self.wrong[j].get(p, NEG_INF)
            new[p] = max(before, self.model.least(p, proof, j))
        most = self._allowance + limits.DERIVED_FOR_EACH_ENTRY * (len(cells) + len(vertices))
        found = [
            leaf._replace(clearance=max(leaf.clearance, self._clearance(leaf, entry, new)))
            for leaf, entry in self._cells(tops, cells, most)
        ]
        self._allowance = most - sum(len(leaf.cell.vertices) for leaf in found)
        self.wrong[j] |= new
        for leaf in found:
            self.leaves[self.count] = leaf
            heappush(self._lowest, (leaf.clearance, self.count))
            self.count += 1

    def proved_floor(self) -> Knots:
        while self._lowest[0][1] not in self.leaves:
            heappop(self._lowest)
        return tuple((eps, value + self._lowest[0][0]) for eps, value in self.floor)
