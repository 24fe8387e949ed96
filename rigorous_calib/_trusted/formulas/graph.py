"""A formula as it is computed with: a graph in which equal subformulas are one node."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

from gmpy2 import mpq

from .. import limits
from ..errors import require
from ..intervals.ends import ONE, ZERO, bits


class Node:
    """One of these operations. Build nodes with `algebra`, and compare them with `is`.

    variable    data is its number
    linear      data is (constant, coefficients); no argument is linear
    apply       data is a Primitive
    curve       data is a function of variable 0, which is applied to the argument
    norm        data is the exponent p > 1
    step, product, max, logsumexp, sparsemax
    """

    __slots__ = ("__weakref__", "args", "data", "key", "op", "variables")

    def __init__(self, op: str, data: Any, args: tuple["Node", ...]) -> None:
        self.op, self.data, self.args = op, data, args
        # Sorting by this key gives the order that certificates rely on.
        self.key: tuple[Any, ...] = (op, getattr(data, "key", data), *[a.key for a in args])
        below = frozenset[int]().union(*[a.variables for a in args])
        self.variables: frozenset[int] = frozenset([data]) if op == "variable" else below

    @property
    def rational(self) -> mpq | None:
        """The value, if the node is a rational constant."""
        return self.data[0] if self.op == "linear" and not self.args else None

    @property
    def parts(self) -> tuple[mpq, list[tuple[mpq, "Node"]]]:
        """The node as a constant plus a weighted sum of nodes that are not linear."""
        if self.op != "linear":
            return ZERO, [(ONE, self)]
        return self.data[0], list(zip(self.data[1], self.args, strict=True))

    @property
    def is_affine(self) -> bool:
        return all(term.op == "variable" for _, term in self.parts[1])


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def make(op: str, data: Any, args: Iterable[Node] = ()) -> Node:
    args = tuple(args)
    node = _nodes.get((op, data, args))
    if node is None:
        node = _nodes[op, data, args] = Node(op, data, args)
    return node


def in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.key)


def variable(number: int) -> Node:
    return make("variable", number)


def constant(value: mpq | int) -> Node:
    return linear([], value)


def linear(terms: Iterable[tuple[mpq | int, Node]], offset: mpq | int = 0) -> Node:
    """offset + the sum of weight * node, flattened and with like terms merged."""
    total = mpq(offset)
    weights: dict[Node, mpq] = {}
    for weight, node in terms:
        inner_offset, inner = node.parts
        total += weight * inner_offset
        for coefficient, term in inner:
            weights[term] = weights.get(term, ZERO) + weight * coefficient
    args = in_order(term for term, weight in weights.items() if weight)
    coefficients = tuple([weights[term] for term in args])
    require(all(bits(c) <= limits.BITS for c in (total, *coefficients)), "a constant is too long")
    if total == 0 and coefficients == (1,):
        return args[0]
    return make("linear", (total, coefficients), args)


def walk(roots: Iterable[Node]) -> list[Node]:
    """Every node below the roots, once, depth first, with arguments before their users."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for argument in node.args:
                visit(argument)
            seen[node] = None

    for root in roots:
        visit(root)
    return list(seen)
