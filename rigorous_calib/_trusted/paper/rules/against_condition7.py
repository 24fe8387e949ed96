"""For LLW, a tie at a level above 0 that costs less than the tie at 0 refutes Condition 7."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import Node, linear
from ...inequalities.signs.pieces import least, value
from ...intervals.ends import ZERO
from ...intervals.interval import REALS
from ...reading import Json
from ...rewrites.standard import replace
from ...theorems.forms import convex_llw

SCOPE = Scope(every_count=True)


def parted(phi: Node, p: mpq, level: mpq) -> Node:
    """The risk of two classes of probabilities p and 0 with scores level + T and level - T."""
    return linear(
        (weight, replace(phi, {T: linear([(way, T)], level)}))
        for weight, way in ((1 - p, 1), (1, -1))
    )


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule p shift level bracket")
    p, shift, level = (reading.rational(step[key]) for key in ("p", "shift", "level"))
    require(0 <= p <= 1, "p is not a probability")
    require(level >= 0, "the level of the tie is negative")
    phi = convex_llw(known)
    origin, raised = parted(phi, p, ZERO), parted(phi, p, level)
    at_origin = value(origin, ZERO) - value(origin, shift)
    at_level = value(raised, ZERO) - least(raised, REALS, *reading.rationals(step["bracket"], 2))
    require(at_level.hi < at_origin.lo, "the tie at that level was not shown to cost less")
    yield Property("condition7", False)
    if known.problem.classes != 2:
        yield Property("condition2", False)
