"""Cells where H is curved: find the best witness, or else cut near the worst point.

A witness closes a cell if, at each vertex, G_j less the witness's risk clears the floor. Its
*deficit* is the most by which that fails. Only a deficit below 0 will do, and NaN does not.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..formulas.floats import Array
from ..pointwise.interior import SMALL_BATCH, Minima
from ..pointwise.oracles import General
from .batch import Batch
from .cuts import Cuts, Failures
from .grower import Grower
from .tree import Cell
from .witnesses import witnesses

_REPORTED = 32  # of the worst points of a batch
_FEW_CELLS = 4


def treat(grower: Grower, cells: Sequence[Cell]) -> None:
    batch = Batch(grower, cells)
    # Scores with the least deficit. Their mixture of the vertices is the worst point of the cell.
    solver = grower.oracle.solver(None)
    best = solver.solve(batch.p, _starts(batch), grower.slack / 10, batch.allowed)
    rows = np.flatnonzero(~(batch.deficits(best.losses) < 0))
    failures = _examined(batch, best, rows) if len(rows) else None
    deficits = batch.deficits(best.losses)
    entries, losses = witnesses(batch, best.x, np.where(deficits < 0, 0, 1.1 * deficits))
    for row, (cell, deficit) in enumerate(
        zip(cells, np.nan_to_num(deficits).tolist(), strict=True)
    ):
        cell.entry = entries[row]
        cell.start = best.x[row]
        cell.losses = losses[row]
        cell.margin = -deficit
    if failures:
        _cut(batch, best, failures, deficits)
    enough = np.nan_to_num(batch.risks(losses) + batch.floor + grower.slack / 3, nan=np.inf)
    for row, cell in enumerate(cells):
        if not cell.parts:
            if deficits[row] > grower.slack / 2:
                grower.gave_up = "the excess risk comes too close to the floor for floats to tell"
            grower.close(cell, enough[row, : len(cell.corners)].tolist())


def _starts(batch: Batch) -> Array | None:
    oracle = batch.grower.oracle
    if isinstance(oracle, General):
        pool = oracle.pool(None)
        rows = zip(batch.p, batch.allowed, strict=True)
        return pool.scores[[(pool.losses @ p.T - allowed).max(1).argmin() for p, allowed in rows]]
    if any(cell.start is None for cell in batch.cells):
        return oracle.descend(batch.p.mean(1), None, 1e-3 * oracle.solver(None).scale).x
    return np.array([cell.start for cell in batch.cells])


def _examined(batch: Batch, best: Minima, rows: Array) -> Failures:
    """Look at the worst point of each cell that stays open. That may lower the floor."""
    oracle = batch.grower.oracle
    accuracy = batch.grower.slack / 10
    mixture = np.nan_to_num(best.mixture[rows], nan=1 / batch.p.shape[1])
    worst = (mixture[:, None] @ batch.p[rows])[:, 0]
    share = 1e-2 * (len(batch.cells) > SMALL_BATCH)
    rough = np.fmax(accuracy, share * batch.deficits(best.losses)[rows])
    wrong = _wrong_at(batch, rows, mixture, worst, rough)
    wrong_risk = (wrong.losses * worst).sum(1)
    # At a saddle point the witness is best there too. That is trusted only to choose the closest.
    clearance = wrong_risk - (best.losses[rows] * worst).sum(1) - batch.floor_at(rows, worst)
    near = np.argsort(clearance)[: _REPORTED if oracle.convex else None]
    least = oracle.descend(worst[near], None, accuracy, best.x[rows[near]])
    least_risk = (least.losses * worst[near]).sum(1)
    if not oracle.convex:  # the best scores may lie in the basin of the best wrong ones
        nearby = oracle.descend(worst[near], None, accuracy, wrong.x[near])
        least_risk = np.fmin(least_risk, (nearby.losses * worst[near]).sum(1))
    _report(batch, rows[near], mixture[near], worst[near], wrong_risk[near] - least_risk)
    batch.aim()
    concavity = wrong_risk - (mixture * batch.wrong[rows]).sum(1)
    sag = (mixture * batch.floor[rows]).sum(1) - batch.bumps[rows] - batch.floor_at(rows, worst)
    return Failures(rows, mixture, concavity, wrong.response, np.maximum(sag, 0))


def _wrong_at(batch: Batch, rows: Array, mixture: Array, worst: Array, accuracy: Array) -> Minima:
    """G_j, from the same mixture of the vertices' minimisers, or the heaviest if that is better."""
    x = batch.minimisers(rows)
    tries = np.stack([(mixture[:, None] @ x)[:, 0], x[np.arange(len(x)), mixture.argmax(1)]], 1)
    starts = batch.grower.best_of(tries, worst)
    predicted = batch.predicted[rows]
    groups = {j: np.flatnonzero(predicted == j) for j in predicted.tolist()}
    descend = batch.grower.oracle.descend
    parts = [descend(worst[at], j, accuracy[at], starts[at]) for j, at in groups.items()]
    for part in parts:
        part.duals = part.duals[:, :0]  # each action may have its own number of walls
    order = np.argsort(np.concatenate(list(groups.values())))
    return Minima(*(field[order] for field in vars(Minima.joined(parts)).values()))


def _report(batch: Batch, rows: Array, mixture: Array, worst: Array, excess: Array) -> None:
    """Show the goal the very worst point, and a few more that come close to the floor."""
    grower = batch.grower
    clearance = np.nan_to_num(excess - batch.floor_at(rows, worst), nan=np.inf)
    for rank, i in enumerate(np.argsort(clearance)[:_REPORTED]):
        if clearance[i] < (np.inf if rank == 0 else 2 * grower.slack) and not grower.goal.done:
            root = batch.cells[rows[i]].root
            grower.observe(root, batch.mixed(rows[i], mixture[i]), float(excess[i]))


def _cut(batch: Batch, best: Minima, failures: Failures, deficits: Array) -> None:
    """Cuts those that still fail. Where the vertex rule loses next to nothing, no cut can help."""
    grower, rows = batch.grower, failures.rows
    with np.errstate(all="ignore"):
        cuts = Cuts(batch, failures, best.losses)
    error = np.maximum(failures.concavity + failures.sag, best.error[rows])
    is_tight = best.converged[rows] & (error < grower.slack / 4)
    is_early = grower.oracle.convex and len(batch.cells) <= _FEW_CELLS
    for number, row in enumerate(rows.tolist()):
        if not deficits[row] < 0:
            cell = batch.cells[row]
            at_bump = grower.targets.bump(cell)[1]
            first = [at_bump] if at_bump and batch.bumps[row] > deficits[row] / 2 else []
            others = () if is_tight[number] else cuts.of(number, cell)
            # A cut leaves a quarter of the concavity. If that is still too much, save a round.
            is_far = is_early and deficits[row] > 0.75 * failures.concavity[number] > 0
            again = cuts.halving if is_far and not cuts.has_apex[number] else None
            grower.cut(cell, chain(first, others), again)
