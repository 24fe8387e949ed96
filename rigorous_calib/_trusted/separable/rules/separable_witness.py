"""A witness for a separable loss, with equal classes listed once: a ceiling over delta_max."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Ceiling, Fact, Facts, Witness
from ...checker.scope import Scope
from ...errors import require
from ...formulas.ranges import span
from ...intervals.elementary import exp
from ...intervals.ends import ONE, ZERO, End, finite
from ...intervals.interval import Interval, point
from ...reading import Json
from ..terms import Terms, recognised

SCOPE = Scope(every_count=True)


def _coordinates(terms: Terms, scores: Sequence[mpq], counts: Sequence[int]) -> list[Interval]:
    sharpness = terms.form.sharpness
    if sharpness is None:
        return [point(terms.inside(s)) for s in scores]
    powers = [exp(sharpness * (s - max(scores))) for s in scores]
    total = sum((x * mpq(n) for x, n in zip(powers, counts, strict=True)), point(ZERO))
    share = Interval(1 / finite(total.hi), 1 / finite(total.lo))
    return [Interval(x.lo * share.lo, min(x.hi * share.hi, ONE)) for x in powers]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes best predicted scores counts points")
    classes = reading.integer(step["classes"], 2, limits.CLASSES)
    require(known.problem.classes in ("all", classes), "the witness has another class count")
    known.require_admissible(classes)
    terms = recognised(known, classes)
    counts = [reading.integer(n, 1, classes) for n in reading.array(step["counts"])]
    require(len(counts) <= limits.EXPANDED_CLASSES, "the witness has too many groups")
    require(sum(counts) == classes, "the counts do not add up to K")
    i, j = (reading.integer(step[key], 0, len(counts) - 1) for key in ("best", "predicted"))
    scores = reading.rationals(step["scores"], len(counts))
    require(known.problem.scores.contains(scores, counts), "the scores are not in the score set")
    require(scores[j] == max(scores), "the witness does not predict that class")
    coordinates = _coordinates(terms, scores, counts)
    points, knots = [], []
    for entry in reading.array(step["points"]):
        p = reading.rationals(reading.record(entry, "p least")["p"], len(counts))
        mass = sum(n * q for n, q in zip(counts, p, strict=True))
        require(min(p) >= 0 and mass == 1, "p is not a distribution")
        multiplier, least = terms.least_each(p, entry["least"])
        excess: End = multiplier * (terms.form.total or ZERO)
        for n, q, t, h in zip(counts, p, coordinates, least, strict=True):
            excess += n * (span(terms.form.term(q), t.lo, t.hi).hi - h)
        points.append(p)
        knots.append((p[i] - p[j], finite(excess, "the witness has an infinite risk")))
    rises = all(a[0] < b[0] for a, b in pairwise(knots))
    require(bool(knots) and rises and knots[0][0] >= 0, "the gaps of a witness must increase")
    yield Ceiling(tuple(counts), tuple(knots), Witness(scores), j, tuple(points))
