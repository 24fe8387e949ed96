"""A separable loss is defined, and it is bounded below if the terms of q = 0 and 1 are."""

from ... import limits, reading
from ...checker.facts import Knowledge
from ...intervals.ends import ONE, ZERO
from ...reading import Json
from ..terms import recognised


def apply(step: Json, known: Knowledge) -> None:
    classes = reading.record(step, "rule classes least")["classes"]
    if classes != "all":
        reading.integer(classes, 2, limits.CLASSES)
    recognised(known, classes).least_each((ZERO, ONE), step["least"])
    known.admissible.add(classes)
