"""Replaces some leaves of the last cover by trees, which may raise its floor."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ..cells import Cover, divided

SCOPE = Scope(any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule view leaves cells vertices")
    require(bool(known.every(Cover)), "there is no cover to refine")
    (cover,) = known.every(Cover)
    numbers = [reading.integer(n, 0, cover.count) for n in reading.array(step["leaves"])]
    distinct = len(numbers) == len(set(numbers)) > 0
    require(distinct and all(n in cover.leaves for n in numbers), "those are not distinct leaves")
    model = model_for(known, one_each(known.problem.classes), step["view"])
    cover = divided(cover, model, [cover.leaves[n] for n in numbers], step, numbers)
    yield from (cover, cover.proved())
