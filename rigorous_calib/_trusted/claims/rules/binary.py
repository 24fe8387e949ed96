"""Lines below delta_binary, and points above it."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...intervals.ends import HALF, finite
from ...pointwise.model import expected, model_for
from ...reading import Json
from ..facts import BinaryLine, BinaryPoint

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule view centre points")
    known.require_admissible(2)
    model = model_for(known, (1, 1), step["view"])
    centre = reading.record(step["centre"], "scores least", "direction")
    low = model.least((HALF, HALF), centre["least"])
    high = expected(model.costs(model.witness(centre)), (HALF, HALF))
    low, high = (finite(x, "H(1/2, 1/2) was not enclosed") for x in (low, high))
    for entry in reading.array(step["points"]):
        reading.record(entry, "eps scores least", "direction")
        eps = reading.rational(entry["eps"])
        require(0 < eps <= 1, "eps is outside (0, 1]")
        least = model.least(((1 + eps) / 2, (1 - eps) / 2), entry["least"])
        first, second = model.costs(model.witness(entry))
        least, first, second = (finite(x, "H was not enclosed") for x in (least, first, second))
        yield BinaryPoint(eps, high - least)
        yield BinaryLine(low - (first + second) / 2, (second - first) / 2)
