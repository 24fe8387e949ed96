"""A piecewise-linear convex risk is a linear program, which is solved exactly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...._format.leaves import leaf
from ...._trusted.intervals.ends import NEG_INF
from ...._trusted.pointwise.model import Model, expected
from ...._trusted.problem.target import Point
from ...formulas.floats import Array
from ..planes import maximum_planes
from ..relaxation import Relaxation
from .base import Minimum, Oracle


class Polyhedral(Oracle):
    exact = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._programs: dict[int | None, Relaxation] = {}
        # A witness is sought at a vertex that the cover has solved.
        self._minimum = lru_cache(maxsize=256)(self._solved)

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        if predicted not in self._programs:
            risk = self.model.risk
            planes = [plane for x in risk.nodes for plane in maximum_planes(x)]
            self._programs[predicted] = Relaxation(risk, self.model.box(predicted), planes)
        return [replace(self._minimum(self._programs[predicted], tuple(p))) for p in ps]

    def _solved(self, program: Relaxation, p: Point) -> Minimum:
        numbers = program.leaf(p)
        value = NEG_INF
        if numbers is not None:
            weights = [x * n for x, n in zip(p, self.model.counts, strict=True)]
            value = expected(list(map(program.value, self.model.risk.losses)), weights)
        scores = np.array(program.scores, object)
        return Minimum(value, scores, value, [leaf(self.model, numbers or [])])
