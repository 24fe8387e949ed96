"""A convex risk is minimised in floats, and the gradients there are rounded to a proof."""

from collections.abc import Sequence
from math import isfinite

import numpy as np
from gmpy2 import mpq

from ...._format.leaves import PLAIN, leaf
from ...._trusted import limits
from ...._trusted.errors import Rejected
from ...._trusted.intervals.ends import NEG_INF, End
from ...._trusted.pointwise.model import Model
from ...._trusted.problem.target import Point
from ...formulas.floats import Array
from ...fractions import texts
from ..gradients import gradients
from ..rounding import Rounder
from .base import Minimum, Oracle, floats

# (snap, extra bits). A slope within snap * accuracy of the end of its range is moved onto that end.
# If the bound falls short, that is tried less eagerly and with more bits, and last more eagerly.
_ROUNDINGS = ((0.05, 0), (1e-4, 20), (0.0, 30), (10.0, 0))


class Convex(Oracle):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rounders: dict[int | None, Rounder] = {}

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        found, unproved = self._descend_and_round(ps, predicted, accuracy, starts)
        if unproved and starts is not None:  # the starts may be to blame
            afresh = self.minimise([ps[row] for row in unproved], predicted, accuracy)
            for row, other in zip(unproved, afresh, strict=True):
                # The better proof may come with scores that stopped short of the minimum.
                proved = max(found[row], other, key=lambda least: least.bound)
                lowest = found[row] if found[row].value < other.value else other
                found[row] = Minimum(lowest.value, lowest.x, proved.bound, proved.proof)
            return found
        for row in unproved:
            by_intervals = self._check(ps[row], predicted, [])
            if by_intervals > found[row].bound:
                found[row].bound = by_intervals
                found[row].proof = PLAIN
        return found

    def _descend_and_round(
        self, ps: Sequence[Point], predicted: int | None, accuracy: float, starts: Array | None
    ) -> tuple[list[Minimum], list[int]]:
        """The minima, and the rows of those whose proofs fall short of the accuracy."""
        solver = self.solver(predicted)
        if predicted not in self._rounders:
            self._rounders[predicted] = Rounder(self.model, self.circuit, solver.region)
        p = floats(ps)
        minima = self.descend(p, predicted, accuracy / 30, starts)
        weights = p * self.model.counts
        values = (minima.losses * weights).sum(1).tolist()
        found = [Minimum(value, x) for value, x in zip(values, minima.x, strict=True)]
        # An error in a slope costs about its square, so half the bits of the accuracy will do.
        least_bits = int(np.clip(4 - np.log2(accuracy / solver.scale) / 2, 12, 45))
        unproved = list(range(len(ps)))
        for snap, extra in _ROUNDINGS:
            bits = min(least_bits + extra, 52)
            rounded = gradients(self.circuit, solver.region, weights, minima, bits, snap * accuracy)
            for row in unproved:
                numbers, sure = self._rounders[predicted].leaf(ps[row], rounded, row)
                if sure and minima.converged[row] and isfinite(values[row]):
                    bound: End = mpq(values[row] - accuracy)
                else:
                    bound = self._check(ps[row], predicted, numbers)
                if bound > found[row].bound or found[row].proof is None:
                    found[row].bound = bound
                    found[row].proof = [leaf(self.model, numbers)]
            unproved = [row for row in unproved if not found[row].is_proved_within(3 * accuracy)]
            if not unproved:
                break
        return found, unproved

    def _check(self, p: Point, predicted: int | None, numbers: list[mpq]) -> End:
        """The bound that the checker will find. Numbers that it would refuse are cleared."""
        if any(len(text) > limits.DIGITS for text in texts(numbers)):
            numbers.clear()
        try:
            return self.model.risk.on_box(p, self.model.box(predicted), numbers)
        except Rejected:
            numbers.clear()
            return NEG_INF
