"""Steps that show admissibility, and witnesses, for a separable loss."""

import math
from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.problem.problem import Classes
from ..._trusted.problem.scores import ScoreSet
from ..._trusted.reading import Json
from ..fractions import short, snapped
from .groups import Groups, first_multiplier, multipliers, pooled
from .numbers import Stuck
from .terms import FloatTerms

_INSIDE = mpq(1, 10**9)


def _points(terms: FloatTerms, q: mpq, multiplier: mpq) -> list[mpq]:
    """The minimiser if it is a simple fraction, which keeps h exact, or else a bracket."""
    t = terms.exact(terms.minimiser(float(q), float(multiplier)))
    if terms.convex and t.denominator <= 10**5:
        zero, one = terms.trusted.slopes(t)
        slope = zero * (1 - q) + one * q + multiplier
        if slope.lo == 0 == slope.hi:
            return [t]
    return terms.brackets(q, multiplier, 40)


def _least(terms: FloatTerms, groups: Groups, candidates: Sequence[mpq]) -> Json:
    """A proof of a lower bound on H, with the first of the multipliers that gives a finite one."""
    for multiplier in candidates:
        points = [_points(terms, q, multiplier) for q in groups.p]
        with suppress(Rejected):
            if terms.total is not None:
                for q, near in zip(groups.p, points, strict=True):
                    terms.trusted.least(q, multiplier, near)
            return {"multiplier": str(multiplier), "points": [list(map(str, x)) for x in points]}
    raise Stuck


def _candidates(terms: FloatTerms, groups: Groups) -> list[mpq]:
    start = first_multiplier(terms, sum(groups.counts))
    below, above = multipliers(terms, groups, start, 1e-15)
    return [snapped(below), mpq(below), mpq(above)]


def admissible_step(terms: FloatTerms, classes: Classes) -> Json:
    """The multiplier 0 serves most losses. If any does, that of a sure class does."""
    sure = Groups((ZERO, ONE), (1 if classes == "all" else classes - 1, 1))
    try:
        least = _least(terms, sure, [ZERO])
    except Stuck:
        least = _least(terms, sure, _candidates(terms, sure))
    return {"rule": "separable", "classes": classes, "least": least}


def best_coordinates(terms: FloatTerms, groups: Groups) -> list[float]:
    start = first_multiplier(terms, sum(groups.counts))
    ends = multipliers(terms, groups, start, 1e-15)
    high, low = ([terms.minimiser(float(q), x) for q in groups.p] for x in ends)
    # Where a term is flat the minimiser jumps, and some point of the jump has the right sum.
    over, under = (sum(n * t for n, t in zip(groups.counts, x, strict=True)) for x in (high, low))
    if terms.total is None or over <= under:
        return high
    up, down = (terms.total - under) / (over - under), (over - terms.total) / (over - under)
    return [b if a == b else up * a + down * b for a, b in zip(high, low, strict=True)]


def _placed(
    terms: FloatTerms, scores: ScoreSet, counts: Sequence[int], near: list[mpq]
) -> list[mpq]:
    """Scores near these, with the second on top and the user's fixed sum."""
    found = [min(s, near[1]) for s in near]
    if scores.total is None:
        return found
    over = sum(n * s for n, s in zip(counts, found, strict=True)) - scores.total
    if terms.trusted.form.sharpness is not None:
        return [s - over / sum(counts) for s in found]
    # Rounding is undone by the classes with one score: those with the most room.
    level = max(found, key=lambda s: min(s - scores.lo, scores.hi - s))
    sharing = sum(n for n, s in zip(counts, found, strict=True) if s == level)
    return [s - over / sharing if s == level else s for s in found]


def _risk(terms: FloatTerms, groups: Groups, scores: list[mpq]) -> float:
    t = list(map(float, scores))
    sharpness = terms.trusted.form.sharpness
    if sharpness is not None:
        t = [math.exp(float(sharpness) * (s - max(t))) for s in t]
        t = [x / sum(n * x for n, x in zip(groups.counts, t, strict=True)) for x in t]
    if scores[1] < max(scores) or not all(terms.lo < x < terms.hi for x in t):
        return math.inf
    return sum(n * terms.value(float(q), 0, x) for q, n, x in zip(*groups, t, strict=True))


def _scores(
    terms: FloatTerms, scores: ScoreSet, groups: Groups, coordinates: list[float], tol: float
) -> list[mpq]:
    """The shortest scores that predict the second class at about the risk of the coordinates."""
    sharpness = terms.trusted.form.sharpness
    if sharpness is None:
        near = [terms.exact(t) for t in coordinates]
    else:
        near = [mpq(short(math.log(t / max(coordinates)), 50)) / sharpness for t in coordinates]
    best = _placed(terms, scores, groups.counts, near)
    for scale in (10**n for n in range(12)):
        rough = [s if s.denominator <= 1000 else mpq(round(s * scale), scale) for s in near]
        # A score that tends to an end of its interval must stay inside.
        rough = [
            min(max(s, scores.lo + _INSIDE / scale**2), scores.hi - _INSIDE / scale**2)
            for s in rough
        ]
        placed = _placed(terms, scores, groups.counts, rough)
        if _risk(terms, groups, placed) <= _risk(terms, groups, best) + tol < math.inf:
            return placed
    return best


def witness_step(terms: FloatTerms, scores: ScoreSet, groups: Groups, tol: float) -> Json:
    return step_at(terms, scores, groups, best_coordinates(terms, pooled(groups)), tol)


def stretched(terms: FloatTerms, step: Json, gaps: Sequence[mpq]) -> Json:
    """The scores of a witness at other gaps. All but the gap itself keeps its proportions."""
    p = [mpq(x) for x in step["points"][0]["p"]]
    points = []
    for gap in gaps:
        moved = [x * (1 - gap) / (1 - p[0] + p[1]) for x in p]
        groups = Groups([moved[1] + gap, *moved[1:]], step["counts"])
        least = _least(terms, groups, _candidates(terms, groups))
        points.append({"p": list(map(str, groups.p)), "least": least})
    return step | {"points": points}


def step_at(
    terms: FloatTerms,
    scores: ScoreSet,
    groups: Groups,
    coordinates: list[float],
    tol: float,
    multiplier: mpq | None = None,
) -> Json:
    """A witness near these coordinates. A negative `tol` keeps all their digits."""
    candidates = _candidates(terms, groups) if multiplier is None else [multiplier]
    least = _least(terms, groups, candidates)
    return {
        "rule": "separable_witness",
        "classes": sum(groups.counts),
        "best": 0,
        "predicted": 1,
        "scores": list(map(str, _scores(terms, scores, groups, coordinates, tol))),
        "counts": list(groups.counts),
        "points": [{"p": list(map(str, groups.p)), "least": least}],
    }
