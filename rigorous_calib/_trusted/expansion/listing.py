"""The graph that a file holds, and the test that it is the loss."""

from collections.abc import Sequence

from .. import limits, reading
from ..errors import require
from ..formulas.graph import ATOMS, Atom, Node, constant, in_order, linear, make, variable
from ..pointwise.graphs import Counts, Graph, Obligation, counts_of
from ..problem.problem import Problem
from ..problem.target import other_targets
from ..reading import Json
from .algebra import Algebra
from .expansion import Expansion

GRAPH_DEPTH = 200  # of a listed node; a formula of limits.FORMULA_DEPTH stays well below it


def _sum(atom: Atom, args: Sequence[Node]) -> Node:
    """No term may cancel, or the listed graph would hold a part that the loss does not."""
    offset, *weights = atom.parameters
    node = linear(zip(weights, args, strict=True), offset)
    require(node.is_linear and list(node.args) == in_order(args), "a sum is not in lowest terms")
    return node


class Listing:
    """Each node twice: as listed, which fixes the order of its slopes, and sorted, to compare."""

    def __init__(self, entries: Json) -> None:
        listed: list[Node] = []
        self._sorted: list[Node] = []
        for name, parameters, numbers in (reading.array(x, 3) for x in reading.array(entries)):
            atom = self.atom(name, parameters)
            args = list(map(self.sorted_node, reading.array(numbers)))
            listed.append(make(atom, [listed[n] for n in numbers]))
            depth = listed[-1].depth
            require(depth <= GRAPH_DEPTH, f"a graph is over {GRAPH_DEPTH} deep")
            require(listed[-1].number < limits.EXPANDED_CLASSES, "a variable is not a score")
            self._sorted.append(
                _sum(atom, args) if listed[-1].is_linear else make(atom, in_order(args))
            )
        self.nodes = tuple(listed)

    def atom(self, name: Json, parameters: Json) -> Atom:
        return ATOMS[reading.choice(name, ATOMS)](*reading.rationals(parameters))

    def sorted_node(self, number: Json) -> Node:
        return self._sorted[reading.integer(number, 0, len(self._sorted) - 1)]

    def equal_to(self, losses: Sequence[Node], numbers: Json) -> tuple[Node, ...]:
        """The nodes with these numbers, which must be the losses but for the order of arguments."""
        found = list(map(self.sorted_node, reading.array(numbers)))
        require(found == list(losses), "the graph is not the loss")
        return tuple(self.nodes[n] for n in numbers)


def in_scores(
    problem: Problem, counts: Counts, algebra: Algebra
) -> tuple[list[Node], tuple[Obligation, ...]]:
    """Each L(., y) written out, and what must hold for them to be defined."""
    if not problem.is_zero_one:
        return other_targets("expansion").in_scores(problem, counts, algebra)
    require(problem.scores.has_interior(sum(counts)), "the sum leaves the scores no room")
    scores = [variable(k) for k in range(len(counts))]
    expansion = Expansion(algebra, {"K": constant(sum(counts))}, scores, counts)
    losses = [expansion.node(problem.loss, y) for y in range(len(counts))]
    return losses, tuple(expansion.obligations.values())


def graph_in_scores(step: Json, problem: Problem, listing: Listing, algebra: Algebra) -> Graph:
    counts = counts_of(step)
    losses, obligations = in_scores(problem, counts, algebra)
    listed = listing.equal_to(losses, step["losses"])
    return Graph(
        "scores", counts, problem.scores, listing.nodes, listed, tuple(losses), obligations
    )
