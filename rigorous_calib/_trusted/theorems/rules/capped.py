"""A loss that costs a fixed amount for each class that does not lead has a line under delta_max."""

from collections.abc import Iterator

from ... import reading
from ...calculus.relative import relative
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.tree import is_symmetric
from ...intervals.ends import INF, ONE, ZERO, finite, is_finite
from ...intervals.interval import Interval, point
from ...reading import Json

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    lead = point(reading.rational(reading.record(step, "rule lead")["lead"]))
    loss, classes = known.problem.loss, known.problem.classes
    known.require_admissible(classes)
    require(known.problem.scores.ignores_shifts, "the scores are bounded")
    require(is_symmetric(loss), "the loss names a class")
    least = relative(loss, classes).values.lo
    beaten = relative(loss, classes, Interval(ZERO, INF)).values.lo
    require(is_finite(least) and least < beaten, "a class that does not lead may cost no more")
    # The scores in which one class leads all the others by `lead`.
    leader = relative(loss, classes, -lead, -lead).values.hi
    follower = relative(loss, classes, lead, point(ZERO)).values.hi
    require(leader <= least, "the lead was not shown to make the loss least")
    require(follower <= beaten, "the lead was not shown to cost the other classes nothing more")
    yield Property("calibrated")
    yield Bound(("*", finite(beaten - least), "eps"), ZERO, ONE)
