"""A primal-dual interior-point method, run on a batch of small problems at once.

A plain problem minimises the risk R(x, p) over the scores x. A minimax problem minimises the
largest of R(x, p_v) - offset_v over some distributions p_v, by lowering a level above them all.

Each constraint has a slack > 0 and a dual > 0. Newton's method steers every product slack * dual
to the barrier weight mu, which falls from step to step. In every array, the first axis runs over
the problems. The constraints come in this order: the arguments of lifted maxima, the walls of the
region, and the risks under the level.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._trusted.pointwise.model import Model
from ..formulas.floats import Array
from .arrays import MOST_FLOATS, in_parts
from .circuit import Circuit, Sweep
from .region import Region

SMALL_BATCH = 16  # up to here a step costs about the same, so accuracy is cheap
_ITERATIONS = 120
_BACKTRACKS = 25
_KEEP = 0.005  # the share of a slack or a dual that one step must leave
_LEAP = 8  # how many Newton steps are taken at once along an exponential tail


@dataclass
class Minima:
    x: Array
    losses: Array
    duals: Array  # of the lifted maxima, then of the region
    mixture: Array  # the weights of the distributions
    response: Array  # minus the Hessian, in p, of the least risk
    converged: Array
    error: Array

    @staticmethod
    def joined(parts: list["Minima"]) -> "Minima":
        if len(parts) == 1:
            return parts[0]
        return Minima(*map(np.concatenate, zip(*(vars(x).values() for x in parts), strict=True)))


class Solver:
    def __init__(self, model: Model, circuit: Circuit, predicted: int | None, convex: bool) -> None:
        self.circuit = circuit
        self.convex = convex
        self.region = Region(model, circuit, predicted)
        self.scale = _typical_loss(circuit, self.region)
        self.frame = circuit.frame(self.region.basis)
        self.moves = self.region.basis[: circuit.size].T  # of the scores
        self.of_walls = (self.region.rows @ self.moves.T)[None]
        self.unit = np.eye(len(self.moves))

    def solve(
        self, p: Array, start: Array | None, accuracy: float | Array, offsets: Array | None = None
    ) -> Minima:
        """Without offsets p is (batch, K). With them it is (batch, vertices, K), and a problem
        ends as soon as its value is negative, or is known to within a small share."""
        walls = len(self.region.offset) + p.shape[1]
        footprint = self.circuit.footprint + walls * self.circuit.dimension
        if footprint > 8 * MOST_FLOATS:
            raise MemoryError
        accuracies = np.maximum(accuracy, np.full(len(p), 2e-16 * self.scale))

        def solve_part(
            p: Array, start: Array | None, accuracy: Array, offsets: Array | None
        ) -> Minima:
            return _Descent(self, p, start, accuracy, offsets).run()

        with np.errstate(all="ignore"):
            return Minima.joined(in_parts(solve_part, footprint, p, start, accuracies, offsets))


class _Evaluation(NamedTuple):
    value: Array  # the risk, or the largest of the risks less their offsets
    level: Array  # what the method lowers: the value, or a level above it
    slacks: Array
    sweep: Sweep


class _System(NamedTuple):
    """Newton's equations, matrix @ step = -gradient, in the basis of the region."""

    matrix: Array
    gradient: Array
    loss_jacobian: Array
    slack_jacobian: Array
    stiffness: Array  # dual / slack
    push: Array  # mu / slack, which is the dual on the central path
    mixture: Array


class _Direction(NamedTuple):
    step: Array
    slacks: Array
    duals: Array
    decrement: Array  # twice the gain that the quadratic model predicts


class _Descent:
    """One run of the method. A problem that has ended leaves the arrays here."""

    def __init__(
        self, solver: Solver, p: Array, start: Array | None, accuracy: Array, offsets: Array | None
    ) -> None:
        self.solver = solver
        self.circuit = solver.circuit
        self.region = solver.region
        self.p = p
        self.offsets = offsets
        self.accuracy = accuracy
        self.first_wall = self.circuit.constraints
        self.first_risk = self.first_wall + len(self.region.offset)
        self.constraints = self.first_risk + (0 if offsets is None else p.shape[1])
        self.least_mu = accuracy / max(self.constraints, 1)
        self.share = 1e-5 if solver.convex and len(p) <= SMALL_BATCH else 0.01
        self._begin(start)

    def run(self) -> Minima:
        parts: list[tuple[Array, Minima]] = []  # with the numbers of their problems
        decrement = np.full(len(self.x), np.inf)
        stuck = np.zeros(len(self.x), bool)
        for iteration in range(_ITERATIONS):
            self._lower_barrier(decrement)
            system = self._newton_system()
            direction = self._newton_direction(system)
            error = self._error(direction)
            solved = self._is_solved(error)
            ended = solved | stuck | ~np.isfinite(error)
            count = len(ended) if iteration == _ITERATIONS - 1 else np.count_nonzero(ended)
            if count == len(ended):
                break
            if count:
                parts.append((self.numbers[ended], self._minima(system, direction, error, ended)))
                direction = self._keep_only(~ended, direction)
                decrement = decrement[~ended]
            stuck = self._move_scores(direction, self._length(direction, decrement))
            self._move_duals(direction)
            decrement = direction.decrement
        last = self._minima(system, direction, error, slice(None))
        if not parts:
            return last
        numbers, minima = zip(*parts, (self.numbers, last), strict=True)
        order = np.concatenate(numbers).argsort()
        return Minima(*(x[order] for x in vars(Minima.joined(list(minima))).values()))

    def _begin(self, start: Array | None) -> None:
        """Start strictly inside the region, and on the central path."""
        batch = len(self.p)
        scale = self.solver.scale
        self.trust = np.ones(batch)  # the share of the usual reach that a step may have
        self.numbers = np.arange(batch)  # of the problems that have not ended
        self.x = self.region.centre[None].repeat(batch, 0)
        if start is not None:
            self.x = start + (self.x - start) * (1e-4 if len(self.region.offset) else 0)
        self.mu = np.full(batch, scale * (1e-2 if start is None else 1e-5))
        if self.offsets is not None:
            deficit = (_times(self.p, self.circuit.losses(self.x)) - self.offsets).max(1)
            self.mu = np.minimum(np.maximum(0.1 * deficit / self.p.shape[1], self.accuracy), scale)
        wanted = np.full((batch, self.constraints), 1e-300)
        wanted[:, : self.first_wall] = (10 * self.mu / scale)[:, None]
        wanted[:, self.first_risk :] = self.mu[:, None] * (self.constraints - self.first_risk)
        self.value, self.level, self.slacks, self.sweep = self._evaluate(self.x, wanted)
        self.duals = self.mu[:, None] / self.slacks

    def _evaluate(self, x: Array, wanted: Array) -> _Evaluation:
        """The lifted maxima and the level are placed so as to leave about the wanted slacks."""
        sweep = self.circuit.forward(x, wanted)
        if not self.constraints:
            risk = (self.p * sweep.losses).sum(1)
            return _Evaluation(risk, risk, wanted, sweep)
        to_walls = x @ self.region.rows.T + self.region.offset
        # Rounding must not put the scores on a wall.
        to_walls = np.maximum(to_walls, 1e-3 * wanted[:, self.first_wall : self.first_risk])
        if self.offsets is None:
            risk = (self.p * sweep.losses).sum(1)
            return _Evaluation(risk, risk, np.concatenate([sweep.slacks, to_walls], 1), sweep)
        risks = _times(self.p, sweep.losses) - self.offsets
        room = wanted[:, self.first_risk :]
        level = (risks + room).max(1)
        to_level = np.maximum(level[:, None] - risks, room)
        slacks = np.concatenate([sweep.slacks, to_walls, to_level], 1)
        return _Evaluation(risks.max(1), level, slacks, sweep)

    def _lower_barrier(self, decrement: Array) -> None:
        """Quickly, but not far below what the last step could still gain."""
        if not self.constraints:
            return
        gain = np.abs(decrement)
        left = gain * np.sqrt(np.minimum(gain * (100 / self.solver.scale), 1))
        lower = 0.002 * np.maximum(self.mu, left)
        self.mu = np.maximum(np.minimum(self.mu, lower), self.least_mu)

    def _derivatives(self, p: Array) -> tuple[Array, Array, Array]:
        """The Jacobians of the losses and of the slacks before the risks', and the Hessian."""
        solver = self.solver
        losses, lifted, hessian = self.circuit.derivatives(p, self.duals, self.sweep, solver.frame)
        walls = solver.of_walls.repeat(len(p), 0)
        if not self.solver.convex:  # flip negative curvature, so that the step goes downhill
            bends, axes = np.linalg.eigh(np.nan_to_num(hessian))
            hessian = (axes * np.abs(bends)[:, None]) @ np.swapaxes(axes, 1, 2)
        return losses, np.concatenate([*lifted, walls], 1) if lifted else walls, hessian

    def _newton_system(self) -> _System:
        mixture = self.duals[:, self.first_risk :]
        mixed = self.p
        if self.offsets is not None:
            mixture = mixture / mixture.sum(1, keepdims=True)
            mixed = (mixture[:, None] @ self.p)[:, 0]
        losses, slacks, hessian = self._derivatives(mixed)
        stiffness = self.duals / self.slacks
        push = self.mu[:, None] / self.slacks
        if self.offsets is None:
            gradient = (self.p[:, None] @ losses)[:, 0]
        else:  # the level is eliminated: it follows the mean of the risks, weighted by stiffness
            risks = self.p @ losses
            weights = stiffness[:, self.first_risk :]
            gradient = (weights[:, None] @ risks)[:, 0] / weights.sum(1)[:, None]
            slacks = np.concatenate([slacks, gradient[:, None] - risks], 1)
        if self.constraints:
            gradient = gradient - (push[:, None] @ slacks)[:, 0]
            hessian += slacks.swapaxes(1, 2) @ (stiffness[..., None] * slacks)
        matrix = self._damped(hessian, gradient)
        return _System(matrix, gradient, losses, slacks, stiffness, push, mixture)

    def _damped(self, matrix: Array, gradient: Array) -> Array:
        """Damping keeps a step along a flat direction within a few times the size of x."""
        reach = 4 + np.abs(self.x).max(1, keepdims=True)
        damping = np.abs(gradient) / (reach * self.trust[:, None]) + 1e-14 * np.abs(
            matrix.diagonal(0, 1, 2)
        )
        matrix += (damping + 1e-3 * self.least_mu[:, None] / reach**2)[..., None] * self.solver.unit
        return matrix if np.isfinite(matrix).all() else np.nan_to_num(matrix)

    def _newton_direction(self, system: _System) -> _Direction:
        step = -_divide(system.matrix, system.gradient[..., None])[..., 0]
        slacks = _times(system.slack_jacobian, step)
        decrement = -(system.gradient * step).sum(1)
        if self.offsets is not None:  # the level also moves, until the duals under it sum to 1
            surplus = system.push[:, self.first_risk :].sum(1) - 1
            stiffness = system.stiffness[:, self.first_risk :].sum(1)
            slacks[:, self.first_risk :] += (surplus / stiffness)[:, None]
            decrement += surplus**2 / stiffness
        duals = system.push - self.duals - system.stiffness * slacks
        return _Direction(step, slacks, duals, decrement)

    def _error(self, direction: _Direction) -> Array:
        """About how far the value is above the minimum."""
        if not self.constraints:
            return direction.decrement
        duality_gap = np.maximum((self.duals * self.slacks).sum(1), self.mu * self.constraints)
        return direction.decrement + duality_gap / 3

    def _is_solved(self, error: Array) -> Array:
        solved = error <= self.accuracy
        if self.offsets is not None:
            solved |= (self.value < 0) | (error < self.share * self.value)
        return solved

    def _length(self, direction: _Direction, earlier: Array) -> Array:
        """On an exponential tail the decrement falls by e in each step. There the method leaps."""
        length = _longest(self.slacks, direction.slacks)
        on_tail = np.abs(direction.decrement / earlier - 1 / np.e) < 0.04
        if np.count_nonzero(on_tail):
            length[on_tail & (_longest(self.slacks, _LEAP * direction.slacks) == 1)] = _LEAP
        return length

    def _move_scores(self, direction: _Direction, length: Array) -> Array:
        """Shorten the step until the barrier function falls. Returns where it never did."""
        before = self._barrier_function()
        noise = 1e-15 * (np.abs(self.level) + self.solver.scale)
        start, slacks = self.x, self.slacks
        move = direction.step @ self.solver.moves
        asked = length
        for _ in range(_BACKTRACKS):
            self.x = start + length[:, None] * move
            wanted = slacks + length[:, None] * direction.slacks
            self.value, self.level, self.slacks, self.sweep = self._evaluate(self.x, wanted)
            goal = before - 0.01 * length * direction.decrement + noise
            stuck = ~(self._barrier_function() <= goal)  # NaN counts as stuck
            if not np.count_nonzero(stuck):
                break
            length = np.where(stuck, length * 0.4, length)
        if self.offsets is not None:  # a risk with a tiny dual hides its curvature from Newton
            self.trust = np.minimum(self.trust * 6 * length / asked, 1)
        return stuck

    def _barrier_function(self) -> Array:
        if not self.constraints:
            return self.level
        return self.level - self.mu * np.log(self.slacks).sum(1)

    def _move_duals(self, direction: _Direction) -> None:
        """As far as they stay positive, and never too far from the central path."""
        if not self.constraints:
            return
        duals = self.duals + _longest(self.duals, direction.duals)[:, None] * direction.duals
        central = self.mu[:, None] / self.slacks
        self.duals = np.minimum(np.maximum(duals, 1e-6 * central), 1e12 * central)

    def _minima(
        self, system: _System, direction: _Direction, error: Array, rows: Array | slice
    ) -> Minima:
        jacobian = system.loss_jacobian[rows]
        return Minima(
            x=self.x[rows],
            losses=self.sweep.losses[rows],
            duals=np.maximum(self.duals + direction.duals, 0)[rows, : self.first_risk],
            mixture=system.mixture[rows],
            response=jacobian @ _divide(system.matrix[rows], jacobian.swapaxes(1, 2)),
            converged=self._is_solved(error)[rows],
            error=3 * error[rows],
        )

    def _keep_only(self, kept: Array, direction: _Direction) -> _Direction:
        """Drop the other problems. `value` and `sweep` are left for the next move to renew."""
        self.numbers = self.numbers[kept]
        self.p = self.p[kept]
        self.offsets = None if self.offsets is None else self.offsets[kept]
        self.x = self.x[kept]
        self.mu = self.mu[kept]
        self.trust = self.trust[kept]
        self.least_mu = self.least_mu[kept]
        self.accuracy = self.accuracy[kept]
        self.level = self.level[kept]
        self.slacks = self.slacks[kept]
        self.duals = self.duals[kept]
        return _Direction(*(part[kept] for part in direction))


def _typical_loss(circuit: Circuit, region: Region) -> float:
    """The size of the losses near the centre, or of their changes there if that is larger."""
    losses = circuit.losses(region.centre + np.array([[0], [0.2]]) * region.moves[:, 0])
    level = float(np.abs(losses).min(0).max())
    size = level if level > 1e-100 else 1.0
    change = float(np.abs(losses[1] - losses[0]).max())
    return max(size, min(change, 1e6 * size))


def _longest(current: Array, change: Array) -> Array:
    """The longest step, up to 1, that keeps every entry positive."""
    return 1 / np.maximum((-change / current).max(1, initial=0) / (1 - _KEEP), 1)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _divide(matrices: Array, right: Array) -> Array:
    try:
        return np.linalg.solve(matrices, right)
    except np.linalg.LinAlgError:  # rounding can swallow the damping
        return np.linalg.pinv(matrices, hermitian=True) @ right
