"""The slope rule: a lower bound on a risk over a box of scores, from exact slopes."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..formulas.graph import Node, walk
from ..intervals.ends import INF, ZERO, End, bits
from ..problem.target import Point
from ..reading import Json
from ..work import spend
from .boxes import Box, leaves
from .graphs import Graph

# (node, weight, slopes) is weight * node - slopes . arguments.
Term = tuple[Node, mpq, Sequence[mpq]]


class Split(NamedTuple):
    """The risk is exactly constant + the terms + the sum of weight * (x_a - x_b)."""

    constant: mpq
    terms: list[Term]
    differences: list[tuple[mpq, int, int]]


class Risk:
    """The sum over y of p_y losses[y], for any p."""

    def __init__(self, graph: Graph, whole: Box) -> None:
        self.losses = graph.losses
        self.counts = graph.counts
        # Users come before their arguments, so a node's weight is final when it is reached.
        self.nodes = [x for x in reversed(walk(self.losses)) if not (x.is_linear or x.is_variable)]
        self._atoms = {x: x.atom.within(x, whole) for x in self.nodes}
        counts = [x.atom.slope_count(x) if x.variables else 0 for x in self.nodes]
        ends = list(accumulate(counts, initial=0))
        self._spans = list(map(slice, ends, ends[1:]))
        self.size = ends[-1]
        # Weights are kept in a list: the nodes', the scores', and last that of the constant 1.
        self._place = {x: i for i, x in enumerate(self.nodes)}
        self._outputs = list(map(self._parts, self.losses))
        self._inputs = [list(map(self._parts, x.args)) for x in self.nodes]
        self._cost = 10 + sum(3 + sum(map(len, x)) for x in [self._outputs, *self._inputs])
        places = ((n, self._place.get(x)) for n, x in enumerate(graph.nodes))
        # Where the slopes of each numbered node lie among the numbers of a leaf.
        self.spans = {str(n): self._spans[i] for n, i in places if i is not None}

    def _parts(self, node: Node) -> list[tuple[int, mpq]]:
        offset, terms = node.parts
        first_score = len(self.nodes)
        found = [(first_score + x.number if x.is_variable else self._place[x], w) for w, x in terms]
        return found + [(-1, offset)] * (offset != 0)

    def numbers(self, leaf: Json, box: Box) -> list[mpq]:
        """All slopes, a multiplier for each pair, and one for a fixed sum. The missing are 0."""
        reading.record(leaf, "", "slopes pairs" if box.total is None else "slopes pairs sum")
        numbers = [ZERO] * (self.size + len(box.pairs))
        require(type(leaf.get("slopes", {})) is dict, "the slopes are not an object")
        for name, slopes in leaf.get("slopes", {}).items():
            span = self.spans[reading.choice(name, self.spans)]
            numbers[span] = reading.rationals(slopes, span.stop - span.start)
        if "pairs" in leaf:
            numbers[self.size :] = reading.rationals(leaf["pairs"], len(box.pairs))
        return numbers + [reading.rational(leaf.get("sum", "0"))] * (box.total is not None)

    def split(self, p: Point, box: Box, numbers: Sequence[mpq]) -> Split:
        spend(self._cost)
        n = len(box.counts)
        weights = [ZERO] * (len(self.nodes) + n + 1)
        for probability, count, parts in zip(p, self.counts, self._outputs, strict=True):
            mass = probability * count
            for k, coefficient in parts:
                weights[k] += mass * coefficient
        terms = []
        for i, node in enumerate(self.nodes):
            slopes = numbers[self._spans[i]]
            if weights[i] or any(slopes):
                terms.append((node, weights[i], slopes))
                for slope, parts in zip(slopes, self._inputs[i], strict=False):
                    for k, coefficient in parts:
                        weights[k] += slope * coefficient
        *left, constant = weights[len(self.nodes) :]
        differences = []
        for multiplier, (a, b) in zip(numbers[self.size :], box.pairs, strict=False):
            differences.append((multiplier, a, b))
            left[a] -= multiplier
            left[b] += multiplier
        if box.total is not None:
            constant += numbers[-1] * box.total
            left = [x - numbers[-1] * count for x, count in zip(left, box.counts, strict=True)]
        return Split(constant, terms, differences + [(x, k, n) for k, x in enumerate(left)])

    def paid(self, term: Term, box: Box) -> End:
        """A lower bound on the term."""
        node, weight, slopes = term
        if len(slopes) <= len(node.args):  # hints may help even where the slope is 0
            if not any(slopes):
                return box[node].least(weight)
            if not weight:
                return sum(box[u].least(-a) for a, u in zip(slopes, node.args, strict=True))
        return self._atoms[node].conjugate(node, weight, slopes, box)

    def on_box(self, p: Point, box: Box, numbers: Sequence[mpq]) -> End:
        """With no numbers at all, this is plain interval evaluation."""
        total: End
        total, terms, differences = self.split(p, box, numbers or self.numbers({}, box))
        for weight, a, b in differences:
            if weight:
                total += box.difference(a, b).least(weight)
        for i, term in enumerate(terms):
            if i % 8 == 0:
                spend(200, 4 * (bits(total) + bits(term[1]) + box.longest))
            total += self.paid(term, box)
        return total

    def least(self, p: Point, root: Box, proof: Json) -> End:
        """A lower bound on the risk over the root."""
        bounds = (self.on_box(p, box, self.numbers(leaf, box)) for box, leaf in leaves(root, proof))
        return min(bounds, default=INF)
