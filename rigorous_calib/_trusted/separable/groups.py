"""A distribution on a few groups of equally likely classes."""

from .. import reading
from ..checker.facts import Facts
from ..errors import require
from ..pointwise.graphs import Counts, counts_of
from ..problem.target import Point
from ..reading import Json

_MOST_GROUPS = 4


def read_groups(step: Json, known: Facts) -> tuple[Counts, Point]:
    """Entry g of p is the probability of each of counts[g] classes."""
    counts = counts_of(step)
    require(len(counts) <= _MOST_GROUPS, f"there are over {_MOST_GROUPS} groups")
    require(known.problem.classes in ("all", sum(counts)), "the step has another class count")
    p = reading.rationals(step["p"], len(counts))
    mass = sum(n * q for n, q in zip(counts, p, strict=True))
    require(min(p) >= 0 and mass == 1, "p is not a distribution")
    return counts, p
