"""Rounds the best scores of each cell to a short witness."""

import numpy as np
from gmpy2 import mpq

from ..._trusted.pointwise.model import Model
from ..._trusted.reading import Json
from ..formulas.floats import Array, significant
from ..fractions import as_float, texts
from ..pointwise import placing
from .batch import Batch

_GRIDS = 2.0 ** np.array([4, 7, 10, 14, 18, 24])[:, None, None]


def _roundings(model: Model, x: Array) -> tuple[Array, Array, Array]:
    """Ever finer roundings of x, what `place` will make of them, and whether that is in the set."""
    scores = model.problem.scores
    lo, hi = as_float(scores.lo), as_float(scores.hi)
    s = placing.within_reach(placing.in_scores(model, x))
    tries = np.concatenate([(s * _GRIDS).round() / _GRIDS, significant(s, 46)[None]])
    placed = tries = np.minimum(np.maximum(tries, lo), hi)
    if scores.total is not None:  # the lowest score that is free to move makes up the sum
        free = np.where((tries > lo) & (tries < hi), tries, np.inf).argmin(2)[..., None]
        lack = float(scores.total) - tries.sum(2, keepdims=True)
        placed = tries + lack * (np.arange(model.dim) == free)
    inside = (placed > lo) & (placed < hi) if scores.open else (placed >= lo) & (placed <= hi)
    return tries, placed, inside.all(2)


def witnesses(batch: Batch, x: Array, limit: Array) -> tuple[list[Json], Array]:
    """The coarsest rounding of each x whose deficit is within the limit, and its losses."""
    oracle = batch.grower.oracle
    model = oracle.model
    tries, placed, inside = _roundings(model, x)
    losses = oracle.plain.losses(placed.reshape(-1, model.dim)).reshape(*tries.shape[:2], -1)
    good = inside & (batch.deficits(losses) <= limit)
    good[-1] = True
    chosen = good.argmax(0), np.arange(len(x))
    risks = batch.risks(losses[chosen])
    entries = []
    for witness, is_finite in zip(tries[chosen].tolist(), risks.max(1) < 1e100, strict=True):
        exact = placing.place(model, [mpq(*a.as_integer_ratio()) for a in witness], None)
        usable = is_finite and model.problem.scores.contains(exact, model.box().counts)
        entries.append({"scores": texts(exact)} if usable else {})
    return entries, losses[chosen]
