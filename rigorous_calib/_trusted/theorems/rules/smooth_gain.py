"""A parabola under delta_max down to eps = 0, for a symmetric loss that is smooth at ties."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...inequalities.goals import check
from ...intervals.ends import ZERO
from ...reading import Json
from ..slices import slice_goals

SCOPE = Scope()


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule coordinates constant end reach proofs")
    known.require_admissible(known.problem.classes)
    on_simplex = reading.choice(step["coordinates"], ("scores", "simplex")) == "simplex"
    constant, end, reach = (reading.rational(step[key]) for key in ("constant", "end", "reach"))
    goals = slice_goals(known.problem, on_simplex, constant, end, reach)
    for goal, proof in zip(goals, reading.array(step["proofs"], len(goals)), strict=True):
        check(goal, proof)
    yield Property("calibrated")
    yield Bound(("*", constant, ("^", "eps", mpq(2))), ZERO, end)
