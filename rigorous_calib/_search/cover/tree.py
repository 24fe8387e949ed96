"""The cells of a cover while it grows, and their form in a certificate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.polytopes import HalfSpace, Polytope
from ..._trusted.intervals.ends import ZERO, End
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..formulas.floats import Array
from ..fractions import texts
from ..pointwise.oracles import Minimum


@dataclass(slots=True, eq=False)
class Vertex:
    p: Point
    floats: Array
    parents: tuple["Vertex", ...] = ()
    wrong: Minimum = None  # type: ignore[assignment]  # G_j(p), set before the vertex is used
    right: Minimum | None = None  # H(p), where it was needed


@dataclass(slots=True, eq=False)
class Cell:
    root: "Root"
    polytope: Polytope | None  # dropped once the cell is cut or closed
    vertices: list[Vertex]
    entry: Json = field(default_factory=dict)  # a cut, a witness, or {} for the bound 0
    parts: tuple["Cell", ...] = ()
    margin: End | float = ZERO  # by how much the entry's bound is thought to clear the floor
    start: Array | None = None  # near the best witness

    def split(self, cut: HalfSpace) -> tuple["Cell", ...]:
        """The two parts, or nothing if the cut misses the inside of the cell."""
        old = self.polytope
        if old is None:
            return ()
        halves = old.split(cut)
        # `faces` has a bit for each constraint that a vertex lies on, and the cut's is the highest.
        if any(all(f >> old.constraints for f in half.faces) for half in halves):
            return ()
        known = {id(v.p): v for v in self.vertices}
        for p, faces in zip(halves[0].vertices, halves[0].faces, strict=True):
            if id(p) not in known:  # a new vertex, whose parents are the ends of its edge
                edge = faces ^ (1 << old.constraints)
                ends = (
                    v for v, f in zip(self.vertices, old.faces, strict=True) if f & edge == edge
                )
                known[id(p)] = self.root.vertex(p, tuple(ends))
        parts = []
        for half in halves:
            vertices = [known[id(p)] for p in half.vertices]
            shared = Polytope(tuple([v.p for v in vertices]), half.faces, half.constraints)
            parts.append(Cell(self.root, shared, vertices, margin=self.margin, start=self.start))
        self.entry = {"cut": texts(cut.normal), "at": str(cut.level)}
        self.parts = tuple(parts)
        self.polytope = None
        self.vertices = []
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

    def __init__(
        self, problem: Problem, best: int, predicted: int, cells: Sequence[Polytope]
    ) -> None:
        self.target = problem.target
        self.normal = regrets(problem, best, predicted, int(problem.classes))
        self.best = best
        self.predicted = predicted
        self.vertices: dict[Point, Vertex] = {}
        self.tops = []
        for cell in cells:
            vertices = [self.vertex(p, ()) for p in cell.vertices]
            shared = Polytope(tuple([v.p for v in vertices]), cell.faces, cell.constraints)
            self.tops.append(Cell(self, shared, vertices))

    def gap(self, p: Point) -> mpq:
        return self.target.regret(p, self.predicted, self.best)

    def vertex(self, p: Point, parents: tuple[Vertex, ...]) -> Vertex:
        vertex = self.vertices.get(p)
        if vertex is None:
            vertex = self.vertices[p] = Vertex(p, np.array(list(map(float, p))), parents)
        return vertex

    def walk(self) -> Iterator[Cell]:
        return (cell for top in self.tops for cell in top.walk())

    def to_json(self, proved: Mapping[Point, End]) -> Json:
        """Without the vertices that an earlier step has `proved` as well."""
        vertices = [
            [texts(p), vertex.wrong.proof]
            for p, vertex in self.vertices.items()
            if vertex.wrong is not None and vertex.wrong.bound > proved.get(p, -np.inf)
        ]
        return {"cells": [cell.entry for cell in self.walk()], "vertices": vertices}
