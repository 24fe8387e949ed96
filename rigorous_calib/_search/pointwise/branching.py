"""Branch-and-bound over boxes of scores, for risks that are not convex."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import cut, leaf
from ..._trusted import limits
from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.atoms.step import Step
from ..._trusted.formulas.graph import Node, subtract, walk
from ..._trusted.formulas.several import SoftMaximum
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
from .relaxation import Plane, Relaxation, maximum_planes
from .rounding import significant

Cut = tuple[int, int, mpq]


@dataclass
class Branch:
    box: Box
    bound: End
    numbers: list[mpq]
    cut: Cut | None
    scores: Array | None
    depth: int
    parts: list["Branch"] = field(default_factory=list)

    def entries(self, model: Model) -> Json:
        if not self.parts or self.cut is None:
            return [leaf(model, self.numbers)]
        return [cut(*self.cut), *(entry for part in self.parts for entry in part.entries(model))]


def _width(u: Interval) -> float:
    return math.atan(_clip(u.hi) / 2) - math.atan(_clip(u.lo) / 2)


def _clip(end: End, reach: float = 1e12) -> float:
    return float(max(min(end, mpq(reach)), mpq(-reach)))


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
        self.model, self.risk, self.circuit = model, model.risk, circuit
        self.nodes = [x for x in self.risk.nodes if x.variables]
        self.axes = {x: self._axes(x) for x in self.nodes}
        self.signs = self._signs()

    def _axes(self, node: Node) -> list[tuple[int, int]]:
        """The scores and differences on which a node depends."""
        axes = set()
        for argument in (a for x in walk([node]) if not x.is_linear for a in x.args):
            if form := self.model.box().as_difference(argument):
                axes.add((min(form[2:]), max(form[2:])))
            else:
                axes |= {(x.number, self.model.size) for _, x in argument.parts[1] if x.is_variable}
        return sorted(axes)

    def _signs(self) -> dict[Node, set[int]]:
        """Whether each node needs bounds from below (1), from above (-1) or both."""
        signs: dict[Node, set[int]] = {x: set() for x in walk(self.risk.losses)}
        for loss in self.risk.losses:
            signs[loss].add(1)
        for x in reversed(signs):
            for i, argument in enumerate(x.args):
                if x.is_linear:
                    way = 1 if x.parts[1][i][0] > 0 else -1
                else:
                    way = x.atom.direction(self.model.box()[argument]) if x.variables else 0
                signs[argument] |= {way * sign for sign in signs[x]} if way else {1, -1}
        return signs

    def _slopes(self, node: Node, sign: int, box: Box, focus: Array) -> list[tuple[Array, float]]:
        """Gradients at a few places, and the slopes of a chord."""
        lo, hi = (
            np.array([_clip(getattr(box[a], e), 1e6) for a in node.args]) for e in ("lo", "hi")
        )
        near = np.clip(focus, lo, hi)
        left, right = np.maximum(lo, near - 40), np.minimum(hi, near + 40)
        centre = (np.maximum(lo, near - 2) + np.minimum(hi, near + 2)) / 2
        places = np.array([left, right, centre, near, (left + centre) / 2, (right + centre) / 2])
        if not floats_of(node.atom).is_unary:
            if isinstance(node.atom, Product):
                places[4:] = np.where(np.arange(len(lo)) % 2, [left, right], [right, left])
            slopes = list(floats_of(node.atom).jet(places)[1])
            if isinstance(node.atom, Max):  # the chord of a hinge
                values = places[:2].max(1)
                slopes = [
                    *np.eye(len(lo)),
                    (values[1] - values[0]) * (hi > lo) / ((hi - lo).sum() + 1e-300),
                ]
            return [(slope, 0.0) for slope in slopes]
        values, tangents, _ = floats_of(node.atom).jet(places[:, 0])
        u = box[node.args[0]]
        bend = sign * node.atom.curvature(u)
        found = list(zip(tangents[:, None], places[:, 0], strict=True))
        found = found if bend >= 0 else [] if u.is_bounded else found[:2]
        if bend <= 0 and u.is_bounded and right[0] > left[0]:
            found.append(((values[1] - values[0]) / (right - left), near[0]))
        return found

    def _planes(self, node: Node, box: Box, focus: Array) -> list[Plane]:
        planes = []
        for sign in sorted(self.signs[node]):
            tried = {(ZERO,) * len(node.args): 0.0}
            if isinstance(node.atom, Max) and sign > 0:
                planes += maximum_planes(node)
            elif not isinstance(node.atom, Step):
                for floats, where in self._slopes(node, sign, box, focus):
                    if np.all(np.abs(floats) < 1e9):
                        slopes = list(map(mpq, significant(np.round(floats * 2**30) / 2**30, 16)))
                        if isinstance(node.atom, SoftMaximum) and not isinstance(node.atom, Max):
                            slopes[int(np.argmax(floats))] += 1 - sum(slopes)
                        tried.setdefault(tuple(sign * a for a in slopes), where)
            for exact, where in tried.items():
                at = mpq(float(significant(np.array(where), 16)))
                numbers = [*exact, at, at] if isinstance(node.atom, Composed) else exact
                level = self.risk.paid((node, mpq(sign), numbers), box)
                if is_finite(level) and abs(level) < 1e15:
                    short = level if level.denominator < 2**50 else mpq(float(level))
                    planes.append(Plane(node, sign, exact, short, at))
        return planes

    def _arguments(self, x: Array) -> dict[Node, Array]:
        sweep = self.circuit.forward(x[None])
        pairs = zip(self.circuit.layers, sweep.arguments, strict=True)
        return {
            n: np.nan_to_num(np.atleast_1d(u[0, i]))
            for l_, u in pairs
            for i, n in enumerate(l_.nodes)
        }

    def _cut(self, box: Box, nodes: Sequence[Node]) -> Cut | None:
        """At a kink or jump below the first node that has one, or else across the widest axis."""
        for x in walk(nodes[:1]):
            switch = (
                x.args[0]
                if isinstance(x.atom, Step)
                else subtract(*x.args[:2])
                if isinstance(x.atom, Max)
                else None
            )
            if switch and (form := box.as_difference(switch)):
                jumps = isinstance(x.atom, Step) and not box[x].is_exact
                if box[switch].lo < 0 and (box[switch].hi > 0 or jumps):
                    return form[2], form[3], -form[0] / form[1]
        axes = [axis for x in nodes for axis in self.axes[x]]
        a, b = max(axes, key=lambda axis: _width(box.difference(*axis)), default=(0, 0))
        return (
            (a, b, middle(box.difference(a, b))) if _width(box.difference(a, b)) > 1e-13 else None
        )

    def _bound(self, p: Point, box: Box, needed: End, focus: Array, depth: int) -> Branch:
        plain = Branch(
            box, self.risk.on_box(p, box, []), [], self._cut(box, self.nodes), None, depth
        )
        if plain.bound >= needed:
            return plain
        near = self._arguments(focus)
        relaxation = Relaxation(
            self.risk, box, [y for x in self.nodes for y in self._planes(x, box, near[x])]
        )
        numbers = relaxation.leaf(p)
        if numbers is None or any(len(text) > limits.DIGITS for text in texts(numbers)):
            return plain
        errors = []
        for node, weight, _ in self.risk.split(p, box, numbers).terms:
            if node.variables and not box[node].is_exact:
                u = np.array([_clip(relaxation.value(a)) for a in node.args])
                jet = floats_of(node.atom).jet(u)
                error = _clip(weight) * (float(np.ravel(jet[0])[0]) - _clip(relaxation.value(node)))
                errors.append((error if error == error else math.inf, node))
        error, worst = max(errors, key=lambda pair: pair[0], default=(0, None))
        where = (
            (self._cut(box, [worst]) if worst and error > 0 else None)
            or self._jump(box)
            or plain.cut
        )
        bound, scores = (
            self.risk.on_box(p, box, numbers),
            np.array(list(map(_clip, relaxation.scores))),
        )
        if bound < plain.bound:
            bound, numbers = plain.bound, []
        return Branch(box, bound, numbers, where, scores, depth)

    def _jump(self, box: Box) -> Cut | None:
        open_steps = [x for x in self.nodes if isinstance(x.atom, Step) and not box[x].is_exact]
        return self._cut(box, open_steps) if open_steps else None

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
        with np.errstate(all="ignore"):
            top = self._bound(p, self.model.box(predicted), needed, start, 0)
            heap, seen, count = [(top.bound, 0, top)], [], 0
            while heap[0][0] < needed and count < boxes and not budget.spent:
                branch = heap[0][2]
                if branch.scores is not None:
                    seen.append(branch.scores)
                    if self.circuit.losses(branch.scores[None])[0] @ weights < _clip(needed, 1e300):
                        break
                if self.model.size > limits.COVER_CLASSES:
                    break
                if branch.cut is None or branch.depth >= limits.TREE_DEPTH // 2:
                    break
                if not (parts := branch.box.halves(*branch.cut)):
                    break
                heapq.heappop(heap)
                focus = start if branch.scores is None else branch.scores
                for part in parts:
                    count += 1
                    branch.parts.append(self._bound(p, part, needed, focus, branch.depth + 1))
                    heapq.heappush(heap, (branch.parts[-1].bound, count, branch.parts[-1]))
        return heap[0][0], top.entries(self.model), seen
