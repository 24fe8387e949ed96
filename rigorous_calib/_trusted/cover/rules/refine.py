"""Replaces some leaves of the last cover by trees, which may raise its floor."""

from ... import reading
from ...checker.facts import Knowledge
from ...errors import Rejected, require
from ...reading import Json


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule leaves cells vertices")
    if known.cover is None:
        raise Rejected("there is no cover to refine")
    cover, place = known.cover
    numbers = [reading.integer(n, 0, cover.count) for n in reading.array(step["leaves"])]
    distinct = len(numbers) == len(set(numbers)) > 0
    require(distinct and all(n in cover.leaves for n in numbers), "those are not distinct leaves")
    cover.divide([cover.leaves[n] for n in numbers], step)
    for n in numbers:
        del cover.leaves[n]
    known.floors[place] = cover.proved_floor()
