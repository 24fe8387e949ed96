"""A graph of the loss, and of a decoder that sees only q, as functions of q = softmax(s)."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import Rejected, require
from ...expansion.algebra import Algebra
from ...expansion.listing import Listing
from ...formulas import tree
from ...formulas.graph import Node, add, variable
from ...pointwise.graphs import Graph, one_each
from ...problem.problem import Problem
from ...reading import Json
from ...rewrites.replay import Replay
from ...rewrites.rules.simplex import SIMPLEX
from ..expansion import TargetExpansion
from ..problem import TargetProblem

SCOPE = Scope(any_target=True)


class _InProbabilities(TargetExpansion):
    """s_k = log q_k + logsumexp(s), and the last is one more variable."""

    def __init__(self, problem: TargetProblem, algebra: Algebra) -> None:
        q = [variable(k) for k in range(problem.dim)]
        self.shift = variable(problem.dim)
        super().__init__(problem, algebra, [add(algebra.log(x), self.shift) for x in q], q)

    def _logsumexp(self, terms: list[tuple[int, Node]]) -> Node:
        is_shift = terms == [(1, score) for score in self.scores]
        return self.shift if is_shift else super()._logsumexp(terms)


def in_probabilities(problem: Problem, algebra: Algebra) -> list[Node]:
    if not isinstance(problem, TargetProblem):
        raise Rejected("the statement has no target")
    require(problem.scores.ignores_shifts, "these scores do not fill the simplex")
    expansion = _InProbabilities(problem, algebra)
    nodes = expansion.losses()
    sees_shift = any(problem.dim in node.variables for node in nodes)
    require(not sees_shift, "the loss sees the scores other than through q")
    sees_scores = any(tree.mentions(formula, "s") for formula in problem.decoder)
    return nodes if sees_scores else nodes + expansion.decoder()


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule nodes losses rewrites")
    listing = Listing(step["nodes"])
    nodes = in_probabilities(known.problem, Replay(listing, step["rewrites"]))
    listed = listing.equal_to(nodes, step["losses"])
    counts = one_each(known.problem.classes)
    yield Graph("simplex", counts, SIMPLEX, listing.nodes, listed, tuple(nodes))
