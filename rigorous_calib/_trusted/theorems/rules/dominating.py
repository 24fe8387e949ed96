"""`dominated` from above: a bound that lies over a known roof, and may touch it at 0."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.bound import read_bound, read_range
from ...claims.facts import Roof
from ...claims.roofs import require_roof
from ...inequalities.goals import check
from ...reading import Json
from .dominated import goal

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule given bound eps proof")
    given, bound = read_bound(step["given"]), read_bound(step["bound"])
    lo, hi = read_range(step["eps"])
    require_roof(known, given, lo, hi)
    check(goal(known, bound, given, lo, hi), step["proof"])
    yield Roof(bound, lo, hi, known.problem.classes)
