"""Lower bounds on the least risk in an action's region: the slope rule, with multipliers."""

from dataclasses import replace
from functools import cached_property

from gmpy2 import mpq

from .. import reading
from ..checker.facts import Witness
from ..errors import require
from ..formulas.atoms.max import Max
from ..formulas.graph import subtract, walk
from ..intervals.ends import INF, ZERO, End
from ..pointwise.boxes import Box, leaves
from ..pointwise.graphs import Graph
from ..pointwise.model import Model
from ..pointwise.slopes import Risk
from ..problem.target import Point
from ..reading import Json
from .problem import Decreasing, TargetProblem
from .regions import Walls, as_order, is_behind, walls_in

# Every number is a lower bound on a region that is empty, and a cover needs a finite one.
BEYOND = mpq(10**30)


class TargetModel(Model):
    def __init__(self, problem: TargetProblem, in_scores: Graph, graph: Graph) -> None:
        super().__init__(problem, in_scores, graph)
        self.losses = in_scores.losses[: self.size]
        self.dim = problem.dim
        is_ordered = isinstance(graph.region, Decreasing)
        order = tuple((k + 1, k) for k in range(self.dim - 1) if is_ordered)
        self._whole = Box.whole(graph.region, (1,) * self.dim, order)
        self._maxima = {x for x in walk(graph.losses) if isinstance(x.atom, Max)}
        self._walls: dict[int | None, Walls] = {None: ()}
        self._lagrangians: dict[Walls, Risk] = {}

    def box(self, predicted: int | None = None) -> Box:
        """All the scores. The walls of an action are not in the box, but have multipliers."""
        return self._whole

    def walls(self, action: int | None) -> Walls:
        """In the variables of the view. Softmax keeps the order of the scores."""
        if action is not None and action not in self._walls:
            if len(self.graph.losses) > self.size:
                self._walls[action] = walls_in(self.graph, action)
            else:
                in_scores = walls_in(self.in_scores, action)
                self._walls[action] = tuple(as_order(wall, self._whole) for wall in in_scores)
        return self._walls[action]

    def predicts(self, witness: Witness, action: int) -> bool:
        return all(is_behind(witness, wall) for wall in walls_in(self.in_scores, action))

    def lagrangian(self, walls: Walls) -> Risk:
        """A risk in which each wall is one more loss, whose probability is its multiplier."""
        if walls not in self._lagrangians:
            parts = (*self.graph.losses[: self.size], *walls)
            graph = replace(self.graph, losses=parts, counts=(1,) * len(parts))
            self._lagrangians[walls] = Risk(graph, self._whole)
        return self._lagrangians[walls]

    @cached_property
    def risk(self) -> Risk:
        return self.lagrangian(())

    def least(self, p: Point, proof: Json, predicted: int | None = None) -> End:
        return min(self._behind(self.walls(predicted), p, proof), BEYOND)

    def _behind(self, walls: Walls, p: Point, proof: Json) -> End:
        """A maximum equals one of its arguments, and in that case is at most that argument."""
        if type(proof) is not dict:
            bounds = (self._on_box(walls, p, *found) for found in leaves(self._whole, proof))
            return min(bounds, default=INF)
        nodes = self.graph.nodes
        top = nodes[reading.integer(reading.record(proof, "max cases")["max"], 0, len(nodes) - 1)]
        require(top in self._maxima, "that node is no maximum in the loss or the decoder")
        cases = zip(top.args, reading.array(proof["cases"], len(top.args)), strict=True)
        return min(self._behind((*walls, subtract(top, u)), p, case) for u, case in cases)

    def _on_box(self, walls: Walls, p: Point, box: Box, leaf: Json) -> End:
        leaf = dict(reading.record(leaf, "", "walls empty slopes pairs sum"))
        multipliers = reading.rationals(leaf.pop("walls", ["0"] * len(walls)), len(walls))
        require(all(x >= 0 for x in multipliers), "the multiplier of a wall is negative")
        is_empty, risk = "empty" in leaf, self.lagrangian(walls)
        require(leaf.pop("empty", True) is True, "'empty' is either true or left out")
        weights = (ZERO,) * len(p) if is_empty else p
        bound = risk.on_box((*weights, *multipliers), box, risk.numbers(leaf, box))
        require(not is_empty or bound > 0, "the region was not shown to be empty")
        return INF if is_empty else bound
