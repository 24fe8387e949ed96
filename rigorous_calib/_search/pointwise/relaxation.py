"""A linear program below the risk on one box. Its exact multipliers are the slopes of a leaf.

Its variables are the scores, one for each node that is not linear, and last the breach. Its rows
are the planes of the nodes, then the walls of the box and the risk's constraints.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.intervals.interval import Interval, point
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.slopes import Risk
from ..formulas.floats import Array
from .constrained import constraints_of
from .linear import LinearProgram, Row, Sparse, multipliers
from .planes import Plane, clipped, with_hints
from .tableau import Guess, guess

# Every row may be broken by the breach, at this price, so that any point is a feasible start.
_PENALTY = mpq(2**70)
_DUAL = itemgetter(1)
_ORDINARY_COST = 2**20  # the price rises with any cost beyond this


class _Wall(NamedTuple):
    row: Row
    multiplier: int | None  # that of the leaf to which its dual adds, with this sign
    sign: int


class Relaxation:
    def __init__(self, risk: Risk, box: Box, planes: Sequence[Plane]) -> None:
        self.risk = risk
        self.box = box
        self.planes = planes
        self.constraints = constraints_of(risk)
        self.size = len(box.counts)
        nodes = (x for x in risk.nodes if x.variables)
        self.column = {x: self.size + i for i, x in enumerate(nodes)}
        self._constants = Ranges([])
        self._forms: dict[Node, tuple[mpq, Sparse]] = {}
        self.walls = list(self._walls())
        rows = [*map(self._row, planes), *(wall.row for wall in self.walls)]
        breach = self.size + len(self.column)
        self.rows = [(row | {breach: ONE}, level) for row, level in [*rows, (Sparse(), ZERO)]]

    @cached_property
    def program(self) -> LinearProgram:
        start = [ZERO] * (self.size + len(self.column))
        return LinearProgram(self.rows, [*start, max(level for _, level in self.rows)])

    def guess(self, p: Sequence[mpq], start: Array) -> Guess | None:
        """The minimum in floats, from values for the scores and the nodes."""
        cost = np.array([*map(float, self._cost(p)[:-1]), 0.0])
        found = guess(self.rows, cost, np.append(start, 0.0))
        losses = zip(p, self.risk.counts, self.risk.losses, strict=False)
        offset = sum(x * count * self._form(loss)[0] for x, count, loss in losses)
        return found and found._replace(value=found.value + float(offset))

    def solved(self, p: Sequence[mpq]) -> Guess | None:
        """The same by exact arithmetic, for where floats fail."""
        duals = self.program.minimise(self._cost(p))
        if duals is None:
            return None
        losses = zip(p, self.risk.counts, self.risk.losses, strict=False)
        value = sum((x * count * self.value(loss) for x, count, loss in losses), ZERO)
        x = np.array(list(map(clipped, self.program.x)))
        return Guess(clipped(value), x, {row: clipped(dual) for row, dual in duals.items()})

    def weights(self, found: Guess) -> dict[Node, float]:
        """What each node counts for in the risk, at that minimum."""
        weights = dict.fromkeys(self.column, 0.0)
        for row, dual in found.duals.items():
            if row < len(self.planes):
                weights[self.planes[row].node] += self.planes[row].sign * dual
        return weights

    def guessed_leaf(self, p: Sequence[mpq], found: Guess) -> list[mpq] | None:
        """The numbers of a leaf from the rows that floats chose, if their multipliers exist."""
        held = {i: self.rows[i][0] for i in found.duals}
        duals = multipliers(held, self._cost(p)[:-1])
        return None if duals is None or min(duals.values(), default=0) < 0 else self._numbers(duals)

    def guessed_value(self, node: Node, found: Guess) -> float:
        offset, form = self._form(node)
        return float(offset) + sum([float(a) * found.x[k] for k, a in form.items()])

    def leaf(self, p: Sequence[mpq]) -> list[mpq] | None:
        """The numbers of the best leaf, or None if the program has no minimum."""
        duals = self.program.minimise(self._cost(p))
        return None if duals is None else self._numbers(duals)

    def value(self, node: Node) -> mpq:
        """The value that the last minimiser gives a node."""
        offset, form = self._form(node)
        return offset + sum(a * self.program.x[k] for k, a in form.items())

    @property
    def breach(self) -> mpq:
        """It is above 0 only if no point meets all the rows."""
        return self.program.x[-1]

    @property
    def scores(self) -> list[mpq]:
        return self.program.x[: self.size]

    def _form(self, node: Node) -> tuple[mpq, Sparse]:
        """The node as an offset and a weight for each variable."""
        if node not in self._forms:
            offset, parts = node.parts
            for weight, x in parts:
                if not x.variables:
                    offset += weight * mpq(float(self._constants[x].lo))
            columns = {self.column.get(x, x.number): w for w, x in parts if x.variables}
            self._forms[node] = offset, columns
        return self._forms[node]

    def _row(self, plane: Plane) -> Row:
        row = {self.column[plane.node]: mpq(plane.sign)}
        level = plane.level
        for slope, argument in zip(plane.slopes, plane.node.args, strict=False):
            offset, form = self._form(argument)
            level += slope * offset
            for k, a in form.items():
                row[k] = row.get(k, ZERO) - slope * a
        return {k: a for k, a in row.items() if a}, level

    def _walls(self) -> Iterator[_Wall]:
        """The checker finds the multipliers of single scores itself, so a leaf has none."""
        box = self.box
        for i, (a, b) in enumerate(box.pairs):
            yield from _both_sides({a: ONE, b: -ONE}, box.difference(a, b), i)
        for k in range(self.size):
            yield from _both_sides({k: ONE}, box.difference(k, self.size), None)
        for i, (offset, form) in enumerate(map(self._form, self.constraints), len(box.pairs)):
            yield _Wall(({k: -a for k, a in form.items()}, offset), i, 1)
        if box.total is not None:
            counts = dict(enumerate(map(mpq, box.counts)))
            yield from _both_sides(counts, point(box.total), -1)

    def _cost(self, p: Sequence[mpq]) -> list[mpq]:
        cost = [ZERO] * (self.size + len(self.column))
        for probability, count, loss in zip(p, self.risk.counts, self.risk.losses, strict=False):
            for k, a in self._form(loss)[1].items():
                cost[k] += probability * count * a
        return [*cost, _PENALTY * max(max(map(abs, cost)) // _ORDINARY_COST, 1)]

    def _numbers(self, duals: Sparse) -> list[mpq]:
        """A node's slopes are those of its planes, weighted by their duals."""
        slopes = {x: [ZERO] * len(x.args) for x in self.column}
        touching: dict[Node, list[mpq]] = {x: [] for x in self.column}  # the heaviest first
        count = len(self.box.pairs) + len(self.constraints) + (self.box.total is not None)
        of_walls = [ZERO] * count
        for row, dual in sorted(filter(_DUAL, duals.items()), key=_DUAL, reverse=True):
            if row < len(self.planes):
                node, _, own, _, where = self.planes[row]
                slopes[node] = [a + dual * b for a, b in zip(slopes[node], own, strict=True)]
                touching[node].append(where)
            elif row < len(self.planes) + len(self.walls):
                wall = self.walls[row - len(self.planes)]
                if wall.multiplier is not None:
                    of_walls[wall.multiplier] += wall.sign * dual
        return [a for x in self.column for a in with_hints(x, slopes[x], touching[x])] + of_walls


def _both_sides(form: Sparse, extent: Interval, multiplier: int | None) -> Iterator[_Wall]:
    for sign, end in ((1, extent.lo), (-1, extent.hi)):
        if is_finite(end):
            yield _Wall(({k: sign * a for k, a in form.items()}, sign * end), multiplier, sign)
