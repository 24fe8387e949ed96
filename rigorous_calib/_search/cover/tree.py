"""The cells of a cover while it grows, and their form in a certificate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.clearance import Leaf
from ..._trusted.cover.polytopes import HalfSpace, Polytope, picked
from ..._trusted.intervals.ends import NEG_INF, ZERO, End
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..formulas.floats import Array
from ..fractions import texts
from ..pointwise.oracles import Minimum


@dataclass(slots=True, eq=False)
class Vertex:
    p: Point
    floats: tuple[float, ...]
    predicted: int
    parents: tuple["Vertex", ...] = ()
    share: float = 0  # of the way from the first parent to the second
    wrong: Minimum = None  # type: ignore[assignment]  # G_j(p), set before the vertex is used
    accuracy: float = inf  # that was asked of it
    doubt: float = 0  # what a rough accuracy may hide
    right: Minimum | None = None  # H(p), where it was needed
    is_listed: bool = False  # its proof goes into the certificate

    @property
    def estimate(self) -> float:
        return float(self.wrong.value) - self.doubt


@dataclass(slots=True, eq=False)
class Corner:
    """A vertex as one cut makes it. Another cut may reach the same point along another edge."""

    vertex: Vertex
    ends: tuple["Corner", ...] = ()  # of its edge
    share: float = 0  # of the way from the first end to the second
    given: End = NEG_INF  # the bound on G_j that earlier steps have left here


@dataclass(slots=True, eq=False)
class Cell:
    root: "Root"
    polytope: Polytope | None  # dropped once the cell is cut or closed
    corners: Sequence[Corner]
    entry: Json = field(default_factory=dict)  # a cut, a witness, or {} for the bound 0
    parts: tuple["Cell", ...] = ()
    margin: End | float = ZERO  # by how much the entry's bound is thought to clear the floor
    start: Array | None = None  # near the best witness
    losses: Array | None = None  # of the entry's witness

    @property
    def vertices(self) -> list[Vertex]:
        return [corner.vertex for corner in self.corners]

    def split(self, cut: HalfSpace) -> tuple["Cell", ...]:
        """The two parts, or nothing if the cut misses the inside of the cell."""
        if self.polytope is None:
            return ()
        halves, sides, crossings = self.polytope.divide(cut)
        # `faces` has a bit for each constraint that a vertex lies on, and the cut's is the highest.
        if any(not x.faces or x.faces[0] >> self.polytope.constraints for x in halves):
            return ()
        corners = list(self.corners)
        for p, i, j, share in crossings:
            corners.append(self.root.corner(p, (corners[i], corners[j]), float(share)))
        self.parts = tuple(
            replace(self, polytope=half, corners=picked(corners, side))
            for half, side in zip(halves, sides, strict=True)
        )
        self.entry = {"cut": texts(cut.normal), "at": str(cut.level)}
        self.polytope = None
        self.corners = ()
        return self.parts

    def walk(self) -> Iterator["Cell"]:
        pending = [self]
        while pending:
            cell = pending.pop()
            yield cell
            pending += reversed(cell.parts)


def regrets(problem: Problem, best: int, predicted: int, size: int) -> list[mpq]:
    """The gap where each outcome is certain."""
    span = range(size)
    return [problem.target.regret([mpq(k == y) for k in span], predicted, best) for y in span]


class Root:
    """Cells for one best class and one predicted class, each with the tree that grows on it."""

    def __init__(self, problem: Problem, tops: Sequence[Leaf]) -> None:
        self.target = problem.target
        self.best = tops[0].best
        self.predicted = tops[0].predicted
        self.normal = regrets(problem, self.best, self.predicted, int(problem.classes))
        self.floats = np.array(self.normal, float)
        self.vertices: list[Vertex] = []
        self._known: dict[tuple[float, ...], Vertex] = {}  # rationals are slow to hash
        self.corners: list[Corner] = []  # each comes after its ends
        self.tops = []
        for top in tops:
            corners = [self.corner(p) for p in top.cell.vertices]
            for corner, bound in zip(corners, top.wrong, strict=False):
                corner.given = bound
            self.tops.append(Cell(self, top.cell, corners))

    def gap(self, p: Point) -> mpq:
        return self.target.regret(p, self.predicted, self.best)

    def corner(self, p: Point, ends: tuple[Corner, ...] = (), share: float = 0) -> Corner:
        floats = tuple(map(float, p))
        vertex = self._known.get(floats)
        if vertex is None or vertex.p != p:
            parents = tuple([end.vertex for end in ends])
            vertex = self._known[floats] = Vertex(p, floats, self.predicted, parents, share)
            self.vertices.append(vertex)
        self.corners.append(Corner(vertex, ends, share))
        return self.corners[-1]

    def walk(self) -> Iterator[Cell]:
        return (cell for top in self.tops for cell in top.walk())

    def to_json(self) -> Json:
        vertices = [[texts(v.p), v.wrong.proof] for v in self.vertices if v.is_listed]
        return {"cells": [cell.entry for cell in self.walk()], "vertices": vertices}
