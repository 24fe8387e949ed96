"""A convex risk is minimised in floats, and the gradients there are rounded to a proof."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from ...._format.leaves import PLAIN, leaf
from ...._trusted import limits
from ...._trusted.cover.polytopes import HalfSpace, picked
from ...._trusted.errors import Rejected
from ...._trusted.intervals.ends import NEG_INF, End
from ...._trusted.pointwise.model import Model
from ...._trusted.problem.target import Point
from ...formulas.floats import Array
from ...fractions import texts
from ..arrays import by_value, row_sums
from ..gradients import gradients
from ..newton import Minima
from ..pooling import creases, pooled_and_plain_minima, pooled_minima
from ..rounding import Rounder
from ..solver import AssortedSolver
from .base import Minimum, Oracle, Pending, floats

# (snap, extra bits). A slope within snap * accuracy of the end of its range is moved onto that end.
# If the bound falls short, that is tried less eagerly and with more bits, and last more eagerly.
_ROUNDINGS = ((0.05, 0), (1e-4, 20), (0.0, 30), (10.0, 0))
_CLOSER = 30  # a descent is this many times more accurate than its proof must be


def _unproved(minima: Minima, weights: Array, accuracies: Array) -> list[Minimum]:
    values = row_sums(minima.losses * weights)
    converged = minima.converged & np.isfinite(values)
    pending = map(Pending, minima.duals, converged.tolist(), accuracies.tolist())
    rows = zip(values.tolist(), minima.x, pending, strict=True)
    return [Minimum(value, x, pending=rest) for value, x, rest in rows]


class Convex(Oracle):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rounders: dict[int | None, Rounder] = {}

    @cached_property
    def _pools(self) -> bool:
        problem = self.model.problem
        is_plain = problem.is_zero_one and max(self.model.counts) == 1
        return is_plain and not self.circuit.constraints and problem.is_symmetric

    @cached_property
    def _assorted(self) -> AssortedSolver | None:
        """Without symmetry every class is predicted in some cell, and all share their rounds."""
        problem = self.model.problem
        if problem.is_symmetric or not problem.is_zero_one:
            return None
        solvers = list(map(self.solver, range(self.model.size)))
        return (
            AssortedSolver(solvers) if len({x.region.basis.shape for x in solvers}) == 1 else None
        )

    @cached_property
    def creases(self) -> list[HalfSpace]:
        return creases(self.model.size) if self._pools else []

    def descend(
        self, p: Array, predicted: int | None, accuracy: float | Array, starts: Array | None = None
    ) -> Minima:
        if predicted is None or not self._pools:
            return super().descend(p, predicted, accuracy, starts)
        found = pooled_minima(self.solver(None), p, predicted, starts, accuracy)
        return self._mended(found, p, predicted, accuracy, starts)

    def descend_each(self, p: Array, predicted: Array, accuracy: Array, starts: Array) -> Minima:
        if not self._assorted:
            return super().descend_each(p, predicted, accuracy, starts)
        return self._assorted.solve(p * self.model.counts, predicted, starts, accuracy)

    def descend_both(self, p: Array, predicted: int, accuracy: float) -> tuple[Minima, Minima]:
        if not self._pools:
            return super().descend_both(p, predicted, accuracy)
        wrong, right = pooled_and_plain_minima(self.solver(None), p, predicted, accuracy)
        return self._mended(wrong, p, predicted, accuracy, None), right

    def _mended(
        self, found: Minima, p: Array, predicted: int, accuracy: float | Array, starts: Array | None
    ) -> Minima:
        """Where pooling has failed, the scores are sought behind their walls."""
        if len(rows := (~found.converged).nonzero()[0]):
            accuracy = np.full(len(p), accuracy)[rows]
            starts = None if starts is None else starts[rows]
            found[rows] = super().descend(p[rows], predicted, accuracy, starts)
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
        self._justify_doubtful(ps, predicted, found)
        return found

    def estimate_each(
        self, ps: Sequence[Point], predicted: Array, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        if not self._assorted:
            return super().estimate_each(ps, predicted, accuracies, starts)
        weights = floats(ps) * self.model.counts
        minima = self._assorted.solve(weights, predicted, starts, accuracies / _CLOSER)
        found = _unproved(minima, weights, accuracies)
        for j, at in by_value(predicted).items():
            self._justify_doubtful(picked(ps, at.tolist()), j, picked(found, at.tolist()))
        return found

    def _justify_doubtful(
        self, ps: Sequence[Point], predicted: int | None, found: Sequence[Minimum]
    ) -> None:
        """A value that may be too high must not steer a search."""
        rows = [row for row, x in enumerate(found) if x.pending and not x.pending.converged]
        self.justify(picked(ps, rows), predicted, picked(found, rows))

    def justify(self, ps: Sequence[Point], predicted: int | None, found: Sequence[Minimum]) -> None:
        if rows := [row for row, least in enumerate(found) if least.pending]:
            self._prove_all(picked(ps, rows), predicted, picked(found, rows), is_fresh=False)

    def _descended(
        self, ps: Sequence[Point], predicted: int | None, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        p = floats(ps)
        minima = self.descend(p, predicted, accuracies / _CLOSER, starts)
        return _unproved(minima, p * self.model.counts, accuracies)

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
            leaves = self._rounders[predicted].leaves(ps, rounded, unproved, accuracy)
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
