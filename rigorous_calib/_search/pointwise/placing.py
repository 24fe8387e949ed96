"""Turns approximate scores into a witness that lies exactly in the score set."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from gmpy2 import mpq

from ..._trusted.checker.facts import Witness
from ..._trusted.intervals.ends import ZERO, finite
from ..._trusted.pointwise.model import Model
from ..._trusted.reading import Json
from ..._trusted.targets.problem import Decreasing
from ..formulas.floats import Array, significant
from ..fractions import as_float, nearest, texts

_FAR = 16  # scores beyond this may be on their way to infinity


def in_scores(model: Model, x: Array) -> Array:
    """Scores, from the variables of the model's view."""
    if "simplex" not in model.graph.view:
        return x
    s = np.log(np.maximum(x, 1e-30))
    s -= s.max(-1, keepdims=True)
    scores, total = model.problem.scores, model.problem.scores.total
    if not scores.ignores_shifts:  # an open set has no scores at its ends
        margin = 1e-13 * scores.open
        lo, hi = as_float(scores.lo) + margin, as_float(scores.hi) - margin
        return np.maximum(s + hi, lo)
    return s if total is None else s + (float(total) - s.sum(-1, keepdims=True)) / model.dim


def within_reach(s: Array) -> Array:
    return np.where(np.isnan(s), 0, np.maximum(np.minimum(s, 1e15), -1e15))


def place(model: Model, x: Sequence[mpq], predicted: int | None) -> tuple[mpq, ...]:
    """Scores near x in the closure of the set, with the predicted class on top."""
    scores = model.problem.scores
    counts = model.box().counts
    if not scores.ignores_shifts:
        x = [finite(min(max(a, scores.lo), scores.hi)) for a in x]
    if isinstance(scores, Decreasing):
        return tuple(accumulate(x, min))
    if not model.problem.is_zero_one:  # no simple change of the scores serves every decoder
        predicted = None
    if predicted is not None:
        x = [min(a, x[predicted]) for a in x]
    if scores.total is None:
        return tuple(x)
    lack = scores.total - sum(n * a for n, a in zip(counts, x, strict=True))
    ceiling = scores.hi if predicted is None else x[predicted]
    for k in sorted(range(len(x)), key=lambda k: x[k]):
        moved = x[k] + lack / counts[k]
        if not lack or (scores.lo < min(x[k], moved) and ceiling > max(x[k], moved)):
            return (*x[:k], moved, *x[k + 1 :])
    # A common shift, and then a pull towards equal scores, keep the order.
    centre = scores.total / sum(counts)
    x = [a + lack / sum(counts) - centre for a in x]
    pull = min(
        min(mpq(1), ((scores.hi if a > 0 else scores.lo) - centre) * (1 / a)) if a else mpq(1)
        for a in x
    )
    return tuple(centre + finite(pull) * a for a in x)


def roundings(model: Model, s: Array, predicted: int | None) -> Iterator[Witness]:
    """Witnesses near the scores s, the shortest first."""
    s = within_reach(s)
    for denominator in (4, 32, 1000, 10**5, 10**7, 0):
        x = (
            [nearest(a, denominator) for a in s]
            if denominator
            else list(map(mpq, significant(s, 48)))
        )
        scores = place(model, x, predicted)
        is_wrong = predicted is None or model.predicts(Witness(scores), predicted)
        if is_wrong and model.problem.scores.contains(scores, model.box().counts):
            yield Witness(scores)


def rays(model: Model, s: Array, predicted: int | None) -> Iterator[Witness]:
    """Rays of which the scores s may be a far point."""
    scores = model.problem.scores
    counts = model.box().counts
    reach = float(np.abs(s).max())
    for denominator in (1, 2, 3, 4, 6) if _FAR < reach < 1e15 else ():
        d = [mpq(round(a * denominator / reach)) for a in s]
        rest = [nearest(a - float(b) * reach / denominator, 12) for a, b in zip(s, d, strict=True)]
        if scores.total is not None and scores.ignores_shifts:
            mean = sum((n * a for n, a in zip(counts, d, strict=True)), ZERO) / sum(counts)
            d = [a - mean for a in d]
        for start in ([ZERO] * len(s), rest):
            ray = Witness(place(model, start, predicted), tuple(d))
            inside = scores.contains(ray.scores, counts) and scores.recedes(d, counts)
            if inside and (predicted is None or model.predicts(ray, predicted)):
                yield ray


def to_json(witness: Witness) -> dict[str, Json]:
    ray = {"direction": texts(witness.direction)} if witness.direction else {}
    return {"scores": texts(witness.scores), **ray}
