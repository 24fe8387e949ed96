"""Checks inequalities on a box. docs/rules/inequalities.md has the proofs."""

from collections.abc import Sequence
from typing import NamedTuple

from .. import limits, reading
from ..errors import require
from ..formulas.graph import Node, constant, scale, variable
from ..intervals.ends import ZERO, End, finite, is_finite
from ..reading import Json
from ..rewrites.standard import replace
from .bounds import first_order, has_exact_sign, is_regular, times_power
from .derivatives import CONTINUOUS, LIPSCHITZ, partial
from .parameters import parameters_in
from .spans import Box, Enclosures, Span

_LENGTHS = {"cut": 3, "case": 2, "rises": 2, "falls": 2, "times": 3, "exact": 1}


class Above(NamedTuple):
    """node >= level wherever it is defined. If strict, each limit of the node is over the level."""

    node: Node
    strict: bool = False
    level: End = ZERO

    def holds(self, on: Enclosures) -> bool:
        least = on[self.node].lo
        if least == self.level and on.span(self.node).is_above(least, self.strict):
            return True
        if least <= self.level:
            least = first_order(self.node, on)
        return bool(least > self.level if self.strict else least >= self.level)


class Goal(NamedTuple):
    """The box is a finite union of boxes, on each of which one of the cases holds whole."""

    box: Box
    cases: Sequence[Sequence[Above]]


def lifted(goal: Goal) -> Goal:
    """The goal with a variable for each parameter, so that a proof can cut its range."""
    found = parameters_in(claim.node for case in goal.cases for claim in case)
    if not found:
        return goal
    changes = {node: x for node, (x, _) in found.items()}
    cases = [[c._replace(node=replace(c.node, changes)) for c in case] for case in goal.cases]
    return Goal({**goal.box, **dict(found.values())}, cases)


def _variable(goal: Goal, number: Json) -> Node:
    x = variable(reading.integer(number, 0, limits.FORMULA_SIZE))
    require(x in goal.box, "a proof names a variable that its box does not have")
    return x


def _case(goal: Goal, number: Json) -> Sequence[Above]:
    return goal.cases[reading.integer(number, 0, len(goal.cases) - 1)]


def _cut(goal: Goal, x: Node, level: Json) -> list[Goal]:
    side, at = goal.box[x], reading.rational(level)
    require(side.lo < at < side.hi, "a cut misses its box")
    return [Goal({**goal.box, x: half}, goal.cases) for half in side.halves(at)]


def _from_face(box: Box, claim: Above, x: Node, way: int) -> list[Goal]:
    """A function that rises with x is least where x is."""
    side = box[x] if way > 0 else -box[x]
    end = finite(way * side.lo, "a face lies at infinity")
    side = side._replace(lo_open=False, hi_open=side.hi_open or not is_finite(side.hi))
    with_face = Enclosures({**box, x: side if way > 0 else -side})
    inside = Enclosures({**box, x: Span.open(box[x].lo, box[x].hi)})
    require(is_regular(claim.node, x, CONTINUOUS, with_face), "a function may jump or have a pole")
    require(is_regular(claim.node, x, LIPSCHITZ, inside), "a function may have no derivative")
    slope = scale(way, partial(claim.node, x))
    face = replace(claim.node, {x: constant(end)})
    return [Goal(inside.sides, [[Above(slope)]]), Goal(box, [[claim._replace(node=face)]])]


def _rescaled(box: Box, claim: Above, x: Node, power: Json) -> list[Goal]:
    exponent = reading.rational(power)
    require(box[x].is_above(ZERO) and box[x].is_finite, "a factor may tend to 0 or to infinity")
    return [Goal(box, [[claim._replace(node=times_power(claim.node, x, exponent))]])]


def reduced(goal: Goal, entry: Json) -> list[Goal]:
    """The goals from which this one follows, by one entry of a proof."""
    if type(entry) is not list:
        on = Enclosures(goal.box)
        require(all(claim.holds(on) for claim in _case(goal, entry)), "it fails on a box")
        return []
    kind = reading.choice(entry[0] if entry else None, _LENGTHS)
    reading.array(entry, _LENGTHS[kind])
    if kind == "cut":
        return _cut(goal, _variable(goal, entry[1]), entry[2])
    if kind == "case":
        return [Goal(goal.box, [[claim]]) for claim in _case(goal, entry[1])]
    require(len(goal.cases) == len(goal.cases[0]) == 1, f"'{kind}' takes one inequality")
    claim = goal.cases[0][0]
    if kind in ("rises", "falls"):
        return _from_face(goal.box, claim, _variable(goal, entry[1]), 1 if kind == "rises" else -1)
    require(claim.level == 0, f"'{kind}' shows only a sign")
    if kind == "times":
        return _rescaled(goal.box, claim, _variable(goal, entry[1]), entry[2])
    require(has_exact_sign(claim.node, goal.box, claim.strict), "it fails on an interval")
    return []


def check(goal: Goal, proof: Json) -> None:
    """Raises Rejected unless the entries, taken depth first, close the goal and no more."""
    pending = [(lifted(goal), 0)]
    for entry in reading.array(proof):
        require(bool(pending), "a proof goes on after its last box")
        current, depth = pending.pop()
        require(depth <= limits.TREE_DEPTH, "a proof nests too deep")
        pending += [(part, depth + 1) for part in reversed(reduced(current, entry))]
    require(not pending, "a proof leaves a box open")
