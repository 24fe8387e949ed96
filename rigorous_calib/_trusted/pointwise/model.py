"""A loss at one class count: the cost of given scores, and lower bounds over all scores."""

from collections.abc import Sequence
from functools import cached_property

from gmpy2 import mpq

from .. import reading
from ..checker.facts import Facts, Poolable, Witness
from ..errors import Rejected, require
from ..formulas.ranges import Limits
from ..intervals.arithmetic import current
from ..intervals.ends import INF, ZERO, End, bits, is_finite
from ..problem.problem import Problem
from ..problem.target import Argmax, Point, other_targets
from ..reading import Json
from ..work import cached, spend
from .boxes import Box
from .graphs import Counts, Graph
from .slopes import Risk


class Model:
    """Costs come from the graph in the scores, and lower bounds from the graph of a view."""

    def __init__(self, problem: Problem, in_scores: Graph, graph: Graph) -> None:
        self.problem = problem
        self.in_scores = in_scores
        self.graph = graph
        self.losses = in_scores.losses
        self.counts = graph.counts
        self.classes = sum(graph.counts)
        self.size = len(graph.counts)
        self.dim = self.size  # the number of scores
        self._boxes: dict[int | None, Box] = {}

    def box(self, predicted: int | None = None) -> Box:
        """All the scores, or those that may choose an action."""
        if predicted not in self._boxes:
            walls = () if predicted is None else Argmax().walls(self.size, predicted)
            self._boxes[predicted] = Box.whole(self.graph.region, self.counts, walls)
        return self._boxes[predicted]

    @cached_property
    def risk(self) -> Risk:
        return Risk(self.graph, self.box())

    def least(self, p: Point, proof: Json, predicted: int | None = None) -> End:
        """A lower bound on H(p), or on G_j(p) if j is predicted."""
        bound = self.risk.least(p, self.box(predicted), proof)
        require(bound is not INF, "no box is left")
        return bound

    def distribution(self, value: Json) -> Point:
        p = reading.rationals(value, self.size)
        total = sum(n * x for n, x in zip(self.counts, p, strict=True))
        require(min(p) >= 0 and total == 1, "the probabilities are not a distribution")
        return p

    def witness(self, value: dict[str, Json]) -> Witness:
        allowed, scores = self.problem.scores, reading.rationals(value["scores"], self.dim)
        require(allowed.contains(scores, self.box().counts), "a witness is not in the score set")
        if "direction" not in value:
            return Witness(scores)
        direction = reading.rationals(value["direction"], self.dim)
        require(allowed.recedes(direction, self.box().counts), "a ray leaves the score set")
        return Witness(scores, direction)

    def predicts(self, witness: Witness, action: int) -> bool:
        walls = Argmax().walls(self.size, action)
        return all(x[a] <= x[b] for x in witness if x is not None for a, b in walls)

    def costs(self, witness: Witness) -> list[End]:
        """Upper bounds on count_y L(witness, y). What has no finite value counts as infinite."""
        at, costs = Limits(*witness), []
        for count, loss in zip(self.counts, self.losses, strict=True):
            try:
                cost = at[loss].hi
            except Rejected:
                cost = INF
            costs.append(cost * count if is_finite(cost) else INF)
        return costs


def expected(costs: Sequence[End], p: Sequence[mpq]) -> End:
    """A class of probability 0 adds nothing, whatever its cost."""
    total = sum([cost * x for cost, x in zip(costs, p, strict=True) if x], ZERO)
    spend(3 + len(p), 2 * bits(total))
    return total


def graph_for(known: Facts, counts: Counts, view: Json) -> Graph:
    """The last graph of that view."""
    graphs = [x for x in known.every(Graph) if x.counts == counts and x.view == view]
    require(bool(graphs), f"no step gives the graph {ascii(view)[:40]} for K = {sum(counts)}")
    return graphs[-1]


def new_model(problem: Problem, in_scores: Graph, graph: Graph) -> Model:
    kind = Model if problem.is_zero_one else other_targets("model").TargetModel
    return kind(problem, in_scores, graph)


@cached
def _model(problem: Problem, in_scores: Graph, graph: Graph, _: str) -> Model:
    """Cached for each arithmetic, with the enclosures that its boxes gather."""
    return new_model(problem, in_scores, graph)


def model_for(known: Facts, counts: Counts, view: Json) -> Model:
    """A model whose bounds hold over all scores, though a group of classes shares one."""
    if max(counts) > 1:
        require(Poolable(sum(counts)) in known.every(Poolable), "counts need a convex loss")
    graphs = graph_for(known, counts, "scores"), graph_for(known, counts, view)
    return _model(known.problem, *graphs, current())
