"""A graph of the loss as a function of q = softmax(s), which ranges over the simplex."""

from collections.abc import Iterator
from typing import NamedTuple

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...expansion.algebra import Algebra
from ...expansion.expansion import Expansion
from ...expansion.listing import Listing
from ...formulas import tree
from ...formulas.graph import Node, add, constant, linear, scale, variable
from ...intervals.elementary import exp
from ...intervals.ends import ONE, ZERO
from ...pointwise.graphs import Graph, one_each
from ...problem.problem import Problem
from ...problem.scores import ScoreSet
from ...reading import Json
from ..replay import Replay

# The default scope for decoders: softmax keeps the order of the scores, but no other wall.
SCOPE = Scope(every_count=True)
SIMPLEX = ScoreSet(ZERO, ONE, ONE)


class Wall(NamedTuple):
    """The loss gains price * (max q - ratio * min q)_+, which keeps q to what the scores reach."""

    ratio: mpq
    price: mpq


def _penalty(wall: Wall, scores: ScoreSet, q: list[Node], algebra: Algebra) -> Node:
    """It is 0 at all the scores of the set, since q_a / q_b = exp(s_a - s_b)."""
    require(wall.ratio >= exp(scores.hi - scores.lo).hi, "the wall cuts off some of the scores")
    largest, least_negated = (algebra.maximum(scale(sign, x) for x in q) for sign in (1, -1))
    breach = linear([(1, largest), (wall.ratio, least_negated)])
    return scale(wall.price, algebra.maximum([constant(0), breach]))


def in_probabilities(
    problem: Problem, classes: int, algebra: Algebra, wall: Wall | None = None
) -> list[Node]:
    require(problem.scores.ignores_shifts or bool(wall), "bounded scores do not fill the simplex")
    require(not tree.mentions(problem.loss, "s"), "the loss sees the scores other than through q")
    q = [variable(k) for k in range(classes)]
    expansion = Expansion(algebra, {"K": constant(classes)}, q, probabilities=q)
    penalty = _penalty(wall, problem.scores, q, algebra) if wall else constant(0)
    return [add(expansion.node(problem.loss, y), penalty) for y in range(classes)]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes nodes losses rewrites", "wall")
    counts, listing = one_each(step["classes"]), Listing(step["nodes"])
    wall = Wall(*reading.rationals(step["wall"], 2)) if "wall" in step else None
    losses = in_probabilities(known.problem, len(counts), Replay(listing, step["rewrites"]), wall)
    listed = listing.equal_to(losses, step["losses"])
    yield Graph("simplex", counts, SIMPLEX, listing.nodes, listed, tuple(losses))
