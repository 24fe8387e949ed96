"""delta_max >= a formula on a range, piece by piece, from floors and from other bounds."""

from collections.abc import Iterator
from itertools import pairwise

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..bound import read_bound, read_range
from ..comparison import Comparison
from ..definition import require_defined

SCOPE = Scope(every_count=True, any_target=True, parameters=True)


def read_pieces(value: Json, lo: mpq, hi: mpq) -> list[tuple[mpq, mpq]]:
    cuts = reading.rationals(value)
    require(len(cuts) <= limits.KNOTS, f"a comparison has over {limits.KNOTS} cuts")
    pieces = list(pairwise([lo, *cuts, hi]))
    require(not cuts or all(a < b for a, b in pieces), "the cuts do not increase inside the range")
    return pieces


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule bound eps cuts")
    bound = read_bound(step["bound"], known.problem.leaves)
    lo, hi = read_range(step["eps"], known.problem.target.largest_regret)
    pieces = read_pieces(step["cuts"], lo, hi)
    node = require_defined(known, bound, known.problem.classes, lo, hi)
    comparison = Comparison(known)
    for a, b in pieces:
        require(comparison.holds(node, a, b), f"the bound does not follow for eps from {a} to {b}")
    yield Bound(bound, lo, hi)
