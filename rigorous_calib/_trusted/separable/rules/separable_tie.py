"""Each term of a separable risk is least at a given coordinate, and those predict a wrong class."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Zero
from ...errors import require
from ...formulas.graph import Node, linear
from ...inequalities.signs.pieces import derivatives, is_monotone, value
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import INF, NEG_INF, End, finite, is_finite
from ...reading import Json
from ..groups import read_groups
from ..terms import recognised

SCOPE = Scope(every_count=True)


def _end(text: Json) -> End:
    return INF if text == "inf" else NEG_INF if text == "-inf" else reading.rational(text)


def _is_least(term: Node, lo: End, t: End, hi: End) -> bool:
    """At an end of the interval, the term's value is its limit."""
    if is_monotone(term, -1, lo, t) and is_monotone(term, 1, t, hi):
        return True
    if not is_finite(t):
        return False
    above = linear([(1, term)], -finite(value(term, t).hi))
    return all(map(is_non_negative, derivatives(above, 0, lo, hi)))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes counts p coordinates multiplier")
    counts, p = read_groups(step, known)
    classes = sum(counts)
    known.require_admissible(classes)
    form = recognised(known, classes).form
    gap = p[0] - max(p[1:])
    require(gap > 0, "the first group is not the most probable")
    # Without a sum, the other classes take their best coordinates whatever these two do.
    listed = 2 if form.total is None else len(counts)
    coordinates = list(map(_end, reading.array(step["coordinates"], listed)))
    require(coordinates[0] <= coordinates[1], "the first group leads the second")
    multiplier = reading.rational(step["multiplier"])
    if form.total is None or {INF, NEG_INF} <= set(coordinates):
        require(multiplier == 0, "a multiplier needs finite coordinates with a fixed sum")
    else:
        total = sum(n * finite(t) for n, t in zip(counts, coordinates, strict=True))
        require(total == form.total, "the coordinates miss the fixed sum")
    lo, hi = form.interval.lo, form.interval.hi
    for q, t in zip(p, coordinates, strict=False):
        require(lo <= t <= hi, "a coordinate lies outside its interval")
        term = linear([(1, form.term(q)), (multiplier, T)])
        require(_is_least(term, lo, t, hi), "a term was not shown to be least at its coordinate")
    yield Zero(classes, gap)
