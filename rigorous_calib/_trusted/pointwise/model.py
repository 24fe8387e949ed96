"""A loss written out for one class count: the value of given scores, and bounds over all scores."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits, reading
from ..calculus.univariate import T, replace
from ..checker.facts import Knowledge
from ..errors import Rejected, require
from ..formulas import tree
from ..formulas.expansion import Expansion
from ..formulas.graph import Node, constant, linear, make, variable, walk
from ..formulas.ranges import Limits
from ..intervals.ends import INF, ONE, ZERO, End, is_finite
from ..problem.problem import Problem
from ..problem.scores import ScoreSet
from ..reading import Json
from .boxes import Box
from .slopes import Risk

# How the slope rule sees the loss: in s or in q = softmax(s), and by primitives or whole curves.
VIEWS = ("scores", "scores, curves", "simplex", "simplex, curves")


class Witness(NamedTuple):
    """Scores in the set, or the far end of a ray in it."""

    scores: tuple[mpq, ...]
    direction: tuple[mpq, ...] | None = None

    def predicts(self, j: int) -> bool:
        return all(x[j] == max(x) for x in self if x is not None)


class Model:
    """counts[g] classes share score g. Unless all counts are 1, bounds are for such scores only."""

    def __init__(self, problem: Problem, counts: Sequence[int], view: str = "scores") -> None:
        self.problem, self.counts, self.view = problem, tuple(counts), view
        self.classes, self.size = sum(counts), len(counts)
        require(problem.scores.has_interior(self.classes), "the sum leaves the scores no room")
        self.variables = [variable(k) for k in range(self.size)]
        self.expansion = Expansion({"K": constant(self.classes)}, self.variables, counts)
        self.losses = [self.expansion.node(problem.loss, y) for y in range(self.size)]
        self.region = ScoreSet(ZERO, ONE, ONE) if "simplex" in view else problem.scores
        self._boxes: dict[int | None, Box] = {}

    def box(self, predicted: int | None = None) -> Box:
        if predicted not in self._boxes:
            self._boxes[predicted] = Box.whole(self.region, self.counts, predicted)
        return self._boxes[predicted]

    @cached_property
    def risk(self) -> Risk:
        losses, loss = self.losses, self.problem.loss
        if "simplex" in self.view:
            require(self.problem.scores.ignores_shifts, "bounded scores do not fill the simplex")
            require(not tree.mentions(loss, "s"), "the loss sees the scores other than through q")
            q = self.variables
            expansion = Expansion({"K": constant(self.classes)}, q, self.counts, q)
            losses = [expansion.node(loss, y) for y in range(self.size)]
        return Risk(list(map(_in_curves, losses)) if "curves" in self.view else losses, self.box())

    def least(self, p: Sequence[mpq], proof: Json, predicted: int | None = None) -> End:
        """A lower bound on H(p), or on G_j(p) if j is predicted."""
        bound = self.risk.least(p, self.box(predicted), proof)
        require(bound is not INF, "no box is left")
        return bound

    def distribution(self, value: Json) -> tuple[mpq, ...]:
        p = reading.rationals(value, self.size)
        total = sum(n * x for n, x in zip(self.counts, p, strict=True))
        require(min(p) >= 0 and total == 1, "the probabilities are not a distribution")
        return p

    def witness(self, value: dict[str, Json]) -> Witness:
        scores = reading.rationals(value["scores"], self.size)
        require(
            self.problem.scores.contains(scores, self.counts), "a witness is not in the score set"
        )
        if "direction" not in value:
            return Witness(scores)
        direction = reading.rationals(value["direction"], self.size)
        require(self.problem.scores.recedes(direction, self.counts), "a ray leaves the score set")
        return Witness(scores, direction)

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
    return sum([cost * x for cost, x in zip(costs, p, strict=True)], ZERO)


def model_for(known: Knowledge, counts: Sequence[int], view: Json) -> Model:
    key = ("model", tuple(counts), reading.choice(view, VIEWS))
    if key not in known.cache:
        known.cache[key] = Model(known.problem, counts, view)
    return known.cache[key]  # type: ignore[no-any-return]


def one_each(classes: Json) -> list[int]:
    return [1] * reading.integer(classes, 2, limits.EXPANDED_CLASSES)


def _direction(term: Node) -> Node | None:
    """The linear form, with leading coefficient 1, through which alone the term sees the scores."""
    forms = set()
    for user in walk([term]):
        for argument in user.args if user.op != "linear" else ():
            parts = [(weight, x) for weight, x in argument.parts[1] if x.op == "variable"]
            if parts:
                forms.add(linear((weight / parts[0][0], x) for weight, x in parts))
    return forms.pop() if len(forms) == 1 else None


def _in_curves(loss: Node) -> Node:
    """The same loss, with the terms that share a direction gathered into one curve."""
    offset, terms = loss.parts
    groups: dict[Node | None, list[tuple[mpq, Node]]] = {}
    for weight, term in terms:
        groups.setdefault(_direction(term), []).append((weight, term))
    kept = groups.pop(None, [])
    for form, group in groups.items():
        if form is not None:
            # Where the form's first variable is t and the others are 0, the form is t.
            (_, first), *rest = form.parts[1]
            along = replace(linear(group), {x: constant(0) for _, x in rest} | {first: T})
            kept.append((ONE, make("curve", along, [form])))
    return linear(kept, offset)
