"""Seeks a kink or a corner at which tied scores stay best, though the probabilities differ."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product, takewhile
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.calculus.convexity import is_convex
from ..._trusted.calculus.gradients import limit_gradient
from ..._trusted.calculus.relative import numbered_classes
from ..._trusted.calculus.univariate import inner_point
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.scores import ScoreSet
from ..._trusted.reading import Json
from ..._trusted.theorems.convex_in_q import is_convex_in_q
from ..._trusted.theorems.rules.sharp import LAST, grouped_risk, orthants, rises
from ..budget import Budget
from ..draft import Draft
from ..fractions import texts

# The best class is (n + 1)/n times as likely as the second. Intervals resolve 38 digits.
_ODDS = (1, 2, 4, *(10**n for n in (1, 2, 3, 4, 6, 9, 12, 18, 24, 30, 34)))


class Shape(NamedTuple):
    counts: tuple[int, ...]
    scores: tuple[mpq, ...]
    rest: int = 0  # what a third group holds in all, as a multiple of the second probability


def _shapes(scores: ScoreSet, classes: int) -> Iterator[Shape]:
    """All scores equal, or a few tied above the rest, with some at an end of their interval."""
    ends = [end for end in (scores.hi, scores.lo) if is_finite(end)]
    centre, total = scores.centre(classes), scores.total
    levels = [ZERO, inner_point(scores.lo, scores.hi), *ends] if centre is None else [centre]
    for tied in (n for n in (2, 3) if n < classes):
        counts, rest = (1, tied - 1, classes - tied), classes - tied
        if total is None:
            pairs = list(pairwise(ends))
        else:
            pairs = [(end, (total - tied * end) / rest) for end in ends]
            pairs += [((total - rest * end) / tied, end) for end in ends]
        yield from (Shape(counts, (top, top, low)) for top, low in pairs if top > low)
    yield from (Shape((1, classes - 1), (level, level)) for level in dict.fromkeys(levels))
    if classes > 3:  # a hinge holds the others at the usual margin
        yield Shape((1, 1, classes - 2), (ONE, ONE, ZERO), 1)


def _rays(shape: Shape, last: str, signs: tuple[int, ...]) -> Iterator[list[mpq]]:
    """Unequal speeds part the tied scores. Either the first group or the last is fastest."""
    speeds = [mpq(k + 2, 2) for k in range(len(signs))]
    for order in dict.fromkeys([tuple(speeds), tuple(speeds[::-1])]):
        ray = [sign * speed for sign, speed in zip(signs, order, strict=True)]
        moved = sum((n * d for n, d in zip(shape.counts, ray, strict=False)), ZERO)
        if last != "moves":
            ray.append(ZERO if last == "stays" else -moved / shape.counts[-1])
        yield ray


def _step(problem: Problem, shape: Shape, last: str, odds: int) -> Json | None:
    """None if some orthant has no rays whose gradients add up to its signs."""
    counts, point, rest = shape
    weights = [mpq(odds + 1), mpq(odds), mpq(rest * odds, counts[-1])][: len(counts)]
    mass = sum((n * w for n, w in zip(counts, weights, strict=True)), ZERO)
    p = tuple(w / mass for w in weights)
    risk, chosen = grouped_risk(problem, counts, p), []

    def serves(rays: list[list[mpq]], signs: tuple[int, ...]) -> bool:
        with suppress(Rejected):
            return rises([limit_gradient(risk, point, ray) for ray in rays], counts, last, signs)
        return False

    for signs in orthants(problem.scores, point, last):
        both = list(_rays(shape, last, signs))
        options = [*([ray] for ray in both), both]
        found = next((rays for rays in options if serves(rays, signs)), None)
        if found is None:
            return None
        chosen.append(list(map(texts, found)))
    head = {"rule": "sharp", "classes": sum(counts), "counts": list(counts), "p": texts(p)}
    return head | {"best": 0, "predicted": 1, "scores": texts(point), "last": last, "rays": chosen}


def sharp_proofs(draft: Draft, classes: int, budget: Budget) -> Iterator[list[Json]]:
    """If the least gap passes, the largest that does."""
    problem, loss = draft.problem, draft.problem.loss
    if not (is_convex(loss, classes) or is_convex_in_q(loss, classes)):
        return
    named = max(numbered_classes(loss), default=-1) + 1
    shapes = (x for x in _shapes(problem.scores, classes) if x.counts[:named] == (1,) * named)
    tries = product(shapes, LAST)
    for shape, last in takewhile(lambda _: not budget.spent, tries):
        least = _step(problem, shape, last, _ODDS[-1])
        if least and draft.fork().accepts(least):
            yield [next(filter(None, (_step(problem, shape, last, odds) for odds in _ODDS)))]
