"""A convex risk is minimised in floats, and the gradients there are rounded to a proof."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from ...._format.leaves import PLAIN, leaf
from ...._trusted import limits
from ...._trusted.cover.polytopes import picked
from ...._trusted.errors import Rejected
from ...._trusted.intervals.ends import NEG_INF, End
from ...._trusted.pointwise.model import Model
from ...._trusted.problem.target import Point
from ...formulas.floats import Array
from ...fractions import texts
from ..gradients import gradients
from ..interior import Minima
from ..pooling import pooled_minima
from ..rounding import Rounder
from .base import Minimum, Oracle, Pending, floats

# (snap, extra bits). A slope within snap * accuracy of the end of its range is moved onto that end.
# If the bound falls short, that is tried less eagerly and with more bits, and last more eagerly.
_ROUNDINGS = ((0.05, 0), (1e-4, 20), (0.0, 30), (10.0, 0))


class Convex(Oracle):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rounders: dict[int | None, Rounder] = {}

    @cached_property
    def _pools(self) -> bool:
        problem = self.model.problem
        is_plain = problem.is_zero_one and max(self.model.counts) == 1
        return is_plain and not self.circuit.constraints and problem.is_symmetric

    def descend(
        self, p: Array, predicted: int | None, accuracy: float | Array, starts: Array | None = None
    ) -> Minima:
        if predicted is None or not self._pools:
            return super().descend(p, predicted, accuracy, starts)
        found = pooled_minima(self.solver(None), p, predicted, starts, accuracy)
        if len(rows := np.flatnonzero(~found.converged)):
            accuracy = np.full(len(p), accuracy)[rows]
            starts = None if starts is None else starts[rows]
            walled = super().descend(p[rows], predicted, accuracy, starts)
            for kept, new in zip(vars(found).values(), vars(walled).values(), strict=True):
                kept[rows] = new
        return found

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        found = self._descended(ps, predicted, np.full(len(ps), accuracy), starts)
        self._prove_all(ps, predicted, found, is_fresh=starts is None)
        return found

    def estimate(
        self, ps: Sequence[Point], predicted: int | None, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        found = self._descended(ps, predicted, accuracies, starts)
        # A value that may be too high must not steer a search.
        rows = [row for row, x in enumerate(found) if x.pending and not x.pending.converged]
        self.justify(picked(ps, rows), predicted, picked(found, rows))
        return found

    def justify(self, ps: Sequence[Point], predicted: int | None, found: Sequence[Minimum]) -> None:
        if rows := [row for row, least in enumerate(found) if least.pending]:
            self._prove_all(picked(ps, rows), predicted, picked(found, rows), is_fresh=False)

    def _descended(
        self, ps: Sequence[Point], predicted: int | None, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        p = floats(ps)
        minima = self.descend(p, predicted, accuracies / 30, starts)
        values = (minima.losses * p * self.model.counts).sum(1)
        converged = minima.converged & np.isfinite(values)
        pending = map(Pending, minima.duals, converged.tolist(), accuracies.tolist())
        rows = zip(values.tolist(), minima.x, pending, strict=True)
        return [Minimum(value, x, pending=rest) for value, x, rest in rows]

    def _prove_all(
        self, ps: Sequence[Point], predicted: int | None, found: Sequence[Minimum], is_fresh: bool
    ) -> None:
        pending = [least.pending for least in found if least.pending]
        for least in found:
            least.pending = None
        unproved = self._round(ps, predicted, found, pending)
        if unproved and not is_fresh:  # the starts may be to blame
            accuracy = min(pending[row].accuracy for row in unproved)
            afresh = self.minimise(picked(ps, unproved), predicted, accuracy)
            for least, other in zip(picked(found, unproved), afresh, strict=True):
                # The better proof may come with scores that stopped short of the minimum.
                if other.bound > least.bound:
                    least.bound, least.proof = other.bound, other.proof
                if not least.value < other.value:
                    least.value, least.x = other.value, other.x
            return
        for row in unproved:
            by_intervals = self._check(ps[row], predicted, [])
            if by_intervals > found[row].bound:
                found[row].bound = by_intervals
                found[row].proof = PLAIN

    def _round(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        found: Sequence[Minimum],
        pending: list[Pending],
    ) -> list[int]:
        """Makes the proofs. Returns the rows of those that fall short of their accuracy."""
        solver = self.solver(predicted)
        if predicted not in self._rounders:
            self._rounders[predicted] = Rounder(self.model, self.circuit, solver.region)
        weights = floats(ps) * self.model.counts
        x = np.array([least.x for least in found])
        duals, converged, accuracies = map(np.array, zip(*pending, strict=True))
        accuracy = accuracies.min()
        # An error in a slope costs about its square, so half the bits of the accuracy will do.
        least_bits = int(np.clip(4 - np.log2(accuracy / solver.scale) / 2, 12, 45))
        unproved = list(range(len(ps)))
        for snap, extra in _ROUNDINGS:
            bits = min(least_bits + extra, 52)
            rounded = gradients(
                self.circuit, solver.region, weights, x, duals, bits, snap * accuracy
            )
            leaves = self._rounders[predicted].leaves(ps, rounded, unproved)
            for row, (numbers, sure) in zip(unproved, leaves, strict=True):
                least = found[row]
                if sure and converged[row]:
                    bound: End = mpq(float(least.value) - pending[row].accuracy)
                else:
                    bound = self._check(ps[row], predicted, numbers)
                if bound > least.bound or least.proof is None:
                    least.bound = bound
                    least.proof = [leaf(self.model, numbers)]
            unproved = [n for n in unproved if not found[n].is_proved_within(3 * accuracies[n])]
            if not unproved:
                break
        return unproved

    def _check(self, p: Point, predicted: int | None, numbers: list[mpq]) -> End:
        """The bound that the checker will find. Numbers that it would refuse are cleared."""
        if any(len(text) > limits.DIGITS for text in texts(numbers)):
            numbers.clear()
        try:
            return self.model.risk.on_box(p, self.model.box(predicted), numbers)
        except Rejected:
            numbers.clear()
            return NEG_INF
