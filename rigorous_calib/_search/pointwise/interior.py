"""A primal-dual interior-point method, run on a batch of small problems at once.

Each problem is: minimise over scores x the largest of R(x, p_v) - offset_v.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._trusted.intervals.ends import is_finite
from ..._trusted.pointwise.model import Model
from ..formulas.floats import Array
from ..fractions import as_float
from .arrays import MOST_FLOATS, in_parts
from .circuit import Circuit, Sweep

_ITERATIONS = 120
_KEEP = 0.002  # the share of a slack or a dual that one step must leave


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


class Region:
    """Linear constraints rows @ x + offset >= 0, and a basis of the directions that x may take."""

    def __init__(self, model: Model, circuit: Circuit, predicted: int | None) -> None:
        n, scores, counts = model.size, model.graph.region, np.array(model.counts, float)
        unit, anchor = np.eye(n), predicted or 0
        self.pairs = model.box(predicted).pairs
        self.ends = [(s, e) for s, e in ((1, scores.lo), (-1, scores.hi)) if is_finite(e)]
        rows = [unit[b] - unit[a] for a, b in self.pairs] + [
            s * e for s, _ in self.ends for e in unit
        ]
        self.rows = np.array(rows).reshape(-1, n)
        self.offset = np.array(
            [0.0] * len(self.pairs) + [-s * as_float(e) for s, e in self.ends for _ in unit]
        )
        lo, hi = as_float(scores.lo), as_float(scores.hi)
        middle = scores.centre(model.classes)
        reach = min(1.0, (hi - lo) / 2)
        level = float(np.clip(0.0, lo + reach, hi - reach) if middle is None else middle)
        lead = (unit[anchor] - counts[anchor] / counts.sum()) * (predicted is not None)
        self.centre = level + lead * min(1.0, level - lo, hi - level) / 2
        basis = np.delete(unit, anchor, 1)
        probe = self.centre + np.linspace(0, 0.1, n) * reach
        shifted = circuit.losses(np.array([probe, probe + 0.7, probe - 5.3]))
        if scores.total is not None and self.ends:
            basis[anchor] = -counts @ basis / counts[anchor]
        elif scores.total is not None:
            basis -= counts @ basis / counts.sum()
        elif self.ends:
            basis = unit
        elif not np.allclose(shifted, shifted[0], rtol=1e-13, atol=0):
            basis = np.hstack([basis, np.ones((n, 1))])
        self.moves, self._extra = basis, circuit.dimension - n
        self.padded = np.hstack([self.rows, np.zeros((len(rows), self._extra))])

    @cached_property
    def basis(self) -> Array:
        """The moves of the scores, then those of the lifted maxima."""
        (n, m), extra = self.moves.shape, self._extra
        return np.block([[self.moves, np.zeros((n, extra))], [np.zeros((extra, m)), np.eye(extra)]])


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


class Solver:
    def __init__(self, model: Model, circuit: Circuit, predicted: int | None, convex: bool) -> None:
        self.circuit, self.convex = circuit, convex
        self.region = Region(model, circuit, predicted)
        probes = self.region.centre + np.outer([0, 0.2], self.region.moves[:, 0])
        level = float(np.abs(circuit.losses(probes)).min(0).max())
        self.scale = level if level > 1e-100 else 1.0
        self.scale = max(
            self.scale, min(float(np.ptp(circuit.losses(probes), axis=0).max()), 1e6 * self.scale)
        )

    def solve(
        self, p: Array, start: Array | None, accuracy: float, offsets: Array | None = None
    ) -> Minima:
        """Without offsets p is (batch, K). With them it is (batch, vertices, K), and a problem
        ends as soon as its value is negative, or is known to within a few percent."""
        walls = len(self.region.offset) + p.shape[1]
        footprint = self.circuit.footprint + walls * self.circuit.dimension
        if footprint > 8 * MOST_FLOATS:
            raise MemoryError
        accuracy = max(accuracy, 2e-16 * self.scale)

        def solve_part(p: Array, start: Array | None, offsets: Array | None) -> Minima:
            return self._solve(p, start, accuracy, offsets)

        with np.errstate(all="ignore"):
            return Minima.joined(in_parts(solve_part, footprint, p, start, offsets))

    def _solve(
        self, p: Array, start: Array | None, accuracy: float, offsets: Array | None
    ) -> Minima:
        circuit, region, batch, n = self.circuit, self.region, len(p), self.circuit.size
        lifted, walls = circuit.constraints, circuit.constraints + len(region.offset)
        mu = np.full(batch, self.scale * (1e-2 if start is None else 1e-5))
        x = np.tile(region.centre, (batch, 1))
        if start is not None:
            x = start + (x - start) * (1e-4 if len(region.offset) else 0)
        if offsets is not None:
            deficit = (_times(p, circuit.losses(x)) - offsets).max(1)
            mu = np.clip(0.1 * deficit / p.shape[1], accuracy, self.scale)
        rows = walls + (0 if offsets is None else p.shape[1])

        def evaluate(x: Array, wanted: Array) -> tuple[Array, Array, Array, Sweep]:
            sweep = circuit.forward(x, wanted)
            parts = [
                sweep.slacks,
                np.maximum(x @ region.rows.T + region.offset, 1e-3 * wanted[:, lifted:walls]),
            ]
            if offsets is None:
                top = value = (p * sweep.losses).sum(1)
            else:
                risks = _times(p, sweep.losses) - offsets
                value, top = risks.max(1), (risks + wanted[:, walls:]).max(1)
                parts.append(np.maximum(top[:, None] - risks, wanted[:, walls:]))
            return value, top, np.concatenate(parts, 1), sweep

        wanted = np.zeros((batch, rows)) + 1e-300
        wanted[:, :lifted], wanted[:, walls:] = (
            (10 * mu / self.scale)[:, None],
            mu[:, None] * (rows - walls),
        )
        value, top, slacks, sweep = evaluate(x, wanted)
        duals = mu[:, None] / slacks
        out = Minima(
            x.copy(),
            sweep.losses.copy(),
            duals[:, :walls].copy(),
            duals[:, walls:].copy(),
            np.zeros((batch, n, n)),
            np.zeros(batch, bool),
            np.zeros(batch),
        )
        live, least_mu = np.arange(batch), accuracy / max(rows, 1)
        stuck, unit = np.zeros(batch, bool), np.eye(region.basis.shape[1])
        decrement = np.full(batch, np.inf)
        for iteration in range(_ITERATIONS):
            mu = np.maximum(np.minimum(mu, np.maximum(0.002 * mu, 0.02 * decrement)), least_mu)
            mixture = duals[:, walls:] / duals[:, walls:].sum(1, keepdims=True)
            mixed = p if offsets is None else (mixture[:, None] @ p)[:, 0]
            jacobian, rises, hessian = circuit.derivatives(mixed, duals, sweep)
            jacobian, hessian = jacobian @ region.basis, region.basis.T @ hessian @ region.basis
            if not self.convex:
                bends, axes = np.linalg.eigh(np.nan_to_num(hessian))
                hessian = (axes * np.abs(bends)[:, None]) @ np.swapaxes(axes, 1, 2)
            walls_rise = region.padded[None].repeat(len(x), 0)
            rises = np.concatenate([rises, walls_rise], 1) @ region.basis
            stiffness, push = duals / slacks, mu[:, None] / slacks
            if offsets is None:
                gradient = (p[:, None] @ jacobian)[:, 0]
            else:  # the level above the risks is eliminated
                slopes, total = p @ jacobian, stiffness[:, walls:].sum(1)
                gradient = (stiffness[:, None, walls:] @ slopes)[:, 0] / total[:, None]
                rises = np.concatenate([rises, gradient[:, None] - slopes], 1)
            gradient = gradient - (push[:, None] @ rises)[:, 0]
            matrix = hessian + np.swapaxes(rises, 1, 2) @ (stiffness[..., None] * rises)
            # Damping keeps a step along a flat direction within a few times the size of x.
            reach = 4 + np.abs(x).max(1, keepdims=True)
            damping = np.abs(gradient) / reach + 1e-14 * np.abs(np.einsum("bii->bi", matrix))
            matrix += (damping + 1e-3 * least_mu / reach**2)[..., None] * unit
            if not np.isfinite(matrix).all():
                matrix = np.nan_to_num(matrix)
            step = -_divide(matrix, gradient[..., None])[..., 0]
            change, decrement = _times(rises, step), -(gradient * step).sum(1)
            if offsets is not None:
                lack = push[:, walls:].sum(1) - 1
                change[:, walls:] += (lack / total)[:, None]
                decrement += lack**2 / total
            error = decrement + np.maximum((duals * slacks).sum(1), mu * rows) / 3
            solved = error <= accuracy
            if offsets is not None:
                solved |= (value < 0) | (error < 0.01 * value)
            done = solved | stuck | ~np.isfinite(error) | (iteration == _ITERATIONS - 1)
            dual_change = push - duals - stiffness * change
            if done.any():
                at = live[done]
                out.x[at], out.losses[at], out.mixture[at] = (
                    x[done],
                    sweep.losses[done],
                    mixture[done],
                )
                out.duals[at], out.converged[at] = (
                    np.maximum(duals + dual_change, 0)[done, :walls],
                    solved[done],
                )
                moves = _divide(matrix[done], np.swapaxes(jacobian[done], 1, 2))
                out.response[at], out.error[at] = jacobian[done] @ moves, 3 * error[done]
                if done.all():
                    break
                state = (live, p, x, mu, top, slacks, duals, step, change, dual_change, decrement)
                live, p, x, mu, top, slacks, duals, step, change, dual_change, decrement = (
                    a[~done] for a in state
                )
                offsets = None if offsets is None else offsets[~done]
            merit = top - mu * np.log(slacks).sum(1)
            length, move = _longest(slacks, change), step @ region.basis[:n].T
            noise = 1e-15 * (np.abs(top) + self.scale)
            for _ in range(25):
                trial = x + length[:, None] * move
                value, top, new, sweep = evaluate(trial, slacks + length[:, None] * change)
                stuck = ~(
                    top - mu * np.log(new).sum(1) <= merit - 0.01 * length * decrement + noise
                )
                if not stuck.any():
                    break
                length = np.where(stuck, length * 0.4, length)
            x, slacks = trial, new
            duals = duals + _longest(duals, dual_change)[:, None] * dual_change
            central = mu[:, None] / slacks
            duals = np.minimum(np.maximum(duals, 1e-6 * central), 1e12 * central)
        return out
