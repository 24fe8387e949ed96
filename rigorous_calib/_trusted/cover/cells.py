"""A tree of cells. Each leaf keeps its bounds, so that it can be refined."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from .. import reading
from ..checker.facts import Fact, Floor
from ..checker.knots import Knots
from ..errors import require
from ..intervals.ends import INF, NEG_INF, End, finite
from ..pointwise.model import Model
from ..problem.target import Point
from ..reading import Json
from .clearance import Bounds, Leaf, clearance_of
from .polytopes import HalfSpace


@dataclass(frozen=True, eq=False)
class Cover(Fact):
    """`leaves`, with those that are forgotten, fill the roots. They are numbered as listed."""

    floor: Knots
    leaves: Mapping[int, Leaf]
    count: int
    least: End  # of the clearances of them all
    forgotten: End  # the least clearance of a forgotten leaf
    listed: Mapping[int, tuple[Bounds, ...]]  # by j, for a later step that shares them
    replaces_earlier = True

    def proved(self) -> Floor:
        return Floor(tuple((eps, value + finite(self.least)) for eps, value in self.floor))


class Site(NamedTuple):
    """Leaves that predict one class, with all that the check of trees over them may use."""

    model: Model
    floor: Knots
    tops: Sequence[Leaf]
    earlier: tuple[Bounds, ...]


class Growth(NamedTuple):
    """What those trees prove. They have `count` leaves, which are numbered from 0."""

    leaves: dict[int, Leaf]
    count: int  # type: ignore[assignment]
    listed: Bounds
    forgotten: End = INF  # the least clearance of those that `leaves` does not hold


Grow = Callable[[Site, Json], Growth]


class _Best(NamedTuple):
    sources: tuple[Bounds, ...]

    def get(self, p: Point, default: End, /) -> End:
        return max([source.get(p, default) for source in self.sources])


def bounds_listed(model: Model, j: int, vertices: Json) -> dict[Point, End]:
    listed: dict[Point, End] = {}
    for coordinates, proof in (reading.array(entry, 2) for entry in reading.array(vertices)):
        p = model.distribution(coordinates)
        listed[p] = max(listed.get(p, NEG_INF), model.least(p, proof, j))
    return listed


def leaves_of(site: Site, cells: Json, g: Bounds) -> Iterator[Leaf]:
    """One tree over each top, listed depth first, the part below a cut before the part above."""
    pending = [top.told(g) for top in reversed(site.tops)]
    for entry in reading.array(cells):
        require(bool(pending), "a cover goes on after its last cell")
        leaf = pending.pop()
        if type(entry) is dict and "cut" in entry:
            normal = reading.rationals(reading.record(entry, "cut at")["cut"], site.model.size)
            below, above = leaf.split(HalfSpace(normal, reading.rational(entry["at"])), g)
            require(bool(below.cell.vertices and above.cell.vertices), "a cut misses its cell")
            pending += [above, below]
        else:
            clearance = clearance_of(site.model, site.floor, leaf, entry)
            yield leaf._replace(clearance=max(leaf.clearance, clearance))
    require(not pending, "a cell of the simplex is not covered")


def grown(site: Site, part: Json) -> Growth:
    listed = MappingProxyType(bounds_listed(site.model, site.tops[0].predicted, part["vertices"]))
    g: Bounds = _Best((listed, *site.earlier)) if site.earlier else listed
    leaves = dict(enumerate(leaves_of(site, part["cells"], g)))
    return Growth(leaves, len(leaves), listed)
