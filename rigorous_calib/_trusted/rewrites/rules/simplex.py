"""A graph of the loss as a function of q = softmax(s), which ranges over the simplex."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...formulas import tree
from ...formulas.algebra import Algebra
from ...formulas.expansion import Expansion
from ...formulas.graph import Node, constant, variable
from ...intervals.ends import ONE, ZERO
from ...pointwise.listing import Graph, Listing, one_each
from ...problem.problem import Problem
from ...problem.scores import ScoreSet
from ...reading import Json
from ..replay import Replay

# The default scope for decoders: softmax keeps the order of the scores, but no other wall.
SCOPE = Scope(every_count=True)
SIMPLEX = ScoreSet(ZERO, ONE, ONE)


def in_probabilities(problem: Problem, classes: int, algebra: Algebra) -> list[Node]:
    require(problem.scores.ignores_shifts, "bounded scores do not fill the simplex")
    require(not tree.mentions(problem.loss, "s"), "the loss sees the scores other than through q")
    q = [variable(k) for k in range(classes)]
    expansion = Expansion(algebra, {"K": constant(classes)}, q, probabilities=q)
    return [expansion.node(problem.loss, y) for y in range(classes)]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes nodes losses rewrites")
    counts, listing = one_each(step["classes"]), Listing(step["nodes"])
    losses = in_probabilities(known.problem, len(counts), Replay(listing, step["rewrites"]))
    listed = listing.equal_to(losses, step["losses"])
    yield Graph("simplex", counts, SIMPLEX, listing.nodes, listed, tuple(losses))
