"""The scores that choose an action: those at which each of its walls is at most 0."""

from gmpy2 import mpq

from ..checker.facts import Witness
from ..formulas.atoms.max import Max
from ..formulas.graph import Node, subtract, variable
from ..formulas.ranges import Limits
from ..intervals.ends import ZERO
from ..pointwise.boxes import Box
from ..pointwise.graphs import Graph
from ..work import spend

Walls = tuple[Node, ...]
Germ = tuple[mpq, mpq]  # (speed, start): for all large r the value is start + r * speed


def walls_in(graph: Graph, action: int) -> Walls:
    """Each action's formula less this one's. A graph that holds no decoder has argmax."""
    size = len(graph.counts)
    formulas = graph.losses[size:] or [variable(k) for k in range(size)]
    return tuple(subtract(formula, formulas[action]) for formula in formulas)


def as_order(wall: Node, box: Box) -> Node:
    """x_a - x_b if the wall implies s_a <= s_b, and otherwise 0."""
    offset, _, a, b = box.as_difference(wall) or (ZERO, ZERO, 0, 0)
    is_order = offset >= 0 and len(box.counts) not in (a, b)
    return subtract(variable(a), variable(b if is_order else a))


def _germ(node: Node, ray: Witness, found: dict[Node, Germ | None]) -> Germ | None:
    """None unless the node is piecewise linear. Germs are ordered as tuples are."""
    if node.is_variable:
        return ray.direction[node.number] if ray.direction else ZERO, ray.scores[node.number]
    if node not in found:
        spend(4 + 2 * len(node.args), node.bits)
        args = [germ for x in node.args if (germ := _germ(x, ray, found))]
        found[node] = None
        if len(args) == len(node.args) and isinstance(node.atom, Max):
            found[node] = max(args)
        elif len(args) == len(node.args) and node.is_linear:
            start, *weights = node.atom.parameters
            terms = list(zip(weights, args, strict=True))
            speed = sum((weight * x[0] for weight, x in terms), ZERO)
            found[node] = speed, sum((weight * x[1] for weight, x in terms), start)
    return found[node]


def is_behind(witness: Witness, wall: Node) -> bool:
    """Whether the wall is at most 0 at the scores, or all along the far end of the ray."""
    if germ := _germ(wall, witness, {}):
        return germ <= (ZERO, ZERO)
    most = Limits(*witness)[wall].hi
    return most < 0 or (most == 0 and witness.direction is None)
