"""Measured from s_y, intervals show that a loss is defined and bounded below on all real scores."""

from collections.abc import Iterator

from ... import limits, reading
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...intervals.ends import is_finite
from ...reading import Json
from ..relative import relative

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    classes = reading.record(step, "rule classes")["classes"]
    if classes != "all":
        reading.integer(classes, 2, limits.CLASSES)
    require(known.problem.with_classes(classes).has_room, "the sum leaves the scores no room")
    least = relative(known.problem.loss, classes).values.lo
    require(is_finite(least), "the loss was not shown to be bounded below")
    yield Admissible(classes)
