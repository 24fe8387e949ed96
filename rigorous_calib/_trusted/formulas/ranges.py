"""Interval evaluation of a graph: on a region, at a point, or in the limit along a ray."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..intervals.ends import INF, ONE, ZERO, End, bits
from ..intervals.interval import Interval, point
from ..work import spend
from .atoms.step import Step
from .graph import Node

# The work for each argument. Other atoms call exp or log once at each end, and a root calls both.
_PRICES = {"linear": 4, "product": 8, "max": 4, "power": 65}


class Ranges(dict[Node, Interval]):
    """ranges[node] encloses the node wherever it is defined and the variables are in `box`."""

    longest = 0  # the bits of the longest enclosure so far

    def __init__(self, box: Sequence[Interval]) -> None:
        self.box = box

    def __missing__(self, node: Node) -> Interval:
        value = self[node] = self.enclose(node)
        self.longest = max(self.longest, bits(value.lo) + bits(value.hi))
        spend(8 + len(node.args) * _PRICES.get(node.atom.name, 40), self.longest + node.bits)
        return value

    def enclose(self, node: Node) -> Interval:
        return self.box[node.number] if node.is_variable else node.atom.enclose(node, self)


class Limits(Ranges):
    """limits[node] encloses the limit at x + r d as r -> infinity, or is refused."""

    def __init__(self, x: Sequence[mpq], d: Sequence[mpq] | None = None) -> None:
        super().__init__([point(entry) for entry in x])
        self.d = d

    def enclose(self, node: Node) -> Interval:
        if self.d is not None and node.is_affine:
            offset, terms = node.parts
            speed = sum(weight * self.d[x.number] for weight, x in terms)
            start = offset + sum(weight * self.box[x.number].lo for weight, x in terms)
            return point(INF * speed if speed else start)
        if not node.is_linear:
            node.atom.require_limit([self[argument] for argument in node.args])
        if self.d is not None and isinstance(node.atom, Step) and not node.args[0].is_affine:
            return Interval(ZERO, ONE)  # a jump need not commute with the limit
        return super().enclose(node)


def span(node: Node, lo: End, hi: End | None = None) -> Interval:
    """The range of a function of variable 0 from lo to hi, or its value at lo."""
    return Ranges([Interval(lo, lo if hi is None else hi)])[node]
