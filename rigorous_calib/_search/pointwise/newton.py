"""Newton's method, run on a batch of small problems at once.

Each minimises the risk R(x, p) over scores x that no wall holds back. In every array, the first
axis runs over the problems. A step costs little more than its calls to numpy, so those are few.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..formulas.floats import Array
from .arrays import row_sums, tamed
from .circuit import Circuit, Frame, Sweep
from .region import Region

_ITERATIONS = 120
_BACKTRACKS = 25
_LEAP = 8  # how many Newton steps are taken at once along an exponential tail
_MOST_IDLE = 16  # problems that have ended, and are cheaper to carry along than to take out


@dataclass
class Minima:
    x: Array
    losses: Array
    duals: Array  # of the lifted maxima, then of the region
    mixture: Array  # the weights of the distributions
    response: Array  # minus the Hessian, in p, of the least risk
    converged: Array
    error: Array

    def __getitem__(self, rows: Array | slice) -> "Minima":
        return Minima(*[field[rows] for field in vars(self).values()])

    def __setitem__(self, rows: Array, other: "Minima") -> None:
        for kept, new in zip(vars(self).values(), vars(other).values(), strict=True):
            kept[rows] = new

    @staticmethod
    def joined(parts: list["Minima"]) -> "Minima":
        if len(parts) == 1:
            return parts[0]
        return Minima(*map(np.concatenate, zip(*(vars(x).values() for x in parts), strict=True)))


class Landscape(NamedTuple):
    """What the problems of a batch share."""

    circuit: Circuit
    region: Region
    frame: Frame
    moves: Array  # of the scores, for each coordinate of a step
    scale: float  # of the losses
    convex: bool


class Newton:
    """One run of the method. Steps are in the basis of the region."""

    # The arrays that last from one step to the next.
    lasting: tuple[str, ...] = ("p", "x", "level", "step", "decrement", "accuracy", "least_damping")

    def __init__(self, landscape: Landscape, p: Array, start: Array | None, accuracy: Array):
        self.circuit, self.region, self.frame, self.moves, self.scale, self.convex = landscape
        self.p = p
        self.accuracy = accuracy
        self.least_damping = 1e-3 * accuracy[:, None]
        self.x = self.region.centre[None].repeat(len(p), 0) if start is None else start.copy()
        self.sweep: Sweep
        self.level: Array  # what the method lowers
        self.step: Array
        self.decrement: Array  # twice the gain that the quadratic model predicts
        self.matrix: Array  # of Newton's equations
        self.jacobian: Array  # of the losses

    def run(self) -> Minima:
        parts: list[tuple[Array, Minima]] = []  # with the numbers of their problems
        numbers = np.arange(len(self.x))
        solved = stuck = np.zeros(len(self.x), bool)
        earlier = None  # the decrement of the last step
        self._begin()
        for iteration in range(_ITERATIONS):
            error = self._aim()
            solved = solved | self._is_solved(error)
            ended = solved | stuck | ~np.isfinite(error)
            count = np.count_nonzero(ended)
            if count == len(ended) or iteration == _ITERATIONS - 1:
                break
            if count > _MOST_IDLE or (count and not _can_idle(ended, solved, error)):
                parts.append((numbers[ended], self._minima(ended, solved, error)))
                kept = ~ended
                numbers, solved = numbers[kept], solved[kept]
                earlier = None if earlier is None else earlier[kept]
                for name in self.lasting:
                    setattr(self, name, getattr(self, name)[kept])
            stuck = self._move(~solved, earlier)
            earlier = self.decrement
        last = self._minima(slice(None), solved, error)
        if not parts:
            return last
        order, minima = zip(*parts, (numbers, last), strict=True)
        return Minima.joined(list(minima))[np.concatenate(order).argsort()]

    def _begin(self) -> None:
        self.sweep = self.circuit.forward(self.x)
        self.level = row_sums(self.p * self.sweep.losses)

    def _aim(self) -> Array:
        """Finds the next step. Returns about how far the value is above the minimum."""
        _, hessian = self._derivatives(self.p, self.p[:, :0])
        self._solve(hessian, (self.p[:, None] @ self.jacobian)[:, 0])
        return self.decrement

    def _is_solved(self, error: Array) -> Array:
        return error <= self.accuracy

    def _derivatives(self, p: Array, duals: Array) -> tuple[list[Array], Array]:
        """The Jacobians of the slacks of lifted maxima, and the Lagrangian's Hessian."""
        self.jacobian, lifted, hessian = self.circuit.derivatives(p, duals, self.sweep, self.frame)
        if not self.convex:  # flip negative curvature, so that the step goes downhill
            bends, axes = np.linalg.eigh(tamed(hessian))
            hessian = (axes * np.abs(bends)[:, None]) @ np.swapaxes(axes, 1, 2)
        return lifted, hessian

    def _solve(self, matrix: Array, gradient: Array, trust: Array | None = None) -> None:
        """Damping keeps a step along a flat direction within a few times the size of x.

        `trust` is the share of that reach which a step may have.
        """
        reach = 4 + np.abs(self.x).max(1, keepdims=True)
        pull = np.abs(gradient) if trust is None else np.abs(gradient) / trust[:, None]
        entries = matrix.reshape(len(matrix), -1)
        diagonal = entries[:, :: gradient.shape[1] + 1]
        diagonal += 1e-14 * np.abs(diagonal) + (pull + self.least_damping / reach) / reach
        self.matrix = entries.reshape(matrix.shape)
        if not _is_finite(entries):
            self.matrix = np.nan_to_num(self.matrix)
        downhill = -gradient
        self.step = _divide(self.matrix, downhill[..., None])[..., 0]
        self.decrement = row_sums(downhill * self.step)

    def _length(self, earlier: Array | None) -> Array:
        """On an exponential tail the decrement falls by e in each step. There the method leaps."""
        length = self._longest(1)
        if earlier is not None:
            on_tail = np.abs(self.decrement / earlier - 1 / np.e) < 0.04
            if np.count_nonzero(on_tail):
                length[on_tail & (self._longest(_LEAP) == 1)] = _LEAP
        return length

    def _longest(self, steps: int) -> Array:
        """The share of so many steps that the constraints allow."""
        return np.ones(len(self.x))

    def _move(self, going: Array, earlier: Array | None) -> Array:
        """Returns where no step would do."""
        return self._backtrack(self._length(earlier) * going, going)[0]

    def _backtrack(self, length: Array, going: Array) -> tuple[Array, Array]:
        """Shortens the step until the merit falls. Returns where it never did, and the lengths."""
        before = self._merit() + 1e-15 * (np.abs(self.level) + self.scale)
        start, move, gain = self.x, self._change_of_scores(), 0.01 * self.decrement
        for _ in range(_BACKTRACKS):
            column = length[:, None]
            self.x = start + column * move
            self._evaluate(column)
            stuck = going > (self._merit() <= before - length * gain)  # NaN counts as stuck
            if not np.count_nonzero(stuck):
                break
            length = np.where(stuck, length * 0.4, length)
        return stuck, length

    def _change_of_scores(self) -> Array:
        return self.step.dot(self.moves)

    def _evaluate(self, length: Array) -> None:
        """At the scores that a step of this length has reached."""
        self._begin()

    def _merit(self) -> Array:
        return self.level

    def _minima(self, rows: Array | slice, solved: Array, error: Array) -> Minima:
        x, losses, response = self.x[rows], self.sweep.losses[rows], self._response(rows)
        nothing = x[:, :0]
        return Minima(x, losses, nothing, nothing, response, solved[rows], 3 * error[rows])

    def _response(self, rows: Array | slice) -> Array:
        jacobian = self.jacobian[rows]
        return jacobian @ _divide(self.matrix[rows], jacobian.swapaxes(1, 2))


def _can_idle(ended: Array, solved: Array, error: Array) -> bool:
    """Whether each problem that has ended stays as it is under a step of length 0."""
    return _is_finite(error) and not np.count_nonzero(ended > solved)


def _is_finite(array: Array) -> bool:
    return math.isfinite(np.add.reduce(array, None))


def _divide(matrices: Array, right: Array) -> Array:
    try:
        return np.linalg.solve(matrices, right)
    except np.linalg.LinAlgError:  # rounding can swallow the damping
        return np.linalg.pinv(matrices, hermitian=True) @ right
