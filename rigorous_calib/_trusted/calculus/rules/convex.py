"""For a symmetric convex loss, classes of equal probability may share one score."""

from collections.abc import Iterator

from ... import limits, reading
from ...checker.facts import Fact, Facts, Poolable
from ...checker.scope import Scope
from ...errors import require
from ...formulas.tree import is_symmetric
from ...reading import Json
from ..convexity import is_convex

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    classes = reading.integer(reading.record(step, "rule classes")["classes"], 2, limits.CLASSES)
    loss = known.problem.loss
    require(is_symmetric(loss) and is_convex(loss, classes), "counts need a convex loss")
    yield Poolable(classes)
