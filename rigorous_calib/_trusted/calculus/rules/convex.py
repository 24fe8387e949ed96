"""For a convex loss, unnamed classes of equal probability may share one score."""

from collections.abc import Iterator

from ... import limits, reading
from ...checker.facts import Fact, Facts, Poolable
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..convexity import is_convex
from ..relative import numbered_classes

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    classes = reading.integer(reading.record(step, "rule classes")["classes"], 2, limits.CLASSES)
    loss = known.problem.loss
    numbered_classes(loss)  # writing the loss out keeps each of these in a group of its own
    require(is_convex(loss, classes), "counts need a convex loss")
    yield Poolable(classes)
