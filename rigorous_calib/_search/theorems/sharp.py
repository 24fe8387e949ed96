"""Seeks a kink or a corner at which tied scores stay best, though the probabilities differ."""

from collections.abc import Iterator
from itertools import pairwise, product, takewhile
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.calculus.convexity import is_convex
from ..._trusted.calculus.univariate import inner_point
from ..._trusted.formulas.tree import is_symmetric
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.problem.scores import ScoreSet
from ..._trusted.reading import Json
from ..._trusted.theorems.convex_in_q import is_convex_in_q
from ..._trusted.theorems.rules.sharp import LAST, orthants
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


def _step(scores: ScoreSet, shape: Shape, last: str, odds: int) -> Json:
    counts, point, rest = shape
    weights = [mpq(odds + 1), mpq(odds), mpq(rest * odds, counts[-1])][: len(counts)]
    mass = sum(n * w for n, w in zip(counts, weights, strict=True))
    rays = []
    for signs in orthants(scores, point, last):
        # Unequal speeds part the tied scores.
        ray = [mpq(sign * (k + 2), 2) for k, sign in enumerate(signs)]
        moved = sum((n * d for n, d in zip(counts, ray, strict=False)), ZERO)
        if last != "moves":
            ray.append(ZERO if last == "stays" else -moved / counts[-1])
        rays.append(ray)
    return {
        "rule": "sharp",
        "classes": sum(counts),
        "counts": list(counts),
        "best": 0,
        "predicted": 1,
        "p": texts(w / mass for w in weights),
        "scores": texts(point),
        "last": last,
        "rays": list(map(texts, rays)),
    }


def sharp_proofs(draft: Draft, classes: int, budget: Budget) -> Iterator[list[Json]]:
    """If the least gap passes, the largest that does."""
    loss, scores = draft.problem.loss, draft.problem.scores
    if not (is_symmetric(loss) and (is_convex(loss, classes) or is_convex_in_q(loss, classes))):
        return
    tries = product(_shapes(scores, classes), LAST)
    for shape, last in takewhile(lambda _: not budget.spent, tries):
        steps = [_step(scores, shape, last, odds) for odds in _ODDS]
        if draft.fork().accepts(steps[-1]):
            yield [next(step for step in steps if draft.fork().accepts(step))]
