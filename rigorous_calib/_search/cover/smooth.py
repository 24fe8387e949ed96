"""Cells where H is curved: find the best witness, or else cut near the worst point.

A witness closes a cell if, at each vertex, G_j less the witness's risk clears the floor. Its
*deficit* is the most by which that fails. Only a deficit below 0 will do, and NaN does not.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.intervals.ends import ZERO
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..formulas.floats import Array, significant
from ..fractions import as_float, texts
from ..pointwise import placing
from ..pointwise.interior import Minima
from ..pointwise.oracles import General
from .grower import Grower
from .tree import Cell, Root

_REPORTED = 32  # of the worst points of a batch


class Batch:
    """Cells of one root as arrays. A cell with fewer vertices repeats some."""

    def __init__(self, grower: Grower, root: Root, cells: list[Cell]) -> None:
        self.grower = grower
        self.root = root
        self.cells = cells
        self.exact_axes = [root.normal, *grower.oracle.axes]  # across which a cell may be cut
        self.axes = np.array(self.exact_axes, float)
        most = max(len(cell.corners) for cell in cells)
        self.padded = [(cell.vertices * -(-most // len(cell.corners)))[:most] for cell in cells]
        self.p = np.array([[v.floats for v in row] for row in self.padded])
        self.wrong = np.array([[v.estimate for v in row] for row in self.padded])
        self.aim()

    def aim(self) -> None:
        """A witness closes a cell if its risk is under `allowed` at every vertex."""
        targets = self.grower.targets
        self.knots = np.array([[float(e), float(value)] for e, value in targets.floor]).T
        self.bumps = np.array([float(targets.bump(cell)[0]) for cell in self.cells])
        self.floor = self.floor_at(self.p) + self.bumps[:, None]
        self.allowed = self.wrong - self.floor - self.grower.slack

    def floor_at(self, p: Array) -> Array:
        return np.interp(p @ self.axes[0], *self.knots)

    def risks(self, losses: Array) -> Array:
        return (self.p @ losses[..., None])[..., 0]

    def deficits(self, losses: Array) -> Array:
        return (self.risks(losses) - self.allowed).max(-1)


class _Causes(NamedTuple):
    """Why the vertex rule loses something at the worst point of each cell."""

    concavity: Array  # by how much G_j lies above the mixture of its values at the vertices
    response: Array  # minus the Hessian of G_j
    sag: Array  # by how much the floor lies below the mixture of its values there


def _mixed(batch: Batch, row: int, mixture: Array) -> Point:
    """An exact point of the cell near that mixture of its vertices."""
    shares = [int(x) for x in np.round(mixture * 2**40)]
    pairs = [(n, v.p) for n, v in zip(shares, batch.padded[row], strict=True) if n]
    return tuple(
        sum((n * p[k] for n, p in pairs), ZERO) / sum(shares) for k in range(batch.p.shape[2])
    )


def _roundings(model: Model, x: Array) -> tuple[Array, Array, Array]:
    """Ever finer roundings of x, what `place` will make of them, and whether that is in the set."""
    scores = model.problem.scores
    lo, hi = as_float(scores.lo), as_float(scores.hi)
    s = np.clip(np.nan_to_num(placing.in_scores(model, x)), -1e15, 1e15)
    coarse = [np.round(s * 2.0**bits) / 2.0**bits for bits in (4, 7, 10, 14, 18, 24)]
    placed = tries = np.clip([*coarse, significant(s, 46)], lo, hi)
    if scores.total is not None:  # the lowest score that is free to move makes up the sum
        free = np.where((tries > lo) & (tries < hi), tries, np.inf).argmin(2)[..., None]
        lack = float(scores.total) - tries.sum(2, keepdims=True)
        placed = tries + lack * (np.arange(model.dim) == free)
    inside = (placed > lo) & (placed < hi) if scores.open else (placed >= lo) & (placed <= hi)
    return tries, placed, inside.all(2)


def _witnesses(batch: Batch, x: Array, limit: Array) -> tuple[list[Json], Array]:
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
    for witness, risk in zip(tries[chosen].tolist(), risks, strict=True):
        exact = placing.place(model, list(map(mpq, witness)), None)
        usable = risk.max() < 1e100 and model.problem.scores.contains(exact, model.box().counts)
        entries.append({"scores": texts(exact)} if usable else {})
    return entries, losses[chosen]


def _cuts(
    batch: Batch,
    p: Array,
    mixture: Array,
    response: Array,
    steepness: Array,
    concavity: float,
    sag: float,
) -> Iterator[HalfSpace]:
    """Across the axes that explain most of the cell's error, near the worst point.

    The error comes from the concavity of G, and from the sag of the floor along the gap.
    """
    axes = batch.axes
    offsets = p - mixture @ p
    spread = (offsets.T * mixture) @ offsets @ axes.T  # how p moves with each axis
    lengths = (axes**2).sum(1)
    variance = np.einsum("ak,ka->a", axes, spread) / lengths
    # An axis must matter both by itself and with all that moves along with it.
    alone = np.einsum("ak,kl,al->a", axes, response, axes) / lengths * variance
    along = np.einsum("ka,kl,la->a", spread, response, spread) / (variance * lengths + 1e-300)
    gain = np.sqrt(np.abs(alone)) * np.sqrt(np.abs(along)) / 2
    # Near a face the curvature blows up, but an axis cannot gain more than slope times distance.
    reach = mixture @ np.abs(offsets @ axes.T) * (np.abs(axes) @ steepness)
    gain = np.minimum(gain, reach)
    # With many classes, a coarser grid lets more neighbours share their vertices.
    fineness = int(p.shape[1] < 6)
    gain[0] += sag
    ranking = gain if gain.max() > 0.05 * (concavity + sag) else reach
    ranking[0] *= 1.001
    for a in np.argsort(-ranking):
        heights = p @ axes[a]
        lo = heights.min()
        width = np.ptp(heights)
        if width > 1e-14 * abs(lo) + 1e-60:
            level = np.clip(mixture @ heights, lo + 0.1 * width, lo + 0.9 * width)
            room = min(level - lo, lo + width - level)
            # G_j often changes its form where a class joins a tie of all the scores.
            if a and abs(level - 1 / p.shape[1]) < 0.6 * room:
                yield HalfSpace(batch.exact_axes[a], mpq(1, p.shape[1]))
            grid = mpq(2) ** (fineness - math.floor(math.log2(room)))
            yield HalfSpace(batch.exact_axes[a], round(level * float(grid)) / grid)


def _starts(batch: Batch) -> Array | None:
    oracle = batch.grower.oracle
    if isinstance(oracle, General):
        pool = oracle.pool(None)
        rows = zip(batch.p, batch.allowed, strict=True)
        return pool.scores[[(pool.losses @ p.T - allowed).max(1).argmin() for p, allowed in rows]]
    if any(cell.start is None for cell in batch.cells):
        return oracle.descend(batch.p.mean(1), None, 1e-3 * oracle.solver(None).scale).x
    return np.array([cell.start for cell in batch.cells])


def treat(grower: Grower, root: Root, cells: list[Cell]) -> None:
    batch = Batch(grower, root, cells)
    # Scores with the least deficit. Their mixture of the vertices is the worst point of the cell.
    best = grower.oracle.solver(None).solve(
        batch.p, _starts(batch), grower.slack / 10, batch.allowed
    )
    causes = _examine_failures(batch, best)
    deficits = batch.deficits(best.losses)
    entries, losses = _witnesses(batch, best.x, np.where(deficits < 0, 0, 1.1 * deficits))
    risks = batch.risks(losses)
    for row, cell in enumerate(cells):
        cell.entry = entries[row]
        cell.start = best.x[row]
        cell.losses = losses[row]
        cell.margin = -float(np.nan_to_num(deficits[row]))
        if not deficits[row] < 0:
            if grower.cut(cell, _choose_cuts(batch, row, deficits[row], best, causes)):
                continue
            if deficits[row] > grower.slack / 2:
                grower.gave_up = "the excess risk comes too close to the floor for floats to tell"
        enough = np.nan_to_num(risks[row] + batch.floor[row] + grower.slack / 3, nan=np.inf)
        grower.close(cell, enough[: len(cell.corners)].tolist())


def _examine_failures(batch: Batch, best: Minima) -> _Causes:
    """Look at the worst point of each cell that stays open. That may lower the floor."""
    oracle = batch.grower.oracle
    accuracy = batch.grower.slack / 10
    deficits = batch.deficits(best.losses)
    causes = _Causes(np.zeros(len(deficits)), np.zeros_like(best.response), np.zeros(len(deficits)))
    rows = np.flatnonzero(~(deficits < 0))
    if not len(rows):
        return causes
    mixture = best.mixture[rows] = np.nan_to_num(best.mixture[rows], nan=1 / batch.p.shape[1])
    worst = (mixture[:, None] @ batch.p[rows])[:, 0]
    rough = np.fmax(accuracy, 1e-2 * deficits[rows])
    wrong = oracle.descend(worst, batch.root.predicted, rough, _wrong_starts(batch, rows, mixture))
    wrong_risk = (wrong.losses * worst).sum(1)
    # At a saddle point the witness is best there too. That is trusted only to choose the closest.
    excess = wrong_risk - (best.losses[rows] * worst).sum(1)
    near = np.argsort(excess - batch.floor_at(worst))[: _REPORTED if oracle.convex else None]
    least = oracle.descend(worst[near], None, accuracy, best.x[rows[near]])
    least_risk = (least.losses * worst[near]).sum(1)
    if not oracle.convex:  # the best scores may lie in the basin of the best wrong ones
        nearby = oracle.descend(worst[near], None, accuracy, wrong.x[near])
        least_risk = np.fmin(least_risk, (nearby.losses * worst[near]).sum(1))
    _report(batch, rows[near], mixture[near], worst[near], wrong_risk[near] - least_risk)
    batch.aim()
    causes.concavity[rows] = wrong_risk - (mixture * batch.wrong[rows]).sum(1)
    causes.response[rows] = wrong.response
    causes.sag[rows] = (mixture * batch.floor_at(batch.p[rows])).sum(1) - batch.floor_at(worst)
    return causes


def _wrong_starts(batch: Batch, rows: Array, mixture: Array) -> Array:
    """The same mixture of the vertices' minimisers, or the heaviest if that is better."""
    x = np.array([[v.wrong.x for v in batch.padded[row]] for row in rows])
    tries = np.stack([(mixture[:, None] @ x)[:, 0], x[np.arange(len(x)), mixture.argmax(1)]], 1)
    return batch.grower.best_of(tries, (mixture[:, None] @ batch.p[rows])[:, 0])


def _report(batch: Batch, rows: Array, mixture: Array, worst: Array, excess: Array) -> None:
    """Show the goal the very worst point, and a few more that come close to the floor."""
    grower = batch.grower
    clearance = np.nan_to_num(excess - batch.floor_at(worst), nan=np.inf)
    for rank, i in enumerate(np.argsort(clearance)[:_REPORTED]):
        if clearance[i] < (np.inf if rank == 0 else 2 * grower.slack) and not grower.goal.done:
            grower.observe(batch.root, _mixed(batch, rows[i], mixture[i]), float(excess[i]))


def _choose_cuts(
    batch: Batch, row: int, deficit: float, best: Minima, causes: _Causes
) -> Iterable[HalfSpace]:
    """The most promising first. Where the vertex rule loses next to nothing, no cut can help."""
    at_bump = batch.grower.targets.bump(batch.cells[row])[1]
    cuts = [at_bump] if at_bump and batch.bumps[row] > deficit / 2 else []
    concavity = causes.concavity[row]
    sag = max(causes.sag[row], 0)
    if best.converged[row] and max(concavity + sag, best.error[row]) < batch.grower.slack / 4:
        return cuts
    mixture = best.mixture[row]
    steepness = np.abs(best.losses[row]) + batch.grower.oracle.solver(None).scale
    p = batch.p[row]
    return chain(cuts, _cuts(batch, p, mixture, causes.response[row], steepness, concavity, sag))
