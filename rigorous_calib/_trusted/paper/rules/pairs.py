"""Encloses J(m, eps) at several m. That bounds the best zeta, and may refute Conditions 4 and 8."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property, Value, properties
from ...errors import require
from ...intervals.ends import HALF, ZERO, End
from ...intervals.interval import Interval
from ...reading import Json
from ...separable.terms import recognised
from ...theorems.forms import decoupled, serves_two_classes

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule eps means scores")
    decoupled(known, known.problem.classes)
    terms = recognised(known, known.problem.classes)
    eps, means = reading.rational(step["eps"]), reading.rationals(step["means"])
    require(0 < eps <= 1 and bool(means), "eps is not in (0, 1], or there is no mean")
    ends = pairwise([eps / 2, *means, HALF])
    require(all(a <= b for a, b in ends), "the means do not rise from eps/2 to 1/2")
    offsets = (ZERO, eps / 2, -eps / 2)

    def risk(q: mpq, t: mpq) -> End:
        psi, phi = terms.values(t)
        return (psi * q + phi).hi

    h, witnesses, gaps = [], [], []
    for m, entry in zip(means, reading.array(step["scores"], len(means)), strict=True):
        near = [reading.rationals(points, 3) for points in reading.array(entry, 3)]
        tie, first, second = (
            Interval(terms.least(m + u, ZERO, t), risk(m + u, t[1]))
            for u, t in zip(offsets, near, strict=True)
        )
        h.append(tie.lo)
        witnesses.append((near[1][1], near[2][1]))
        gaps.append(tie + tie - first - second)

    def floor(i: int, scores: tuple[mpq, mpq]) -> End:
        """With the scores fixed, this lower bound on J is concave in m."""
        return 2 * h[i] - sum(map(risk, (means[i] + u for u in offsets[1:]), scores))

    lower: End = ZERO
    if means[-1] == HALF and properties(known).get("condition8"):
        lower = gaps[-1].lo
    elif len(means) > 1 and (means[0], means[-1]) == (eps / 2, HALF):
        cells = pairwise(range(len(means)))
        lower = min(max(min(floor(i, witnesses[j]) for i in c) for j in c) for c in cells)
    lowest = list(accumulate((gap.hi for gap in gaps), min))
    yield Value(("zeta", eps), max(lower, ZERO), lowest[-1])
    if any(before < gap.lo for before, gap in zip(lowest, gaps, strict=True)):
        yield Property("condition8", False)
    if means[-1] == HALF and lowest[-1] < gaps[-1].lo and serves_two_classes(known):
        yield Property("condition4", False)
