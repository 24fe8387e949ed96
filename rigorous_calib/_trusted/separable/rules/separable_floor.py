"""A floor under delta_max for a separable loss, from two classes and one multiplier.

The pairs (p_1, p_2) with their gap in a range are cut into strips. In each strip, two fences hold
the multiplier l, and the vertex rule bounds 2 h(m, l) - h(p_1, l) - h(p_2, l) between them.
"""

from collections.abc import Iterator
from itertools import pairwise

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Fact, Facts, Floor
from ...checker.scope import Scope
from ...errors import require
from ...intervals.ends import ONE, ZERO, finite
from ...problem.problem import Classes
from ...reading import Json
from ..fences import Pair, Strip
from ..terms import recognised

SCOPE = Scope(every_count=True)


def pair(gap: mpq, share: mpq) -> Pair:
    """The two probabilities with this gap, when the smaller has this share of its most."""
    second = share * (1 - gap) / 2
    return second + gap, second


def first_share(classes: Classes, gap: mpq) -> mpq:
    """Up to this gap, a smaller share would leave some other class more probable than the best."""
    if classes == "all" or gap == 1:
        return mpq(int(classes == 2))
    return max(ZERO, ((1 + gap) / classes - gap) * 2 / (1 - gap))


def _multipliers(strip: Strip, proof: Json) -> list[mpq]:
    """A path of multipliers that passes an optimal one, for every p in the strip."""
    if strip.terms.form.total is None:
        reading.record(proof, "to witnesses")
        return [ZERO, ZERO]
    reading.record(proof, "to witnesses multipliers below above", "pivot")
    path = list(reading.rationals(proof["multipliers"]))
    require(len(path) >= 2 and path == sorted(path), "the multipliers of a strip must rise")
    require(strip.terms.convex, "the terms were not shown to be convex")
    strip.check_fence(-1, path[0], proof["below"])
    strip.check_fence(1, path[-1], proof["above"])
    return path


def _vertices(strip: Strip, proof: Json, h: dict[Pair, mpq]) -> Iterator[tuple[mpq, mpq]]:
    """(gap, bound on the excess) at each vertex of each cell."""
    terms, cells = strip.terms, list(pairwise(_multipliers(strip, proof)))
    flattens = terms.form.total is not None and not terms.form.term(ONE).variables
    # On one side of the pivot, G is bounded with the pivot as its multiplier.
    side, pivot, overshoots = 0, ZERO, [ZERO] * len(strip.corners)
    if "pivot" in proof:
        given = reading.record(proof["pivot"], "multiplier serves line cuts")
        side = 1 if reading.choice(given["serves"], ("above", "below")) == "above" else -1
        pivot = reading.rational(given["multiplier"])
        overshoots = strip.overshoots(side, pivot, given)
    for ends, witness in zip(cells, reading.array(proof["witnesses"], len(cells)), strict=True):
        scores = reading.rationals(witness, 2)
        (psi_1, phi_1), (psi_2, phi_2) = map(terms.values, scores)
        pivots = side != 0 and all(side * (end - pivot) >= 0 for end in ends)
        for multiplier in set(ends):
            own = pivot if pivots else multiplier
            require((flattens and own <= 0) or terms.psi_falls, "psi was not shown never to rise")
            for (first, second), overshoot in zip(strip.corners, overshoots, strict=True):
                vertex = (first + second) / 2, own
                require(vertex in h, "a vertex has no entry in 'least'")
                risk = first * psi_1.hi + phi_1.hi + second * psi_2.hi + phi_2.hi
                risk += multiplier * sum(scores) + (multiplier - own) * overshoot
                yield first - second, 2 * h[vertex] - finite(risk, "a witness has an infinite risk")


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule eps least strips")
    classes = known.problem.classes
    known.require_admissible(classes)
    terms = recognised(known, classes)
    low, high = reading.rationals(step["eps"], 2)
    require(0 < low <= high <= 1, "the gaps are not a range in (0, 1]")
    h = {}
    for q, multiplier, points in (reading.array(x, 3) for x in reading.array(step["least"])):
        vertex = reading.rational(q), reading.rational(multiplier)
        h[vertex] = terms.least(*vertex, reading.rationals(points))
    bounds: dict[mpq, list[mpq]] = {low: [], high: []}
    start = first_share(classes, high)
    for proof in reading.array(step["strips"]):
        reading.record(proof, "to", "witnesses multipliers below above pivot")
        end = reading.rational(proof["to"])
        require(start <= end <= 1, "the strips must rise to the share 1")
        strip = Strip(terms, classes, [pair(gap, x) for gap in bounds for x in (start, end)])
        for gap, bound in _vertices(strip, proof, h):
            bounds[gap].append(bound)
        start = end
    require(start == 1 and bool(bounds[low]), "the strips stop short of the share 1")
    at_low = min(bounds[low])
    yield Floor(tuple((gap, max(at_low, min(found))) for gap, found in bounds.items()))
