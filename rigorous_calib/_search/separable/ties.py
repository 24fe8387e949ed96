"""For a separable loss, seeks a p whose two most probable classes share their best coordinate."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO, End, is_finite
from ..._trusted.reading import Json
from ..._trusted.separable.terms import recognised
from ..budget import Budget
from ..draft import Draft
from ..fractions import snapped, texts
from .groups import Groups, excess, first_multiplier, multipliers, pooled, spread
from .numbers import Stuck
from .terms import FloatTerms
from .witness import best_coordinates, step_at

_ODDS = (1, 4, 100, 10**4)  # the best class is (n + 1)/n times as likely as the second
_REACH = 40.0  # where a witness stands for infinity
_STEP = mpq(1, 10**9)  # to either side of a kink
_FAR = 12  # a coordinate beyond this may be on its way to infinity


def _distributions(classes: int, is_decoupled: bool) -> Iterator[Groups]:
    """A few classes, or all, that are about equally likely. Or two such, of any probability."""
    for odds in _ODDS:
        for holders in dict.fromkeys(n for n in (2, 3, 4, 6, 10, classes) if n <= classes):
            second = mpq(odds, holders * odds + 1)
            yield spread(second / odds, second, holders - 2, classes)
        for second in (mpq(n, 40) for n in range(1, 20) if is_decoupled and classes > 2):
            first = second * (odds + 1) / odds
            if 0 <= (rest := (1 - first - second) / (classes - 2)) <= second:
                yield Groups((first, second, rest), (1, 1, classes - 2))


Guess = tuple[Groups, Sequence[End], mpq]  # with coordinates and a multiplier


def _slope(terms: FloatTerms, q: mpq, t: mpq) -> float:
    zero, one = terms.slopes(_inside(terms, t))
    return zero + float(q) * (one - zero)


def _near_best(terms: FloatTerms, groups: Groups) -> Iterator[Guess]:
    """Exact coordinates near the best wrong ones, if those seem best of all."""
    if abs(excess(terms, groups)) > 1e-7 * float(groups.p[0] - groups.p[1]):
        return
    total = terms.trusted.form.total
    near = best_coordinates(terms, pooled(groups))
    rounded = [snapped(t, 1e-7) for t in near]
    if total is None:
        yield groups, rounded, ZERO
        yield groups, [INF * t if abs(t) > _FAR else t for t in rounded], ZERO
        return
    taken = sum(n * t for n, t in zip(groups.counts, rounded[:-1], strict=False))
    placed = [*rounded[:-1], (total - taken) / groups.counts[-1]]
    start = first_multiplier(terms, sum(groups.counts))
    for multiplier in multipliers(terms, groups, start, 1e-15):
        yield groups, placed, snapped(multiplier, 1e-7)
    # At kinks a whole range of multipliers serves, and floats may find only its end.
    left, right = (
        [_slope(terms, q, t + h) for q, t in zip(groups.p, placed, strict=True)]
        for h in (-_STEP, _STEP)
    )
    yield groups, placed, snapped(-(max(left) + min(right)) / 2, 1e-7)


def _guesses(terms: FloatTerms, classes: int) -> Iterator[Guess]:
    form = terms.trusted.form
    ends = terms.trusted.form.interval
    # Floats find no multiplier where the best coordinates lie at the ends of their interval.
    if form.total is not None and is_finite(ends.lo):
        rest = (form.total - ends.lo) / (classes - 1)
        yield Groups((ONE, ZERO), (1, classes - 1)), [ends.lo, rest], ZERO
    elif form.total is not None and classes > 2:
        yield Groups((mpq(2, 3), mpq(1, 3), ZERO), (1, 1, classes - 2)), [INF, INF, NEG_INF], ZERO
    for groups in _distributions(classes, form.total is None):
        with suppress(Stuck, ArithmeticError):
            yield from _near_best(terms, groups)


def _tie_step(terms: FloatTerms, guess: Guess) -> Json:
    groups, coordinates, multiplier = guess
    listed = coordinates[:2] if terms.total is None else coordinates
    return {
        "rule": "separable_tie",
        "classes": sum(groups.counts),
        "counts": list(groups.counts),
        "p": texts(groups.p),
        "coordinates": [str(t) if is_finite(t) else str(float(t)) for t in listed],
        "multiplier": str(multiplier),
    }


def _inside(terms: FloatTerms, t: End) -> float:
    """A point of the interval near t. The ends may be poles."""
    near = float(t) if abs(t) < _REACH**3 else math.copysign(_REACH, float(t))
    return min(max(near, terms.lo + 1e-15), terms.hi - 1e-15)


def tie_proofs(draft: Draft, classes: int, budget: Budget) -> Iterator[list[Json]]:
    """A witness that shows nearly best scores, and the step that makes the excess exactly 0."""
    with suppress(Rejected, Stuck, ArithmeticError):
        terms = FloatTerms(recognised(draft.known, classes))
        for guess in takewhile(lambda _: not budget.spent, _guesses(terms, classes)):
            if draft.fork().accepts(tie := _tie_step(terms, guess)):
                groups, coordinates, multiplier = guess
                near = [_inside(terms, t) for t in coordinates]
                yield [step_at(terms, draft.problem.scores, groups, near, 1e-12, multiplier), tie]
