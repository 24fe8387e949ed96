"""Cuts a box until the checker accepts each part."""

from collections.abc import Iterator
from contextlib import suppress
from math import isqrt

from gmpy2 import mpq

from ..._trusted.calculus.univariate import inner_point
from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.inequalities.derivatives import partial
from ..._trusted.inequalities.goals import Above, Goal, lifted, reduced
from ..._trusted.inequalities.spans import Box, Enclosures, Span
from ..._trusted.intervals.ends import INF, ZERO, End, is_finite
from ..._trusted.reading import Json
from ..budget import Budget

_MOST_CUTS = 24  # of one variable, on the way to one box
_REWRITE_AT = (0, 3, 8)  # depths at which a box is rewritten before it is cut
_REWRITE_BOXES = 24
_BOXES_FOR_EXACT = 100
_MOST_EXACT_NODES = 20  # an exact form grows much faster than its formula
_MOST_REWRITES = 3  # one inside another


class Unproved(Exception):
    """No proof was found on `box`. If `is_false`, the goal seems to fail at that very point."""

    def __init__(self, box: Box, is_false: bool = False) -> None:
        super().__init__(box, is_false)
        self.box = box
        self.is_false = is_false


def middle(side: Span) -> mpq:
    """Halfway, but on a logarithmic scale where the ends differ by orders of magnitude."""
    if side.hi <= 0:
        return -middle(-side)
    if side.lo < 0:
        return ZERO
    lo, hi = side.lo, side.hi
    if is_finite(lo) and is_finite(hi) and 0 < 16 * lo <= hi:
        return lo * isqrt(int(hi / lo))
    return 4 * lo if is_finite(lo) and lo >= 4 and hi is INF else inner_point(lo, hi)


def _centre(box: Box) -> Box:
    points = {x: side.lo if side.lo == side.hi else middle(side) for x, side in box.items()}
    return {x: Span(t, t) for x, t in points.items()}


def _margin(claim: Above, at: Enclosures) -> End:
    """By how much the inequality may hold. It is negative if it surely fails."""
    with suppress(Rejected):
        room = at[claim.node].hi - claim.level
        return -mpq(1) if claim.strict and room == 0 else room
    return ZERO


def accepts(goal: Goal, entry: Json) -> bool:
    with suppress(Rejected):
        return not reduced(goal, entry)
    return False


def _pole_orders(node: Node, x: Node) -> list[mpq]:
    powers = {u.atom.p for u in walk([node]) if isinstance(u.atom, Power) and u.args[0] is x}
    return [-min(powers)] if powers else []


def _rewrites(box: Box, claim: Above) -> Iterator[Json]:
    """Entries that remove a zero or a pole on a face, which no number of cuts would."""
    moving = [x for x in box if x.variables <= claim.node.variables and box[x].lo < box[x].hi]
    for x in moving:
        if box[x].lo == 0 and claim.level == 0:
            yield from (["times", x.number, str(a)] for a in _pole_orders(claim.node, x))
    at = Enclosures(_centre(box))
    for x in moving:
        with suppress(Rejected):
            yield ["rises" if at[partial(claim.node, x)].hi >= 0 else "falls", x.number]
    if len(claim.node.variables) == 1 and len(walk([claim.node])) <= _MOST_EXACT_NODES:
        yield ["exact"]


class _Search:
    def __init__(self, budget: Budget, most: int, rewrites: int) -> None:
        self.budget = budget
        self.boxes_left = most
        self.rewrites = rewrites
        self.exact_left = most // _BOXES_FOR_EXACT

    def close(self, goal: Goal, cuts: dict[Node, int]) -> list[Json]:
        self.boxes_left -= 1
        if self.boxes_left < 0 or self.budget.spent:
            raise Unproved(goal.box)
        at = Enclosures(_centre(goal.box))
        margins = [min((_margin(claim, at) for claim in case), default=INF) for case in goal.cases]
        hopeful = sorted((i for i, m in enumerate(margins) if m >= 0), key=lambda i: -margins[i])
        if not hopeful:
            raise Unproved(at.sides, is_false=True)
        for i in hopeful:
            if accepts(goal, i):
                return [i]
        if self.rewrites and sum(cuts.values()) in _REWRITE_AT:
            for i in hopeful[:2]:
                with suppress(Unproved):
                    return self._by_case(goal, i)
        x = self._widest(goal.box, goal.cases[hopeful[0]], goal, cuts)
        entry = ["cut", x.number, str(middle(goal.box[x]))]
        deeper = cuts | {x: cuts.get(x, 0) + 1}
        return [entry, *(e for half in reduced(goal, entry) for e in self.close(half, deeper))]

    def _by_case(self, goal: Goal, i: int) -> list[Json]:
        if len(goal.cases) == len(goal.cases[0]) == 1:
            return self._rewritten(goal)
        proof: list[Json] = [["case", i]]
        for part in reduced(goal, ["case", i]):
            proof += [0] if accepts(part, 0) else self._rewritten(part)
        return proof

    def _rewritten(self, goal: Goal) -> list[Json]:
        for entry in _rewrites(goal.box, goal.cases[0][0]):
            if entry == ["exact"] and not self._may_factor():
                continue
            allowed = min(_REWRITE_BOXES, self.boxes_left)
            inner = _Search(self.budget, allowed, self.rewrites - 1)
            try:
                # The face comes first, since it is the sooner refused.
                parts = [inner.close(part, {}) for part in reversed(reduced(goal, entry))]
                return [entry, *(e for part in reversed(parts) for e in part)]
            except (Unproved, Rejected):
                self.boxes_left -= allowed - inner.boxes_left
        raise Unproved(goal.box)

    def _may_factor(self) -> bool:
        """An exact sign can cost as much as hundreds of boxes."""
        self.exact_left -= 1
        return self.rewrites == _MOST_REWRITES and self.exact_left >= 0

    def _widest(self, box: Box, case: Json, goal: Goal, cuts: dict[Node, int]) -> Node:
        """The variable that moves a failing inequality most, unless another lags far behind."""
        used = frozenset[int]().union(*(c.node.variables for each in goal.cases for c in each))
        moving = [x for x in box if x.variables <= used and box[x].lo < box[x].hi]
        moving = [x for x in moving if cuts.get(x, 0) < _MOST_CUTS]
        if not moving:
            raise Unproved(box)
        if len(moving) == 1:
            return moving[0]
        on = Enclosures(box)
        failing = [claim for claim in case if not accepts(Goal(box, [[claim]]), 0)]

        def smear(x: Node) -> End:
            with suppress(Rejected):
                slopes = (on[partial(claim.node, x)] for claim in failing)
                return max(max(d.hi, -d.lo) for d in slopes) * (box[x].hi - box[x].lo)
            return INF

        smears = {x: smear(x) for x in moving}
        if not all(map(is_finite, smears.values())):
            return min(moving, key=lambda x: (smears[x] == 0, cuts.get(x, 0)))
        return max(moving, key=lambda x: smears[x])


def prove(goal: Goal, budget: Budget, most: int = 2000, rewrites: bool = True) -> list[Json]:
    """A proof that `check` accepts, found by looking at no more than `most` boxes."""
    return _Search(budget, most, _MOST_REWRITES if rewrites else 0).close(lifted(goal), {})
