"""A tree of cells. Each leaf keeps its bound, so that it can be refined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from .. import limits, reading
from ..checker.facts import Fact, Floor
from ..checker.knots import Knots
from ..errors import require
from ..intervals.ends import NEG_INF, End, finite
from ..pointwise.model import Model
from ..problem.target import Point
from ..reading import Json
from .clearance import Leaf, clearance_of
from .polytopes import HalfSpace


@dataclass(frozen=True, eq=False)
class Cover(Fact):
    """The cells of `leaves` fill the roots. Leaves are numbered as they are listed."""

    floor: Knots
    leaves: MappingProxyType[int, Leaf] = field(default_factory=lambda: MappingProxyType({}))
    count: int = 0
    # Lower bounds on G_j(p), by j and p.
    wrong: Mapping[int, MappingProxyType[Point, End]] = field(default_factory=dict)
    allowance: int = limits.DERIVED_VERTICES  # how many more vertices the cuts may derive
    replaces_earlier = True

    def proved(self) -> Floor:
        least = finite(min(leaf.clearance for leaf in self.leaves.values()))
        return Floor(tuple((eps, value + least) for eps, value in self.floor))


def _cells(
    tops: Sequence[Leaf], entries: Json, size: int, most: int, g: Mapping[Point, End]
) -> list[tuple[Leaf, Json]]:
    """The leaves of trees listed depth first, the part below a cut before the part above."""
    pending, found = [top.told(g) for top in reversed(tops)], []
    for entry in entries:
        require(bool(pending), "a cover goes on after its last cell")
        leaf = pending.pop()
        if type(entry) is dict and "cut" in entry:
            normal = reading.rationals(reading.record(entry, "cut at")["cut"], size)
            below, above = leaf.split(HalfSpace(normal, reading.rational(entry["at"])), g)
            require(bool(below.cell.vertices and above.cell.vertices), "a cut misses its cell")
            most -= len(below.cell.vertices) + len(above.cell.vertices)
            require(most >= 0, "the cuts derive too many vertices")
            pending += [above, below]
        else:
            found.append((leaf, entry))
    require(not pending, "a cell of the simplex is not covered")
    return found


def divided(
    cover: Cover, model: Model, tops: Sequence[Leaf], part: Json, gone: Sequence[int] = ()
) -> Cover:
    """The cover with the leaves of one tree over each top, and without the leaves `gone`."""
    cells, vertices = reading.array(part["cells"]), reading.array(part["vertices"])
    j = tops[0].predicted
    require(all(top.predicted == j for top in tops), "the leaves predict different classes")
    wrong = cover.wrong[j].copy() if j in cover.wrong else {}
    for coordinates, proof in (reading.array(entry, 2) for entry in vertices):
        p = model.distribution(coordinates)
        before: End = wrong.get(p, NEG_INF)
        wrong[p] = max(before, model.least(p, proof, j))
    allowance = cover.allowance + limits.DERIVED_FOR_EACH_ENTRY * (len(cells) + len(vertices))
    leaves, count = cover.leaves.copy(), cover.count
    for leaf, entry in _cells(tops, cells, model.size, allowance, wrong):
        clearance = max(leaf.clearance, clearance_of(model, cover.floor, leaf, entry))
        leaves[count] = leaf._replace(clearance=clearance)
        allowance -= len(leaf.cell.vertices)
        count += 1
    for number in gone:
        del leaves[number]
    bounds = MappingProxyType({**cover.wrong, j: MappingProxyType(wrong)})
    return Cover(cover.floor, MappingProxyType(leaves), count, bounds, allowance)
