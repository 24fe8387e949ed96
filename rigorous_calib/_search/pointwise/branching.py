"""Branch-and-bound over boxes of scores, for risks that are not convex."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import cut, leaf
from ..._trusted import limits
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.intervals.ends import ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import Interval
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array
from ..fractions import simplest_between, texts
from .circuit import Circuit
from .planes import clipped, needed_signs, planes
from .relaxation import Relaxation

Axis = tuple[int, int]  # (a, b) is x_a - x_b. One past the last score stands for 0.
Cut = tuple[int, int, mpq]  # an axis, and a level on it


@dataclass
class Branch:
    box: Box
    bound: End
    numbers: list[mpq]  # of the leaf that proves the bound
    cut: Cut | None  # where to divide the box, should the bound not do
    scores: Array | None  # at which the relaxation is least
    depth: int
    parts: list["Branch"] = field(default_factory=list)

    def entries(self, model: Model) -> Json:
        if not self.parts or self.cut is None:
            return [leaf(model, self.numbers)]
        return [cut(*self.cut), *(entry for part in self.parts for entry in part.entries(model))]


def _width(u: Interval) -> float:
    """A width that is finite for every interval, and counts far scores for little."""
    return math.atan(clipped(u.hi) / 2) - math.atan(clipped(u.lo) / 2)


def middle(u: Interval) -> mpq:
    """A short number that splits the interval. Kinks tend to lie at short numbers."""
    if is_finite(u.lo) and is_finite(u.hi):
        margin = (u.hi - u.lo) / 3
        return simplest_between(u.lo + margin, u.hi - margin)
    if u.lo < 0 < u.hi:
        return ZERO
    return 2 * u.lo + 1 if is_finite(u.lo) else 2 * finite(u.hi) - 1


class Branching:
    def __init__(self, model: Model, circuit: Circuit) -> None:
        self.model = model
        self.risk = model.risk
        self.circuit = circuit
        self.nodes = [x for x in self.risk.nodes if x.variables]
        self.axes = {x: self._axes(x) for x in self.nodes}
        self.signs = needed_signs(model)
        self.switches = {x: u for x in self.risk.nodes if (u := floats_of(x.atom).switch(x))}
        self.jumping = [x for x in self.nodes if floats_of(x.atom).jumps]

    def prove(
        self,
        p: Point,
        predicted: int | None,
        needed: End,
        start: Array,
        boxes: int,
        budget: Budget,
    ) -> tuple[End, Json, list[Array]]:
        """A lower bound, its proof, and scores seen on the way. Stops once `needed` is settled."""
        weights = np.array([float(x * n) for x, n in zip(p, self.model.counts, strict=True)])
        seen = []
        count = 0
        with np.errstate(all="ignore"):
            root = self._bound(p, self.model.box(predicted), needed, start, 0)
            heap = [(root.bound, count, root)]
            while heap[0][0] < needed and count < boxes and not budget.spent:
                lowest = heap[0][2]
                if lowest.scores is not None:
                    seen.append(lowest.scores)
                    risk = self.circuit.losses(lowest.scores[None])[0] @ weights
                    if risk < clipped(needed, 1e300):
                        break  # what is needed is false
                if not (halves := self._halves(lowest)):
                    break
                heapq.heappop(heap)
                focus = start if lowest.scores is None else lowest.scores
                for half in halves:
                    count += 1
                    part = self._bound(p, half, needed, focus, lowest.depth + 1)
                    lowest.parts.append(part)
                    heapq.heappush(heap, (part.bound, count, part))
        return heap[0][0], root.entries(self.model), seen

    def _halves(self, branch: Branch) -> Sequence[Box]:
        too_large = self.model.dim > limits.COVER_CLASSES or branch.depth >= limits.TREE_DEPTH // 2
        return () if too_large or branch.cut is None else branch.box.halves(*branch.cut)

    def _bound(self, p: Point, box: Box, needed: End, focus: Array, depth: int) -> Branch:
        """By plain interval arithmetic if that is enough, and else by a relaxation."""
        by_intervals = self.risk.on_box(p, box, [])
        plain = Branch(box, by_intervals, [], self._cut(box, self.nodes), None, depth)
        if by_intervals >= needed:
            return plain
        relaxation = self._relaxation(box, focus)
        numbers = relaxation.leaf(p)
        if numbers is None or any(len(text) > limits.DIGITS for text in texts(numbers)):
            return plain
        worst = self._worst_node(p, relaxation, numbers)
        where = (worst and self._cut(box, [worst])) or self._cut_at_jump(box) or plain.cut
        scores = np.array(list(map(clipped, relaxation.scores)))
        by_slopes = self.risk.on_box(p, box, numbers)
        if by_slopes < by_intervals:
            return Branch(box, by_intervals, [], where, scores, depth)
        return Branch(box, by_slopes, numbers, where, scores, depth)

    def _relaxation(self, box: Box, focus: Array) -> Relaxation:
        sweep = self.circuit.forward(focus[None])
        arguments = {
            x: np.nan_to_num(np.atleast_1d(u[0, i]))
            for layer, u in zip(self.circuit.layers, sweep.arguments, strict=True)
            for i, x in enumerate(layer.nodes)
        }
        found = []
        for x in self.nodes:
            for sign in sorted(self.signs[x]):
                found += planes(self.risk, x, sign, box, arguments[x])
        return Relaxation(self.risk, box, found)

    def _worst_node(self, p: Point, relaxation: Relaxation, numbers: list[mpq]) -> Node | None:
        """The node whose planes hide the most risk at the minimiser of the relaxation."""
        worst, most = None, 0.0
        for node, weight, _ in self.risk.split(p, relaxation.box, numbers).terms:
            if node.variables and not relaxation.box[node].is_exact:
                u = np.array([clipped(relaxation.value(a)) for a in node.args])
                value = float(np.ravel(floats_of(node.atom).jet(u)[0])[0])
                hidden = clipped(weight) * (value - clipped(relaxation.value(node)))
                hidden = math.inf if math.isnan(hidden) else hidden
                if hidden > most:
                    worst, most = node, hidden
        return worst

    def _axes(self, node: Node) -> list[Axis]:
        """The scores and differences on which a node depends."""
        axes = set()
        for argument in (a for x in walk([node]) if not x.is_linear for a in x.args):
            if form := self.model.box().as_difference(argument):
                axes.add((min(form[2:]), max(form[2:])))
            else:
                axes |= {(x.number, self.model.dim) for _, x in argument.parts[1] if x.is_variable}
        return sorted(axes)

    def _cut(self, box: Box, nodes: Sequence[Node]) -> Cut | None:
        """At a kink or jump in the first node, or else across the widest axis of them all."""
        for x in walk(nodes[:1]):
            if x in self.switches and (found := self._cut_at_switch(box, x)):
                return found
        axes = [axis for x in nodes for axis in self.axes[x]]
        a, b = max(axes, key=lambda axis: _width(box.difference(*axis)), default=(0, 0))
        widest = box.difference(a, b)
        return (a, b, middle(widest)) if _width(widest) > 1e-13 else None

    def _cut_at_switch(self, box: Box, node: Node) -> Cut | None:
        switch = self.switches[node]
        if not (form := box.as_difference(switch)):
            return None
        offset, weight, a, b = form
        # Unlike a kink, a jump matters even on the edge of the box.
        jumps = floats_of(node.atom).jumps and not box[node].is_exact
        is_inside = box[switch].lo < 0 and (box[switch].hi > 0 or jumps)
        return (a, b, -offset / weight) if is_inside else None

    def _cut_at_jump(self, box: Box) -> Cut | None:
        undecided = [x for x in self.jumping if not box[x].is_exact]
        return self._cut(box, undecided) if undecided else None
