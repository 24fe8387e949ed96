"""The slope rule: a lower bound on a risk over a box of scores, from exact slopes."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits, reading
from ..calculus.curves import defined_curve
from ..calculus.univariate import T, derivative
from ..checker.conjugates import conjugate
from ..errors import require
from ..formulas.graph import Node, make, walk
from ..formulas.ranges import Limits
from ..intervals.ends import INF, ZERO, End, bits, is_finite
from ..intervals.interval import Interval
from ..reading import Json
from .boxes import Box, leaves

# (node, weight, slopes) is weight * node - slopes . arguments. Curves add two points.
Term = tuple[Node, mpq, Sequence[mpq]]


class Split(NamedTuple):
    """The risk is exactly constant + the terms + the sum of weight * (x_a - x_b)."""

    constant: mpq
    terms: list[Term]
    differences: list[tuple[mpq, int, int]]


def slope_count(node: Node) -> int:
    if not node.variables or node.op == "step":
        return 0
    return 3 if node.op == "curve" else len(node.args)


class Risk:
    """The sum over y of p_y losses[y], for any p."""

    def __init__(self, losses: Sequence[Node], whole: Box) -> None:
        self.losses, self.whole = losses, whole
        # Users come before their arguments, so a node's weight is final when it is reached.
        self.nodes = [x for x in reversed(walk(losses)) if x.op not in ("linear", "variable")]
        self._ends = list(accumulate(map(slope_count, self.nodes), initial=0))
        self.size = self._ends[-1]
        # Weights are kept in a list: the nodes', the scores', and last that of the constant 1.
        n = len(self.nodes)
        place = {x: i for i, x in enumerate(self.nodes)}

        def parts(node: Node) -> list[tuple[int, mpq]]:
            offset, terms = node.parts
            found = [(n + x.data if x.op == "variable" else place[x], w) for w, x in terms]
            return found + [(-1, offset)] * (offset != 0)

        self._outputs = list(map(parts, losses))
        self._inputs = [list(map(parts, x.args)) for x in self.nodes]
        domains = {x: whole[x.args[0]] for x in self.nodes if x.op == "curve"}
        curve = cache(defined_curve)
        self.curves = {x: curve(x.data, u.lo, u.hi) for x, u in domains.items()}

    def split(self, p: Sequence[mpq], box: Box, numbers: Sequence[mpq]) -> Split:
        """`numbers` holds the slopes, a multiplier for each pair, and one for a fixed sum."""
        n = len(box.counts)
        length = self.size + len(box.pairs) + (box.total is not None)
        numbers = numbers or [ZERO] * length
        require(
            len(numbers) == length, f"a box has {len(numbers)} slopes where {length} are needed"
        )
        weights = [ZERO] * (len(self.nodes) + n + 1)
        for probability, count, parts in zip(p, box.counts, self._outputs, strict=True):
            for k, coefficient in parts:
                weights[k] += probability * count * coefficient
        terms = []
        for i, node in enumerate(self.nodes):
            slopes = numbers[self._ends[i] : self._ends[i + 1]]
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
        node, weight, slopes = term
        if node.op == "curve":
            return self.curves[node].floor(weight, slopes[0], box[node.args[0]], slopes[1:])
        return conjugate(node, weight, slopes, box)

    def on_box(self, p: Sequence[mpq], box: Box, numbers: Sequence[mpq]) -> End:
        total, terms, differences = self.split(p, box, numbers)
        for weight, a, b in differences:
            if weight:
                total += box.difference(a, b).least(weight)
        for i, term in enumerate(terms):
            total += self.paid(term, box)
            if i % 16 == 15 and is_finite(total):
                require(bits(total) <= 8 * limits.BITS, "a bound is too long")
        return total

    def least(self, p: Sequence[mpq], root: Box, proof: Json) -> End:
        """A lower bound on the risk over the root."""
        bounds = (self.on_box(p, box, reading.rationals(leaf)) for box, leaf in leaves(root, proof))
        return min(bounds, default=INF)

    def regret(self, p: Sequence[mpq], scores: Sequence[mpq], leaf: Json) -> End:
        """An upper bound on R(scores, p) - H(p), which is exactly 0 at an exact subgradient."""
        _, terms, differences = self.split(p, self.whole, reading.rationals(leaf))
        x, at = [*scores, ZERO], Limits(scores)
        total = sum(
            w * (x[a] - x[b]) - self.whole.difference(a, b).least(w) for w, a, b in differences
        )
        for term in terms:
            node, weight, slopes = term
            if node.variables and not self._touches(term, at):
                value: Interval = at[node] * weight
                for slope, argument in zip(slopes, node.args, strict=False):
                    value -= at[argument] * slope
                require(value.is_bounded, "the risk of the scores is infinite")
                total += value.hi - self.paid(term, self.whole)
        return total

    def _touches(self, term: Term, at: Limits) -> bool:
        """Whether the term is a convex function of one argument that is stationary there."""
        node, weight, slopes = term
        if node.op != "apply" or not at[node.args[0]].is_exact:
            return False
        if not weight * node.data.curvature(self.whole[node.args[0]]) > 0:
            return False
        slope = Limits([at[node.args[0]].lo])[derivative(make("apply", node.data, [T]))]
        return slope.is_exact and bool(slope.lo * weight == slopes[0])
