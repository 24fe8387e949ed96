"""Parts of the parameters' ranges: how they are cut, sampled and joined."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations, product

from ..._trusted.families.ranges import Ranges, read_ranges, restricted
from ..._trusted.problem.problem import Parameter, Problem
from ..._trusted.reading import Json
from ..claims.inequality import Inequality
from ..claims.pieces import middle
from ..fractions import simplest_between

Claim = Inequality | None  # None stands for "calibrated"


def to_json(ranges: Ranges) -> dict[str, Json]:
    return {name: [str(lo), str(hi)] for name, lo, hi in ranges}


def values_of(point: Ranges) -> dict[str, str]:
    return {name: str(lo) for name, lo, _ in point}


def point_of(values: dict[str, str]) -> Ranges:
    return read_ranges({name: [x, x] for name, x in values.items()})


def claim_on(claim: Claim, problem: Problem, part: Ranges) -> Claim:
    return claim and replace(claim, bound=restricted(claim.bound, problem, part))


def corners(ranges: Ranges) -> list[Ranges]:
    return list(product(*([Parameter(name, x, x) for x in (lo, hi)] for name, lo, hi in ranges)))


def centre(ranges: Ranges) -> Ranges:
    """A point in simple fractions, since it may become an exponent."""
    return tuple(Parameter(name, middle(lo, hi), middle(lo, hi)) for name, lo, hi in ranges)


def simplest(ranges: Ranges) -> Ranges:
    values = ((name, simplest_between(lo, hi)) for name, lo, hi in ranges)
    return tuple(Parameter(name, x, x) for name, x in values)


def halves(ranges: Ranges, depth: int) -> list[Ranges]:
    """The parameters are cut in turn."""
    i = depth % len(ranges)
    side = ranges[i]
    cut = centre(ranges)[i].lo
    sides = side._replace(hi=cut), side._replace(lo=cut)
    return [(*ranges[:i], half, *ranges[i + 1 :]) for half in sides]


def _union(one: Ranges, other: Ranges) -> Ranges | None:
    differing = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
    if len(differing) != 1 or differing[0][0].hi != differing[0][1].lo:
        return None
    return tuple(a._replace(hi=b.hi) for a, b in zip(one, other, strict=True))


def joined(parts: Iterable[Ranges]) -> list[Ranges]:
    """Neighbours that make one box are given as that box."""
    boxes = set(parts)
    while found := next(
        ((a, b, both) for a, b in permutations(sorted(boxes), 2) if (both := _union(a, b))), None
    ):
        boxes = boxes - set(found[:2]) | {found[2]}
    return sorted(boxes)
