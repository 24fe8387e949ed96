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
from .groups import Groups, first_multiplier, multipliers, pooled
from .numbers import Stuck, short, simple
from .shadow import Shadow


def _points(shadow: Shadow, q: mpq, multiplier: mpq) -> list[mpq]:
    """The minimiser if it is a simple fraction, which keeps h exact, or else a bracket."""
    t = shadow.exact(shadow.minimiser(float(q), float(multiplier)))
    if shadow.convex and t.denominator <= 10**5:
        zero, one = shadow.terms.slopes(t)
        slope = zero * (1 - q) + one * q + multiplier
        if slope.lo == 0 == slope.hi:
            return [t]
    return shadow.brackets(q, multiplier, 40)


def _least(shadow: Shadow, groups: Groups, candidates: Sequence[mpq]) -> Json:
    """A proof of a lower bound on H, with the first of the multipliers that gives a finite one."""
    for multiplier in candidates:
        points = [_points(shadow, q, multiplier) for q in groups.p]
        with suppress(Rejected):
            if shadow.total is not None:
                for q, near in zip(groups.p, points, strict=True):
                    shadow.terms.least(q, multiplier, near)
            return {"multiplier": str(multiplier), "points": [list(map(str, x)) for x in points]}
    raise Stuck


def _candidates(shadow: Shadow, groups: Groups) -> list[mpq]:
    start = first_multiplier(shadow, sum(groups.counts))
    below, above = multipliers(shadow, groups, start, 1e-15)
    return [simple(below), mpq(below), mpq(above)]


def admissible_step(shadow: Shadow, classes: Classes) -> Json:
    """The multiplier 0 serves most losses. If any does, that of a sure class does."""
    sure = Groups((ZERO, ONE), (1 if classes == "all" else classes - 1, 1))
    try:
        least = _least(shadow, sure, [ZERO])
    except Stuck:
        least = _least(shadow, sure, _candidates(shadow, sure))
    return {"rule": "separable", "classes": classes, "least": least}


def _best_coordinates(shadow: Shadow, groups: Groups) -> list[float]:
    start = first_multiplier(shadow, sum(groups.counts))
    ends = multipliers(shadow, groups, start, 1e-15)
    high, low = ([shadow.minimiser(float(q), x) for q in groups.p] for x in ends)
    # Where a term is flat the minimiser jumps, and some point of the jump has the right sum.
    over, under = (sum(n * t for n, t in zip(groups.counts, x, strict=True)) for x in (high, low))
    if shadow.total is None or over <= under:
        return high
    up, down = (shadow.total - under) / (over - under), (over - shadow.total) / (over - under)
    return [b if a == b else up * a + down * b for a, b in zip(high, low, strict=True)]


def _scores(shadow: Shadow, scores: ScoreSet, groups: Groups) -> list[mpq]:
    """The best scores that predict the second class, in the user's own score set."""
    coordinates, sharpness = _best_coordinates(shadow, pooled(groups)), shadow.terms.form.sharpness
    if sharpness is None:
        found = [shadow.exact(t) for t in coordinates]
    else:
        found = [mpq(short(math.log(t / max(coordinates)), 50)) / sharpness for t in coordinates]
    found = [min(s, found[1]) for s in found]
    if scores.total is None:
        return found
    over = sum(n * s for n, s in zip(groups.counts, found, strict=True)) - scores.total
    if sharpness is not None:
        return [s - over / sum(groups.counts) for s in found]
    # Rounding is undone by the classes with one score: those with the most room.
    level = max(found, key=lambda s: min(s - scores.lo, scores.hi - s))
    sharing = sum(n for n, s in zip(groups.counts, found, strict=True) if s == level)
    return [s - over / sharing if s == level else s for s in found]


def witness_step(shadow: Shadow, scores: ScoreSet, groups: Groups) -> Json:
    least = _least(shadow, groups, _candidates(shadow, groups))
    return {
        "rule": "separable_witness",
        "classes": sum(groups.counts),
        "best": 0,
        "predicted": 1,
        "scores": list(map(str, _scores(shadow, scores, groups))),
        "counts": list(groups.counts),
        "points": [{"p": list(map(str, groups.p)), "least": least}],
    }
