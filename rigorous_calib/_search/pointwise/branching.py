"""Branch-and-bound over boxes of scores, for risks that are not convex."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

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
from .tableau import Guess

_DOUBT = 1e-12  # how far the minimum of a relaxation in floats may be off
_KEPT_BOXES = 2000

Axis = tuple[int, int]  # (a, b) is x_a - x_b. One past the last score stands for 0.
Cut = tuple[int, int, mpq]  # an axis, and a level on it


@dataclass
class Branch:
    box: Box
    depth: int
    bound: End  # that the leaf proves
    focus: Array  # scores at which its relaxation, or else its parent's, is least
    numbers: list[mpq] = field(default_factory=list)  # of the leaf
    is_relaxed: bool = False  # until then, the bound is by interval arithmetic
    has_minimum: bool = False  # whether the relaxation has one
    cut: Cut | None = None  # where to divide the box, should the bound not do
    parts: list["Branch"] = field(default_factory=list)

    def entries(self, model: Model) -> Json:
        if not self.parts or self.cut is None:
            return [leaf(model, self.numbers)]
        return [cut(*self.cut), *(entry for part in self.parts for entry in part.entries(model))]


class Tree:
    """The boxes at one distribution. The leaf with the lowest bound is treated first."""

    def __init__(self, root: Branch) -> None:
        self.root = root
        self._order = count()
        self.leaves = [(root.bound, next(self._order), root)]

    @property
    def lowest(self) -> Branch:
        return self.leaves[0][2]

    def replace_lowest(self, branches: Sequence[Branch]) -> None:
        heapq.heappop(self.leaves)
        for branch in branches:
            heapq.heappush(self.leaves, (branch.bound, next(self._order), branch))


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


def _source(box: Box, node: Node) -> Node:
    """The innermost node that accounts for most of the width of this one's arguments."""
    parts = [(weight, x) for u in node.args for weight, x in u.parts[1] if x.variables]
    if not all(x.args and box[x].is_bounded for _, x in parts):
        unbounded = [x for _, x in parts if not box[x].is_bounded]
        return _source(box, unbounded[0]) if len(unbounded) == 1 and unbounded[0].args else node
    widths = {x: abs(weight) * (box[x].hi - box[x].lo) for weight, x in parts}
    return _source(box, max(widths, key=widths.__getitem__)) if len(node.args) == 1 else node


def _is_borne_out(found: Guess | None, bound: End, needed: End) -> bool:
    """Whether the checker's bound falls short only by about as much as floats foresaw."""
    if found is None or not is_finite(bound):
        return False
    foreseen = clipped(needed) - found.value
    return foreseen > _DOUBT * (1 + abs(found.value)) and bound > found.value - foreseen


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
        # Where the circuit has the variables of a relaxation.
        self.columns = [*range(model.dim), *(circuit.column[x] for x in self.nodes)]
        self._forget()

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
        if self._kept > _KEPT_BOXES:
            self._forget()
        if (p, predicted) not in self._trees:
            self._trees[p, predicted] = Tree(self._branch(p, self.model.box(predicted), start, 0))
        tree = self._trees[p, predicted]
        most = len(tree.leaves) + boxes // 2
        seen = []
        with np.errstate(all="ignore"):
            while (lowest := tree.lowest).bound < needed:
                if not lowest.is_relaxed:
                    if budget.spent and lowest is not tree.root:
                        break
                    self._relax(p, lowest, needed)
                    tree.replace_lowest([lowest])
                    continue
                if lowest.has_minimum:
                    seen.append(lowest.focus)
                    risk = self.circuit.losses(lowest.focus[None])[0] @ weights
                    if risk < clipped(needed, 1e300):
                        break  # what is needed is false
                if len(tree.leaves) >= most or budget.spent:
                    break
                if not (halves := self._halves(lowest)):
                    break
                lowest.parts = [self._branch(p, x, lowest.focus, lowest.depth + 1) for x in halves]
                tree.replace_lowest(lowest.parts)
        return tree.lowest.bound, tree.root.entries(self.model), seen

    def _forget(self) -> None:
        self._trees: dict[tuple[Point, int | None], Tree] = {}  # to go on with, if more is needed
        # The trees at neighbouring distributions share boxes, and so their enclosures.
        self._divided: dict[tuple[int, Cut], tuple[Box, list[Box]]] = {}
        self._kept = 0

    def _halves(self, branch: Branch) -> Sequence[Box]:
        too_large = self.model.dim > limits.COVER_CLASSES or branch.depth >= limits.TREE_DEPTH // 2
        if too_large or branch.cut is None:
            return ()
        key = id(branch.box), branch.cut
        if key not in self._divided:
            self._divided[key] = branch.box, branch.box.halves(*branch.cut)
        return self._divided[key][1]

    def _branch(self, p: Point, box: Box, focus: Array, depth: int) -> Branch:
        self._kept += 1
        return Branch(box, depth, self.risk.on_box(p, box, []), focus)

    def _relax(self, p: Point, branch: Branch, needed: End) -> None:
        """Floats choose the planes of the leaf. Exact arithmetic takes over where they fail."""
        box = branch.box
        relaxation, start = self._relaxation(box, branch.focus)
        found = relaxation.guess(p, start)
        self._offer(p, branch, found and relaxation.guessed_leaf(p, found))
        if branch.bound < needed and not _is_borne_out(found, branch.bound, needed):
            found = relaxation.solved(p)
            self._offer(p, branch, found and relaxation.leaf(p))
        if found:
            worst = self._worst_node(relaxation, found)
            branch.cut = (worst and self._cut(box, [worst])) or self._cut_at_jump(box)
            branch.focus = np.clip(found.x[: self.model.dim], -1e12, 1e12)
        branch.cut = branch.cut or self._cut(box, self.nodes)
        branch.is_relaxed = True
        branch.has_minimum = found is not None

    def _offer(self, p: Point, branch: Branch, numbers: list[mpq] | None) -> None:
        """Takes the numbers if they prove more."""
        if numbers is not None and all(len(text) <= limits.DIGITS for text in texts(numbers)):
            bound = self.risk.on_box(p, branch.box, numbers)
            if bound > branch.bound:
                branch.bound = bound
                branch.numbers = numbers

    def _relaxation(self, box: Box, focus: Array) -> tuple[Relaxation, Array]:
        """With the values of its variables at the focus."""
        sweep = self.circuit.forward(focus[None])
        arguments = {
            x: row
            for layer, u in zip(self.circuit.layers, sweep.arguments, strict=True)
            for x, row in zip(layer.nodes, np.nan_to_num(u).reshape(-1, layer.arity), strict=True)
        }
        found = []
        for x in self.nodes:
            for sign in sorted(self.signs[x]):
                found += planes(self.risk, x, sign, box, arguments[x])
        start = np.fmax(np.fmin(sweep.values[0, self.columns], 100), -100)
        return Relaxation(self.risk, box, found), start

    def _worst_node(self, relaxation: Relaxation, found: Guess) -> Node | None:
        """The node whose planes hide the most risk at the minimiser of the relaxation."""
        worst, most = None, 0.0
        for node, weight in relaxation.weights(found).items():
            if weight and not relaxation.box[node].is_exact:
                u = np.array([relaxation.guessed_value(a, found) for a in node.args])
                value = floats_of(node.atom).values(u).item()
                hidden = weight * (value - relaxation.guessed_value(node, found))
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
        sources = [_source(box, nodes[0])] if len(nodes) == 1 else nodes
        axes = [axis for x in sources for axis in self.axes[x]]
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
