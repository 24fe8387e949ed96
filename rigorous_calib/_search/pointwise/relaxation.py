"""A linear program below the risk on one box. Its exact multipliers are the slopes of a leaf."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.formulas.atoms.step import Step
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.slopes import Risk
from .linear import LinearProgram, Sparse

# Every row may be broken, at this price, so that any point is a feasible start.
_PENALTY = mpq(2**70)
_ORDINARY_COST = 2**20  # the price rises with any cost beyond this


class Plane(NamedTuple):
    """sign * node - slopes . arguments >= level. A tangent touches at `where`."""

    node: Node
    sign: int
    slopes: Sequence[mpq]
    level: mpq
    where: mpq = ZERO


def maximum_planes(node: Node) -> list[Plane]:
    size = len(node.args)
    return [Plane(node, 1, [mpq(i == k) for k in range(size)], ZERO) for i in range(size)]


class Relaxation:
    def __init__(self, risk: Risk, box: Box, planes: Sequence[Plane]) -> None:
        self.risk, self.box, self.planes = risk, box, planes
        n = self.size = len(box.counts)
        self.column = {x: n + i for i, x in enumerate(x for x in risk.nodes if x.variables)}
        self._numbers, self._forms = Ranges([]), dict[Node, tuple[mpq, Sparse]]()
        rows = []
        for node, sign, slopes, level, _ in planes:
            row = {self.column[node]: mpq(sign)}
            for slope, argument in zip(slopes, node.args, strict=False):
                offset, form = self._form(argument)
                level += slope * offset
                for k, a in form.items():
                    row[k] = row.get(k, ZERO) - slope * a
            rows.append(({k: a for k, a in row.items() if a}, level))
        self.walls: list[tuple[int, int]] = []  # the multiplier that a row adds to, and its sign
        sides = [({a: ONE, b: -ONE}, box.difference(a, b), i) for i, (a, b) in enumerate(box.pairs)]
        sides += [({k: ONE}, box.difference(k, n), -1) for k in range(n)]
        for form, extent, multiplier in sides:
            for sign, end in ((1, extent.lo), (-1, extent.hi)):
                if is_finite(end):
                    rows.append(({k: sign * a for k, a in form.items()}, sign * end))
                    self.walls.append((multiplier, sign))
        if box.total is not None:
            for sign in (1, -1):
                rows.append(
                    ({k: mpq(sign * m) for k, m in enumerate(box.counts)}, sign * box.total)
                )
                self.walls.append((len(box.pairs), sign))
        breach = n + len(self.column)
        rows = [(row | {breach: ONE}, level) for row, level in rows] + [({breach: ONE}, ZERO)]
        self.program = LinearProgram(rows, [ZERO] * breach + [max(level for _, level in rows)])

    def _form(self, node: Node) -> tuple[mpq, Sparse]:
        if node not in self._forms:
            offset, parts = node.parts
            offset += sum(w * mpq(float(self._numbers[x].lo)) for w, x in parts if not x.variables)
            columns = {self.column.get(x, x.number): w for w, x in parts if x.variables}
            self._forms[node] = offset, columns
        return self._forms[node]

    def value(self, node: Node) -> mpq:
        """The value that the last minimiser gives a node."""
        offset, form = self._form(node)
        return offset + sum(a * self.program.x[k] for k, a in form.items())

    @property
    def scores(self) -> list[mpq]:
        return self.program.x[: self.size]

    def leaf(self, p: Sequence[mpq]) -> list[mpq] | None:
        """The numbers of the best leaf, or None if the program has no minimum."""
        cost = [ZERO] * (self.size + len(self.column)) + [_PENALTY]
        for probability, count, loss in zip(p, self.box.counts, self.risk.losses, strict=True):
            for k, a in self._form(loss)[1].items():
                cost[k] += probability * count * a
        cost[-1] *= max(max(map(abs, cost[:-1])) // _ORDINARY_COST, 1)
        duals = self.program.minimise(cost)
        if duals is None:
            return None
        slopes = {x: [ZERO] * len(x.args) for x in self.column}
        touching: dict[Node, list[mpq]] = {x: [] for x in self.column}
        multipliers = [ZERO] * (len(self.box.pairs) + (self.box.total is not None))
        for row, dual in sorted(duals.items(), key=lambda item: -item[1]):
            if row < len(self.planes):
                node, _, own, _, where = self.planes[row]
                slopes[node] = [a + dual * b for a, b in zip(slopes[node], own, strict=True)]
                touching[node].append(where)
            elif row < len(self.planes) + len(self.walls):
                multiplier, sign = self.walls[row - len(self.planes)]
                if multiplier >= 0:
                    multipliers[multiplier] += sign * dual
        numbers = []
        for x in self.column:
            numbers += [] if isinstance(x.atom, Step) else slopes[x]
            numbers += (touching[x] + [ZERO] * 2)[:2] if isinstance(x.atom, Composed) else []
        return numbers + multipliers
