"""For LLW, Condition 7 holds if 1/phi' is convex where phi rises. A bound for every K follows."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...inequalities.signs.pieces import corners, derivatives, jumps, left_slope
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import INF, NEG_INF, ONE, ZERO, finite, is_finite
from ...reading import Json
from ..forms import DELTA_BINARY, rising_llw, serves_two_classes

SCOPE = Scope(every_count=True)

_WEIGHT = ("+", mpq(2), ("*", mpq(-1), "eps"))
BOUND = ("*", _WEIGHT, ("delta_binary", ("*", "eps", ("^", _WEIGHT, mpq(-1)))))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule from")
    phi = rising_llw(known)
    start = NEG_INF if step["from"] is None else reading.rational(step["from"])
    falls = not is_finite(start) or left_slope(phi, start).hi <= 0
    require(falls, "phi may rise before that point")
    require(not corners(phi, start, INF), "phi was not shown to be differentiable where it rises")
    steps = jumps(phi, 2, start, INF).values()
    require(all(rise.hi <= 0 for rise in steps), "1/phi' was not shown to be convex at a join")
    slopes = derivatives(phi, 1, start, INF)
    for slope in slopes:
        bend = slope.derivative()
        curvature = bend * bend * 2 - slope * bend.derivative()  # phi'^3 (1/phi')''
        require(is_non_negative(curvature), "1/phi' was not shown to be convex")
    yield from map(Property, ("condition7", "condition2", "calibrated"))

    is_hinge = all(slope.derivative().is_zero for slope in slopes)
    if is_hinge and known.problem.classes != 2:
        yield Property("order_preserving", False)
    if serves_two_classes(known):
        yield Bound(BOUND, ZERO, ONE)
        if is_hinge:
            yield Property("condition4")
            line = ("*", finite((slopes[-1].limit(INF) * -start).lo), "eps")
            yield from (Bound(bound, ZERO, ONE) for bound in (DELTA_BINARY, line))
