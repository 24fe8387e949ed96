"""A proof for a part of the parameters' ranges, or for one value of each."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..parts import MOST_PARTS, Part, derived
from ..ranges import narrowed, read_ranges

SCOPE = Scope(every_count=True, parameters=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule parameters steps")
    require(len(known.every(Part)) < MOST_PARTS, f"a family has over {MOST_PARTS} parts")
    ranges = read_ranges(step["parameters"])
    yield Part(ranges, derived(narrowed(known.problem, ranges), step["steps"]))
