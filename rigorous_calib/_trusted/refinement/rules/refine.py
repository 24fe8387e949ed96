"""Replaces some leaves of the last cover by trees, which may raise its floor."""

from collections.abc import Iterator
from dataclasses import replace
from types import MappingProxyType

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...cover.cells import Cover, Grow, Site, grown
from ...errors import require
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ..leaves import with_leaves
from ..tables import joined

SCOPE = Scope(any_target=True)


def site_of(step: Json, known: Facts) -> Site:
    reading.record(step, "rule view leaves cells vertices", "shared")
    require(step.get("shared", True) is True, "'shared' is true, or else left out")
    require(bool(known.every(Cover)), "there is no cover to refine")
    (cover,) = known.every(Cover)
    numbers = [reading.integer(n, 0, cover.count) for n in reading.array(step["leaves"])]
    distinct = len(numbers) == len(set(numbers)) > 0
    require(distinct and all(n in cover.leaves for n in numbers), "those are not distinct leaves")
    tops = [cover.leaves[n] for n in numbers]
    j = tops[0].predicted
    require(all(top.predicted == j for top in tops), "the leaves predict different classes")
    model = model_for(known, one_each(known.problem.classes), step["view"])
    earlier = cover.listed.get(j, ()) if "shared" in step else ()
    return Site(model, cover.floor, tops, earlier)


def apply(step: Json, known: Facts, grow: Grow = grown) -> Iterator[Fact]:
    site = site_of(step, known)
    growth = grow(site, step)
    (cover,) = known.every(Cover)
    listed = {}
    if "shared" in step:
        listed = {**cover.listed, site.tops[0].predicted: (joined([*site.earlier, growth.listed]),)}
    new = {cover.count + n: leaf for n, leaf in growth.leaves.items()}
    cover = replace(
        with_leaves(cover, dict.fromkeys(step["leaves"]) | new, growth.forgotten),
        count=cover.count + growth.count,
        listed=MappingProxyType(listed),
    )
    yield from (cover, cover.proved())
