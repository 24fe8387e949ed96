"""A tree of cells that covers the simplex: a floor under delta_max."""

from collections.abc import Iterator
from itertools import pairwise
from types import MappingProxyType

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Fact, Facts
from ...checker.knots import Knots
from ...checker.scope import Scope
from ...errors import require
from ...intervals.ends import INF
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ..cells import Cover, Grow, Site, grown
from ..clearance import Bounds, Leaf
from ..polytopes import roots

SCOPE = Scope(any_target=True)


def _floor(value: Json, largest: mpq) -> Knots:
    knots = tuple((e, v) for e, v in (reading.rationals(knot, 2) for knot in reading.array(value)))
    require(len(knots) <= limits.KNOTS, f"a floor has over {limits.KNOTS} knots")
    is_inside = bool(knots) and knots[0][0] >= 0 and knots[-1][0] <= largest
    require(is_inside, f"a floor leaves [0, {largest}]")
    rises = all(a[0] < b[0] and a[1] <= b[1] for a, b in pairwise(knots))
    require(rises, "a floor must not decrease")
    return knots


def apply(step: Json, known: Facts, grow: Grow = grown) -> Iterator[Fact]:
    reading.record(step, "rule view floor roots")
    problem = known.problem
    size = reading.integer(problem.classes, 2, limits.COVER_CLASSES)
    known.require_admissible(size)
    model = model_for(known, one_each(size), step["view"])
    floor = _floor(step["floor"], problem.target.largest_regret)
    cases = roots(problem, size, floor[0][0])
    leaves: dict[int, Leaf] = {}
    listed: dict[int, tuple[Bounds, ...]] = {}
    count, forgotten = 0, INF
    for (case, cell), part in zip(cases, reading.array(step["roots"], len(cases)), strict=True):
        earlier = listed.get(case.predicted, ())
        site = Site(model, floor, [Leaf(cell, case.best, case.predicted)], earlier)
        growth = grow(site, reading.record(part, "cells vertices"))
        leaves |= {count + n: leaf for n, leaf in growth.leaves.items()}
        listed[case.predicted] = (*earlier, growth.listed)
        count += growth.count
        forgotten = min(forgotten, growth.forgotten)
    least = min([forgotten, *(leaf.clearance for leaf in leaves.values())])
    cover = Cover(
        floor, MappingProxyType(leaves), count, least, forgotten, MappingProxyType(listed)
    )
    yield from (cover, cover.proved())
