"""A floor under delta_max for a separable loss, from two classes and one multiplier.

The pairs (p_1, p_2) with their gap in a range are cut into strips. In each strip, two fences hold
the multiplier, and the vertex rule bounds 2 h(m, l) - h(p_1, l) - h(p_2, l) between them.
"""

from itertools import pairwise, product

from gmpy2 import mpq

from ... import reading
from ...errors import require
from ...intervals.ends import ONE, ZERO
from ...problem.problem import Classes
from ...reading import Json
from ..knowledge import Knowledge
from ..separable.fences import Pair, check_fence
from ..separable.terms import Terms, recognised


def pair(gap: mpq, share: mpq) -> Pair:
    """The two probabilities with this gap, when the smaller has this share of its most."""
    second = share * (1 - gap) / 2
    return second + gap, second


def first_share(classes: Classes, gap: mpq) -> mpq:
    """Up to this gap, a smaller share would leave some other class more probable than the best."""
    if classes == "all" or gap == 1:
        return mpq(int(classes == 2))
    return max(ZERO, ((1 + gap) / classes - gap) * 2 / (1 - gap))


def _multipliers(terms: Terms, classes: Classes, corners: list[Pair], strip: Json) -> list[mpq]:
    """A path of multipliers that passes an optimal one, for every p in the strip."""
    if terms.form.total is None:
        reading.record(strip, "to witnesses")
        require(terms.psi_falls, "psi was not shown to be non-increasing")
        return [ZERO, ZERO]
    reading.record(strip, "to witnesses multipliers below above")
    path = list(reading.rationals(strip["multipliers"]))
    require(len(path) >= 2 and path == sorted(path), "the multipliers of a strip must rise")
    require(terms.convex, "the terms were not shown to be convex")
    flattens = not terms.form.term(ONE).variables and path[-1] <= 0
    require(flattens or terms.psi_falls, "psi was not shown to be non-increasing")
    check_fence(terms, classes, corners, -1, path[0], strip["below"])
    check_fence(terms, classes, corners, 1, path[-1], strip["above"])
    return path


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule eps least strips")
    classes = known.problem.classes
    known.require_admissible(classes)
    terms = recognised(known, classes)
    low, high = reading.rationals(step["eps"], 2)
    require(0 < low <= high <= 1, "the gaps are not a range in (0, 1]")
    h = {}
    for entry in map(reading.rationals, reading.array(step["least"])):
        require(len(entry) >= 2, "an entry of 'least' lacks its probability or multiplier")
        h[entry[:2]] = terms.least(entry[0], entry[1], entry[2:])
    bounds: dict[mpq, list[mpq]] = {low: [], high: []}
    start = first_share(classes, high)
    for strip in reading.array(step["strips"]):
        end = reading.rational(
            reading.record(strip, "to witnesses", "multipliers below above")["to"]
        )
        require(start <= end <= 1, "the strips must rise to the share 1")
        corners = [pair(gap, share) for gap in bounds for share in (start, end)]
        cells = list(pairwise(_multipliers(terms, classes, corners, strip)))
        for ends, witness in zip(cells, reading.array(strip["witnesses"], len(cells)), strict=True):
            scores = reading.rationals(witness, 2)
            (psi_1, phi_1), (psi_2, phi_2) = map(terms.values, scores)
            for (first, second), multiplier in product(corners, set(ends)):
                vertex = (first + second) / 2, multiplier
                require(vertex in h, "a vertex has no entry in 'least'")
                risk = first * psi_1.hi + phi_1.hi + second * psi_2.hi + phi_2.hi
                bounds[first - second].append(2 * h[vertex] - risk - multiplier * sum(scores))
        start = end
    require(start == 1 and bool(bounds[low]), "the strips stop short of the share 1")
    at_low = min(bounds[low])
    known.floors.append(tuple((gap, max(at_low, min(found))) for gap, found in bounds.items()))
