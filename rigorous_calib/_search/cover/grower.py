"""Grows a cover: takes the worst open cells, and closes or cuts each."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted import limits
from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import NEG_INF, End
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..formulas.floats import Array
from ..pointwise.oracles import oracle_for
from ..pointwise.solver import SMALL_BATCH
from .goal import Goal, Worst
from .targets import Targets
from .tree import Cell, Root, Vertex

_ROUGH = 1e-5  # of the margin of a cell, to which G_j is found at its vertices
_STALE = 30  # a vertex is solved again once a cell asks for this many times more accuracy

Recut = Callable[[Cell, HalfSpace], Iterable[HalfSpace]]  # given a part, and the cut that made it
Proved = dict[tuple[int, Point], tuple[End, Json]]  # a bound on G_j at p, with its proof


class Claim(NamedTuple):
    """A leaf, and what G_j must reach at its corners if the floor starts at `level`."""

    cell: Cell
    needed: Sequence[End | float]
    level: mpq


class Grower:
    def __init__(self, problem: Problem, roots: list[Root], goal: Goal, budget: Budget) -> None:
        self.roots = roots
        self.goal = goal
        self.budget = budget
        self.proved: Proved = {}  # by branching, here or in another task
        self.proving = budget  # for proofs at vertices; it ends sooner if workers wait for cells
        self.oracle = oracle_for(problem)
        exact = self.oracle.exact and self.oracle.model.graph.view == "scores"
        self.slack = 0.0 if exact else max(goal.slack, 1e-14 * self.oracle.solver(None).scale)
        self.open: list[tuple[float, int, Cell]] = []
        self.gave_up: str | None = None  # why a cell was left short of the floor
        self._order = count()
        self._targets = Targets(goal.floor)
        # Where estimates can be relied on, proofs wait until it is known which are needed.
        self.defers = self.oracle.convex and not self.oracle.discrete
        self.closed: list[Claim] = []
        for root in roots:
            for top in root.tops:
                self._open_top(top)

    def _open_top(self, cell: Cell) -> None:
        """A new root is cut at once where G_j changes its form. That saves rounds, and leaves."""
        is_new = all(corner.given is NEG_INF for corner in cell.corners)
        creases = self.oracle.creases if is_new and self.defers else []
        if creases:  # equal scores are the best where the creases meet
            cell.start = self.oracle.solver(None).region.centre
        for crease in creases:
            if parts := cell.split(crease):
                cell, above = parts
                self.reopen(above)
        self.reopen(cell)

    @property
    def targets(self) -> Targets:
        if self._targets.floor is not self.goal.floor:
            self._targets = Targets(self.goal.floor)
        return self._targets

    def reopen(self, cell: Cell) -> None:
        heapq.heappush(self.open, (float(cell.margin), next(self._order), cell))

    def take(self, most: int) -> list[Cell]:
        """The worst open cells that need a witness, with their vertices solved."""
        batch = []
        while self.open and most > 0:
            cell = heapq.heappop(self.open)[2]
            if self.targets.are_void(cell):
                cell.entry = {}
                cell.polytope = None
                cell.corners = ()
            else:
                batch.append(cell)
                most -= len(cell.corners)
        self.solve(batch)
        return batch

    def solve(self, cells: Sequence[Cell]) -> None:
        """G_j at the vertices of the cells, as closely as their margins suggest."""
        finest = self.slack / 5
        is_rough = self.defers and len(cells) > SMALL_BATCH
        asked: dict[Vertex, float] = {}
        for cell in sorted(cells, key=lambda cell: -abs(cell.margin)):
            accuracy = max(finest, _ROUGH * abs(float(cell.margin)) * is_rough)
            enough = accuracy * (_STALE if accuracy > finest else 1)
            asked |= {v: accuracy for v in cell.vertices if v.accuracy > enough}
        self.estimate(asked)

    def estimate(self, asked: dict[Vertex, float]) -> None:
        """G_j at some vertices, each to its own accuracy."""
        if not asked:
            return
        starts = None if self.oracle.exact else self._starts(list(asked))
        accuracies = np.array(list(asked.values()))
        predicted = np.array([v.predicted for v in asked])
        found = self.oracle.estimate_each([v.p for v in asked], predicted, accuracies, starts)
        for (vertex, accuracy), least in zip(asked.items(), found, strict=True):
            vertex.wrong = least
            vertex.accuracy = accuracy
            vertex.parents = ()
            vertex.doubt = 3 * (accuracy - self.slack / 5)

    def _starts(self, new: list[Vertex]) -> Array | None:
        """For each vertex, the best of its parents' minimisers and their mixture."""
        solved = [[u.wrong.x for u in v.parents or [v] if u.wrong is not None] for v in new]
        if not any(solved):
            return None
        known = (
            xs or [self.oracle.solver(v.predicted).region.centre]
            for v, xs in zip(new, solved, strict=True)
        )
        ends = np.array([(xs[0], xs[-1]) for xs in known])
        shares = np.array([v.share for v in new])[:, None, None]
        tries = np.concatenate([ends, ends[:, :1] + shares * (ends[:, 1:] - ends[:, :1])], 1)
        return self.best_of(tries, np.array([v.floats for v in new]))

    def best_of(self, tries: Array, p: Array) -> Array:
        """For each p, the scores of least risk in its row of tries."""
        losses = self.oracle.circuit.losses(tries.reshape(-1, tries.shape[2]))
        risks = (losses.reshape(*tries.shape[:2], -1) * p[:, None]).sum(2)
        return tries[np.arange(len(p)), risks.argmin(1)]

    def observe(self, root: Root, p: Point, excess: mpq | float) -> None:
        self.goal.observe(Worst(p, root.best, root.predicted, excess, root.target))

    def provable(self, vertex: Vertex) -> End | float:
        """The most that a proof of G_j is asked to reach there."""
        if self.oracle.discrete:
            return vertex.wrong.level
        return vertex.estimate - 0.65 * self.slack

    def _put_back(self, cell: Cell) -> bool:
        cell.entry = {}
        self.reopen(cell)
        return False

    def close(self, cell: Cell, needed: Sequence[End | float]) -> bool:
        """Close the cell with its entry, once G_j is proved to reach `needed` at its vertices."""
        if self.defers:
            self.closed.append(Claim(cell, needed, self.goal.floor[0][1]))
            cell.polytope = None
            return True
        levels = [min(x, self.provable(v)) for x, v in zip(needed, cell.vertices, strict=True)]
        for corner, level in zip(cell.corners, levels, strict=True):
            if corner.given >= level:  # by an earlier step
                continue
            vertex = corner.vertex
            least = vertex.wrong
            place = cell.root.predicted, vertex.p
            if place in self.proved and self.proved[place][0] > least.bound:
                least.bound, least.proof = self.proved[place]
            before = vertex.wrong.value
            boxes = 40 if self.oracle.convex else 5000
            self.oracle.prove(vertex.p, cell.root.predicted, least, level, self.proving, boxes)
            if not self.oracle.convex:
                self.proved[place] = least.bound, least.proof
            if least.bound < level:
                if least.value < before or self.proving.spent:  # try again with the true value
                    return self._put_back(cell)
                self.gave_up = "the least risk of a wrong prediction could not be bounded tightly"
        if not all(max(x.given, x.vertex.wrong.bound) > -np.inf for x in cell.corners):
            cell.entry = {}
        cell.polytope = None
        cell.corners = ()
        cell.start = None
        return True

    def cut(self, cell: Cell, cuts: Iterable[HalfSpace], again: Recut | None = None) -> bool:
        """Split the cell at the first cut that meets its inside, and its parts as `again` says."""
        if cell.polytope is None or cell.polytope.constraints >= limits.TREE_DEPTH - 1:
            return False
        entry = cell.entry if self.oracle.convex else {}
        for cut in cuts:
            try:
                parts = cell.split(cut)
            except Rejected:  # past the checker's limits
                continue
            for part in parts:
                part.entry = entry
                if not (again and self.cut(part, again(part, cut))):
                    self.reopen(part)
            if parts:
                return True
        return False
