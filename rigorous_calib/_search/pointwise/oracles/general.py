"""Any other risk. Estimates come from a pool of scores and descent, and proofs from branching."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from ...._trusted.pointwise.model import Model
from ...._trusted.problem.target import Point
from ...formulas.evaluation import floats_of
from ...formulas.floats import Array
from ...fractions import as_float
from ..arrays import in_parts
from ..newton import Minima
from .base import Minimum, Oracle, floats

_POOL = 6000


class Pool(NamedTuple):
    scores: Array
    losses: Array


class General(Oracle):
    convex = False

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.smooth = not any(floats_of(x.atom).switch(x) for x in model.risk.nodes)
        self._pools: dict[int | None, Pool] = {}

    def pool(self, predicted: int | None) -> Pool:
        if predicted not in self._pools:
            scores = self._into_region(_simple_scores(self.model.dim), predicted)
            self._pools[predicted] = Pool(scores, self.circuit.losses(scores))
        return self._pools[predicted]

    def _into_region(self, x: Array, predicted: int | None) -> Array:
        region = self.model.graph.region
        lo, hi = as_float(region.lo), as_float(region.hi)
        if predicted is not None:
            x = np.minimum(x, x[:, [predicted]])
        if region.total is None:
            x = np.clip(x, lo, hi)
        else:  # shift to the right sum, and then shrink towards equal scores
            centre = float(region.total) / self.model.dim
            x = x - x.mean(1, keepdims=True)
            overshoot = np.maximum(x / (hi - centre), x / (lo - centre)).max(1, keepdims=True)
            x = centre + x / np.maximum(overshoot, 1)
        if not self.model.problem.is_zero_one:
            x = self.solver(predicted).region.drawn_in(x)
        if region.open or "simplex" in self.model.graph.view:
            x += 1e-14 * (self.solver(predicted).region.centre - x)
        return x

    def descend(
        self, p: Array, predicted: int | None, accuracy: float | Array, starts: Array | None = None
    ) -> Minima:
        """From the best of the pool, which is kept unless descent gains more than the accuracy."""
        pool = self.pool(predicted)
        best = _first_best(pool, p)
        scores, losses = pool.scores[best], pool.losses[best]
        tries = [scores]
        if self.model.graph.region.total is None:
            tries.append(np.clip(scores, -3, 3))  # far out, there may be no slope to follow
        if starts is not None:
            tries.append(starts)
        minima = self._best_descent(p, predicted, float(np.min(accuracy)), tries)
        stay = ~((minima.losses * p).sum(1) < (losses * p).sum(1) - accuracy)
        minima.x[stay] = scores[stay]
        minima.losses[stay] = losses[stay]
        return minima

    def _best_descent(
        self, p: Array, predicted: int | None, accuracy: float, tries: list[Array]
    ) -> Minima:
        accuracy = accuracy if self.smooth else max(accuracy, 1e-7)
        runs = super().descend(np.tile(p, (len(tries), 1)), predicted, accuracy, np.vstack(tries))
        values = (runs.losses.reshape(len(tries), *p.shape) * p).sum(2)
        rows = np.nan_to_num(values, nan=np.inf).argmin(0) * len(p) + np.arange(len(p))
        return runs[rows]

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        p = floats(ps)
        minima = self.descend(p, predicted, accuracy, starts)
        values = (minima.losses * p).sum(1).tolist()
        return [Minimum(value, x) for value, x in zip(values, minima.x, strict=True)]

    def learn(self, p: Point, predicted: int | None, least: Minimum, seen: list[Array]) -> None:
        """Scores that beat the minimum join the pools, and the minimum is sought again."""
        if not seen:
            return
        x = self._feasible(np.array(seen), predicted)
        losses = self.circuit.losses(x) if len(x) else np.zeros((0, len(p)))
        better = losses @ floats([p])[0] < float(least.value) - 1e-13
        if better.any():
            for key in {None, predicted}:
                old = self.pool(key)
                scores = np.vstack([old.scores, x[better]])
                self._pools[key] = Pool(scores, np.vstack([old.losses, losses[better]]))
            (found,) = self.minimise([p], predicted, 1e-12)
            least.value = found.value
            least.x = found.x

    def _feasible(self, x: Array, predicted: int | None) -> Array:
        region = self.solver(predicted).region
        x = x[(x @ region.rows.T + region.offset >= -1e-12).all(1)]
        total = self.model.graph.region.total
        return x if total is None else x[np.abs(x.sum(1) - float(total)) < 1e-9]


@lru_cache(maxsize=8)
def _simple_scores(size: int) -> Array:
    """Vectors of round numbers, near and far, with the smallest first."""
    levels = np.array([0, 0.5, 1, 2, 4, 40, 80, -0.5, -1, -2, -4, -40, -80])
    if len(levels) ** size <= _POOL:
        x = levels[np.indices((len(levels),) * size).reshape(size, -1).T]
    else:
        drawn = iter(Random(0).choices([*levels.tolist(), 0, 0, 0, 1, -1], k=_POOL * size))
        x = np.array(list(set(zip(*[drawn] * size, strict=True))))
    x = x[np.lexsort([*x.T[::-1], np.abs(x).sum(1)])]
    x.flags.writeable = False
    return x


def _first_best(pool: Pool, p: Array) -> Array:
    """For each p, the first entry of the pool whose risk is the least, up to rounding."""

    def of_part(p: Array) -> Array:
        risks = p @ pool.losses.T
        return (risks <= risks.min(1, keepdims=True) + 1e-15).argmax(1)

    return np.concatenate(in_parts(of_part, len(pool.scores), p))
