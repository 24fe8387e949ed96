"""A separable loss is defined, and it is bounded below if the terms of q = 0 and 1 are."""

from collections.abc import Iterator

from ... import limits, reading
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...intervals.ends import ONE, ZERO
from ...reading import Json
from ..terms import recognised

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    classes = reading.record(step, "rule classes least")["classes"]
    if classes != "all":
        reading.integer(classes, 2, limits.CLASSES)
    recognised(known, classes).least_each((ZERO, ONE), step["least"])
    yield Admissible(classes)
