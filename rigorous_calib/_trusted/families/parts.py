"""What is known on parts of the parameters' ranges."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

from gmpy2 import mpq

from .. import reading
from ..checker.facts import Fact, Facts
from ..checker.steps import after
from ..intervals.ends import ONE, bits
from ..problem.problem import Problem
from ..reading import Json
from ..work import spend
from .ranges import Ranges

MOST_PARTS = 1000


@dataclass(frozen=True)
class Part(Fact):
    """These facts hold for each value of the parameters in these ranges, and for no other."""

    ranges: Ranges
    known: Facts


def derived(problem: Problem, steps: Json) -> Facts:
    """What a proof of its own shows about another problem. It starts with no fact."""
    known = Facts(problem)
    for step in reading.array(steps):
        known = after(known, step)
    return known


def volume(ranges: Ranges) -> mpq:
    return prod((hi - lo for _, lo, hi in ranges), start=ONE)


def overlap(one: Ranges, other: Ranges) -> bool:
    spend(4 + 4 * len(one), sum(bits(x.lo) + bits(x.hi) for x in (*one, *other)) // 4)
    return all(max(a.lo, b.lo) < min(a.hi, b.hi) for a, b in zip(one, other, strict=True))


def fill(parts: Sequence[Ranges], whole: Ranges) -> bool:
    """For closed boxes inside the whole: whether they tile it, and so leave no value out."""
    are_apart = not any(overlap(*pair) for pair in combinations(parts, 2))
    return are_apart and sum(map(volume, parts)) == volume(whole) > 0
