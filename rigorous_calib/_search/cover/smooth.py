"""Cells where H is curved: find the best witness, or else cut near the worst point."""

import math
from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..formulas.floats import Array, significant
from ..fractions import as_float, texts
from ..pointwise import placing
from ..pointwise.oracles import General
from .grower import Grower
from .tree import Cell, Root


class Batch:
    """Cells of one root as arrays. A cell with fewer vertices repeats some."""

    def __init__(self, grower: Grower, root: Root, cells: list[Cell]) -> None:
        self.grower, self.root, self.cells = grower, root, cells
        most = max(len(cell.vertices) for cell in cells)
        self.padded = [(cell.vertices * most)[:most] for cell in cells]
        self.p = np.array([[v.floats for v in row] for row in self.padded])
        self.wrong = np.array([[v.wrong.value for v in row] for row in self.padded])
        self.aim()

    def aim(self) -> None:
        """A witness closes a cell if its risk is under `allowed` at every vertex."""
        targets = self.grower.targets
        self.knots = np.array([[float(e), float(value)] for e, value in targets.floor]).T
        self.bumps = np.array([float(targets.bump(cell)[0]) for cell in self.cells])
        self.floor = self.floor_at(self.p) + self.bumps[:, None]
        self.allowed = self.wrong - self.floor - self.grower.slack

    def floor_at(self, p: Array) -> Array:
        return np.interp(p[..., self.root.best] - p[..., self.root.predicted], *self.knots)

    def risks(self, losses: Array, rows: Array | slice = slice(None)) -> Array:
        return (self.p[rows] @ losses[..., None])[..., 0]  # type: ignore[no-any-return]


def _mixed(batch: Batch, row: int, mixture: Array) -> Point:
    """An exact point of the cell near that mixture of its vertices."""
    shares = [int(x) for x in np.round(mixture * 2**40)]
    pairs = [(n, v.p) for n, v in zip(shares, batch.padded[row], strict=True) if n]
    return tuple(
        sum((n * p[k] for n, p in pairs), ZERO) / sum(shares) for k in range(batch.p.shape[2])
    )


def _witnesses(batch: Batch, x: Array, limit: Array) -> tuple[list[Json], Array]:
    """The coarsest rounding of each x whose deficit is within the limit, and its risks."""
    oracle = batch.grower.oracle
    model, s = oracle.model, np.clip(np.nan_to_num(placing.in_scores(oracle.model, x)), -1e15, 1e15)
    scores = model.problem.scores
    lo, hi = as_float(scores.lo), as_float(scores.hi)
    tries = np.clip(
        [np.round(s * 2.0**b) / 2.0**b for b in (4, 7, 10, 14, 18, 24)] + [significant(s, 46)],
        lo,
        hi,
    )
    if scores.total is not None:  # as `place` does
        free = np.where((tries > lo) & (tries < hi), tries, np.inf).argmin(2)[..., None]
        lack = float(scores.total) - tries.sum(2, keepdims=True)
        placed = tries + lack * (np.arange(model.size) == free)
    else:
        placed = tries
    losses = oracle.plain.losses(placed.reshape(-1, model.size)).reshape(tries.shape)
    good = (batch.risks(losses) - batch.allowed).max(2) <= limit
    good &= ((placed > lo) & (placed < hi) if scores.open else (placed >= lo) & (placed <= hi)).all(
        2
    )
    good[-1] = True
    chosen, rows = good.argmax(0), np.arange(len(x))
    entries, risks = [], batch.risks(losses[chosen, rows])
    for witness, risk in zip(tries[chosen, rows].tolist(), risks, strict=True):
        exact = placing.place(model, list(map(mpq, witness)), None)
        usable = risk.max() < 1e100 and scores.contains(exact, model.counts)
        entries.append({"scores": texts(exact)} if usable else {})
    return entries, risks


def _cuts(
    root: Root, p: Array, mixture: Array, response: Array, concavity: float, sag: float
) -> Iterator[HalfSpace]:
    """Across the axes that explain most of the cell's error, near the worst point.

    The error comes from the concavity of G, and from the sag of the floor along the gap.
    """
    unit = np.eye(p.shape[1])
    axes = np.vstack([unit[root.best] - unit[root.predicted], unit])
    offsets = p - mixture @ p
    spread = (offsets.T * mixture) @ offsets @ axes.T  # how p moves with each axis
    lengths = (axes**2).sum(1)
    variance = np.einsum("ak,ka->a", axes, spread) / lengths
    # An axis must matter both by itself and with all that moves along with it.
    alone = np.einsum("ak,kl,al->a", axes, response, axes) / lengths * variance
    along = np.einsum("ka,kl,la->a", spread, response, spread) / (variance * lengths + 1e-300)
    gain = np.sqrt(np.abs(alone)) * np.sqrt(np.abs(along)) / 2
    # With many classes, cuts near the middle let more neighbours share their vertices.
    edge = 0.1 if p.shape[1] < 6 else 0.4
    gain[0] += sag
    ranking = gain if gain.max() > 0.05 * (concavity + sag) else variance
    ranking[0] *= 1.001
    for a in np.argsort(-ranking):
        heights = p @ axes[a]
        lo, width = heights.min(), np.ptp(heights)
        if width > 1e-14 * abs(lo) + 1e-60:
            level = np.clip(mixture @ heights, lo + edge * width, lo + (1 - edge) * width)
            grid = 2 ** (2 - math.floor(math.log2(min(level - lo, lo + width - level))))
            yield HalfSpace([int(x) for x in axes[a]], mpq(round(level * grid), grid))


def _starts(batch: Batch) -> Array | None:
    oracle = batch.grower.oracle
    if isinstance(oracle, General):
        pool, losses = oracle.pool(None)
        return np.array(
            [
                pool[(losses @ p.T - g).max(1).argmin()]
                for p, g in zip(batch.p, batch.allowed, strict=True)
            ]
        )
    if any(cell.start is None for cell in batch.cells):
        return oracle.descend(batch.p.mean(1), None, 1e-3 * oracle.solver(None).scale).x
    return np.array([cell.start for cell in batch.cells])


def treat(grower: Grower, root: Root, cells: list[Cell]) -> None:
    oracle, slack, batch = grower.oracle, grower.slack, Batch(grower, root, cells)
    right = oracle.solver(None).solve(batch.p, _starts(batch), slack / 10, batch.allowed)
    deficits = (batch.risks(right.losses) - batch.allowed).max(1)
    short = np.flatnonzero(~(deficits < 0))
    errors, responses = np.zeros(len(cells)), np.zeros_like(right.response)
    sags = np.zeros(len(cells))
    if len(short):
        mixture = right.mixture[short] = np.nan_to_num(
            right.mixture[short], nan=1 / batch.p.shape[1]
        )
        worst = (mixture[:, None] @ batch.p[short])[:, 0]
        starts = np.array(
            [batch.padded[row][k].wrong.x for row, k in zip(short, mixture.argmax(1), strict=True)]
        )
        wrong = oracle.descend(
            worst, root.predicted, max(slack / 10, 1e-3 * deficits[short].min()), starts
        )
        values = (wrong.losses * worst).sum(1)
        errors[short], responses[short] = (
            values - (mixture * batch.wrong[short]).sum(1),
            wrong.response,
        )
        if oracle.convex and right.converged[short].all():
            least = (right.losses[short] * worst).sum(1) - right.error[short]
        else:
            least = (oracle.descend(worst, None, slack / 10, right.x[short]).losses * worst).sum(1)
        excess = values - least
        clearance = np.nan_to_num(excess - batch.floor_at(worst), nan=np.inf)
        for rank, i in enumerate(np.argsort(clearance)[:32]):
            if clearance[i] < (np.inf if rank == 0 else 2 * slack) and not grower.goal.done:
                grower.observe(root, _mixed(batch, short[i], mixture[i]), float(excess[i]))
        batch.aim()
        sags[short] = (mixture * batch.floor_at(batch.p[short])).sum(1) - batch.floor_at(worst)
        deficits = (batch.risks(right.losses) - batch.allowed).max(1)
    entries, risks = _witnesses(batch, right.x, np.where(deficits < 0, 0, 1.1 * deficits))
    for row, cell in enumerate(cells):
        cell.entry, cell.start, cell.margin = (
            entries[row],
            right.x[row],
            -float(np.nan_to_num(deficits[row])),
        )
        if not deficits[row] < 0:
            at_bump = grower.targets.bump(cell)[1]
            cuts = [at_bump] if at_bump and batch.bumps[row] > deficits[row] / 2 else []
            sag = max(sags[row], 0)
            hopeless = right.converged[row] and max(errors[row] + sag, right.error[row]) < slack / 4
            if not hopeless:
                cuts += _cuts(
                    root, batch.p[row], right.mixture[row], responses[row], errors[row], sag
                )
            if grower.cut(cell, cuts):
                continue
            if deficits[row] > slack / 2:
                grower.gave_up = "the excess risk comes too close to the floor for floats to tell"
        needed = np.minimum(
            risks[row] + batch.floor[row] + slack / 3, batch.wrong[row] - slack * 0.65
        )
        grower.close(cell, needed[: len(cell.vertices)].tolist())
