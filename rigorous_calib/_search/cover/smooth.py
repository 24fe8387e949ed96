"""Cells where H is curved: find the best witness, or else cut near the worst point.

A witness closes a cell if, at each vertex, G_j less the witness's risk clears the floor. Its
*deficit* is the most by which that fails. Only a deficit below 0 will do, and NaN does not.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..formulas.floats import Array
from ..pointwise.arrays import tamed
from ..pointwise.newton import Minima
from ..pointwise.oracles import General
from .batch import Batch
from .cuts import Cuts, Failures
from .grower import Grower
from .tree import Cell
from .witnesses import witnesses

_REPORTED = 32  # of the worst points of a batch
_FEW_CELLS = 4  # in each root
_SHARE = 0.1  # of its deficit, to which a cell that fails is solved


def treat(grower: Grower, cells: Sequence[Cell]) -> None:
    batch = Batch(grower, cells)
    # Scores with the least deficit. Their mixture of the vertices is the worst point of the cell.
    solver = grower.oracle.solver(None)
    share = _SHARE if solver.convex else _SHARE / 10
    best = solver.minimax(batch.p, _starts(batch), grower.slack / 10, batch.allowed, share)
    before = deficits = batch.deficits(best.losses)
    failures = None
    if len(rows := np.flatnonzero(~(deficits < 0))):
        failures = _examined(batch, best, rows, deficits[rows])
        deficits = batch.deficits(best.losses)
    # Where the floor sank by nearly the whole deficit, what is left may be the solver's error.
    is_unsettled = (deficits >= 0) & (deficits < np.minimum(best.error, before / 2))
    is_unsettled &= best.error > grower.slack / 2
    entries, losses = witnesses(batch, best.x, np.where(deficits < 0, 0, 1.1 * deficits))
    for row, (cell, deficit) in enumerate(zip(cells, tamed(deficits).tolist(), strict=True)):
        cell.entry = entries[row]
        cell.start = best.x[row]
        cell.losses = losses[row]
        cell.margin = -deficit
    if failures:
        _cut(batch, best, failures, np.where(is_unsettled, -1, deficits))
    enough = tamed(batch.risks(losses) + batch.floor + grower.slack / 3, nan=np.inf)
    for row, cell in enumerate(cells):
        if is_unsettled[row]:
            grower.reopen(cell)
        elif not cell.parts:
            if deficits[row] > grower.slack / 2:
                grower.gave_up = "the excess risk comes too close to the floor for floats to tell"
            grower.close(cell, enough[row, : len(cell.corners)].tolist())


def _starts(batch: Batch) -> Array:
    oracle = batch.grower.oracle
    if isinstance(oracle, General):
        pool = oracle.pool(None)
        rows = zip(batch.p, batch.allowed, strict=True)
        return pool.scores[[(pool.losses @ p.T - allowed).max(1).argmin() for p, allowed in rows]]
    if any(cell.start is None for cell in batch.cells):
        return oracle.descend(batch.p.mean(1), None, 1e-3 * oracle.solver(None).scale).x
    return np.array([cell.start for cell in batch.cells])


def _examined(batch: Batch, best: Minima, rows: Array, deficits: Array) -> Failures:
    """Look at the worst point of each cell that stays open. That may lower the floor."""
    mixture = tamed(best.mixture[rows], 1 / batch.p.shape[1])
    worst = (mixture[:, None] @ batch.p[rows])[:, 0]
    accuracy = np.fmax(batch.grower.slack / 10, _SHARE / 2 * deficits)
    wrong = _wrong_at(batch, rows, mixture, worst, accuracy)
    wrong_risk = (wrong.losses * worst).sum(1)
    # H is at most the risk of the witness, so only where this is low can the goal be concerned.
    clearance = wrong_risk - (best.losses[rows] * worst).sum(1) - batch.floor_at(rows, worst)
    near = np.flatnonzero(~(clearance - wrong.error >= batch.grower.goal.concern))
    if len(near):
        near = near[np.argsort(clearance[near])][
            : _REPORTED if batch.grower.oracle.convex else None
        ]
        least = _least_risks(batch.grower, worst[near], best.x[rows[near]], wrong.x[near])
        _report(batch, rows[near], mixture[near], worst[near], wrong_risk[near] - least)
        batch.aim()
    concavity = wrong_risk - (mixture * batch.wrong[rows]).sum(1)
    sag = (mixture * batch.floor[rows]).sum(1) - batch.bumps[rows] - batch.floor_at(rows, worst)
    return Failures(rows, mixture, concavity, wrong.response, np.maximum(sag, 0))


def _least_risks(grower: Grower, p: Array, witnesses: Array, wrong: Array) -> Array:
    """Unless the loss is convex, the best scores may lie in the basin of the best wrong ones."""
    starts = [witnesses] if grower.oracle.convex else [witnesses, wrong]
    found = (grower.oracle.descend(p, None, grower.slack / 10, x) for x in starts)
    return np.fmin.reduce([(least.losses * p).sum(1) for least in found])


def _wrong_at(batch: Batch, rows: Array, mixture: Array, worst: Array, accuracy: Array) -> Minima:
    """G_j, from the same mixture of the vertices' minimisers, or the heaviest if that is better."""
    x = batch.minimisers(rows)
    tries = np.stack([(mixture[:, None] @ x)[:, 0], x[np.arange(len(x)), mixture.argmax(1)]], 1)
    starts = batch.grower.best_of(tries, worst)
    return batch.grower.oracle.descend_each(worst, batch.predicted[rows], accuracy, starts)


def _report(batch: Batch, rows: Array, mixture: Array, worst: Array, excess: Array) -> None:
    """Show the goal the very worst point, and a few more that come close to the floor."""
    grower = batch.grower
    clearance = tamed(excess - batch.floor_at(rows, worst), nan=np.inf)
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
    is_early = grower.oracle.convex and len(batch.cells) <= _FEW_CELLS * len(grower.roots)
    for number, row in enumerate(rows.tolist()):
        if not deficits[row] < 0:
            cell = batch.cells[row]
            at_bump = grower.targets.bump(cell)[1]
            first = [at_bump] if at_bump and batch.bumps[row] > deficits[row] / 2 else []
            others = () if is_tight[number] else cuts.of(number, cell)
            # A cut leaves a quarter of the concavity. If that is still too much, save a round.
            is_far = is_early and deficits[row] > 0.75 * failures.concavity[number] > 0
            again = cuts.halving if is_far else None
            grower.cut(cell, chain(first, others), again)
