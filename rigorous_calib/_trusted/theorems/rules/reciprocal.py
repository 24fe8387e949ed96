"""For a loss psi(t_y) on the simplex whose 1/|psi'| is convex, delta_max >= delta_binary."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...inequalities.signs.pieces import derivatives
from ...inequalities.signs.prover import is_non_negative, is_positive
from ...intervals.ends import ONE, ZERO
from ...reading import Json
from ..forms import DELTA_BINARY, serves_two_classes
from ..simplex import own_term

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule")
    slopes = derivatives(own_term(known), 1, ZERO, ONE)
    require(len(slopes) == 1, "psi has a kink")
    slope = slopes[0]
    bend = slope.derivative()
    require(is_positive(slope * -1), "psi was not shown to fall")
    # With the convexity below, this says that 1/|psi'| tends to 0 at 0.
    require(is_non_negative(bend * slope.field.t + slope), "t |psi'| was not shown never to rise")
    curvature = bend * bend * 2 - slope * bend.derivative()  # |psi'|^3 (1/|psi'|)''
    require(is_non_negative(curvature), "1/|psi'| was not shown to be convex")
    known.require_admissible(2)
    require(serves_two_classes(known), "psi depends on K")
    yield Property("calibrated")
    yield Bound(DELTA_BINARY, ZERO, ONE)
