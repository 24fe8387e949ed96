"""Where to cut a cell that no witness closes: across the axis that explains most of its error.

The error comes from the concavity of G_j, and from the sag of the floor along the gap.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.problem.problem import Problem
from ..formulas.floats import Array
from .batch import Batch
from .tree import Cell

_EDGE = 0.1  # the least share of its width that a cut leaves on either side
_MANY_CLASSES = 6


class Failures(NamedTuple):
    """Some cells of a batch, and why the vertex rule loses something at their worst points."""

    rows: Array
    mixture: Array  # of the vertices, which gives that point
    concavity: Array  # by how much G_j lies above the mixture of its values at the vertices
    response: Array  # minus the Hessian of G_j
    sag: Array  # by how much the floor lies below the mixture of its values there


def _tails(problem: Problem, size: int) -> list[list[mpq]]:
    """Sums of the least probable classes. They pay where a fixed sum ties all scores together."""
    if (
        size < 5
        or problem.scores.total is None
        or not (problem.is_zero_one and problem.is_symmetric)
    ):
        return []
    return [[mpq(k >= first) for k in range(size)] for first in range(2, size - 1)]


def _apexes(batch: Batch, failures: Failures, losses: Array) -> Array:
    """Whether each cell is best cut into pyramids, with their apex at the largest gap.

    Then the far side of a cell is one vertex, and not a copy of the near side. The worst point must
    lie at the least gap, and the witness must have room at the apex.
    """
    rows = failures.rows
    gaps, first = batch.gaps[rows], float(batch.grower.goal.floor[0][0])
    room = (batch.allowed - batch.risks(losses))[rows]
    is_apex = (batch.p[rows].max(2) == 1) & (gaps == batch.normals[rows].max(1, keepdims=True))
    has_room = is_apex & (gaps > first + 0.01) & (room > 0.05 * failures.concavity[:, None])
    is_near = (failures.mixture * (gaps > first + 1e-12)).sum(1) < 0.01
    return has_room.any(1) & is_near


class Cuts:
    """The first axis is the gap. Failures are numbered in their own order."""

    def __init__(self, batch: Batch, failures: Failures, losses: Array) -> None:
        oracle = batch.grower.oracle
        self.size = batch.p.shape[2]
        tails = _tails(oracle.model.problem, self.size)
        self.axes = oracle.axes + tails
        self.least_gap = batch.grower.goal.floor[0][0]
        self.has_apex = _apexes(batch, failures, losses) & (not tails)
        rows, mixture, concavity, response, sag = failures
        others = np.broadcast_to(np.array(self.axes, float), (len(rows), len(self.axes), self.size))
        axes = np.concatenate([batch.normals[rows, None], others], 1)
        self.p = p = batch.p[rows]
        worst = mixture[:, None] @ p
        offsets = p - worst
        heights = offsets @ axes.swapaxes(1, 2)
        spread = (heights * mixture[..., None]).swapaxes(1, 2) @ offsets  # how p moves with each
        lengths = (axes**2).sum(2)
        variance = (axes * spread).sum(2) / lengths
        # An axis must matter both by itself and with all that moves along with it.
        alone = (axes @ response * axes).sum(2) / lengths * variance
        along = (spread @ response * spread).sum(2) / (variance * lengths + 1e-300)
        gain = np.sqrt(np.abs(alone)) * np.sqrt(np.abs(along)) / 2
        # Near a face the curvature blows up, but no axis gains more than slope times distance.
        steepness = np.abs(losses[rows]) + oracle.solver(None).scale
        slopes = (np.abs(axes) @ steepness[..., None])[..., 0]
        reach = (mixture[:, None] @ np.abs(heights))[:, 0] * slopes
        gain = np.minimum(gain, reach)
        gain[:, 0] += sag
        is_explained = gain.max(1) > 0.05 * (concavity + sag)
        self.ranking = np.where(is_explained[:, None], gain, reach)
        self.ranking[:, 0] *= 1.001
        self.floats = axes
        self.mixture = mixture
        self.worst = (axes * worst).sum(2).tolist()

    def of(self, number: int, cell: Cell) -> Iterator[HalfSpace]:
        """The most promising first."""
        p, gap = self.p[number], cell.root.normal
        for a in np.argsort(-self.ranking[number]).tolist():
            normal = self.axes[a - 1] if a else gap
            heights = p @ self.floats[number, a]
            worst = self.worst[number][a]
            is_tiltable = a and self.has_apex[number] and not normal[gap.index(max(gap))]
            if is_tiltable and self._varies_across(number, heights, float(max(gap))):
                base = heights[p @ cell.root.floats <= float(self.least_gap) + 1e-12]
                for level in self._levels(worst, base, is_gap=False):
                    tilt = level / (max(gap) - self.least_gap)
                    tilted = [x + tilt * y for x, y in zip(normal, gap, strict=True)]
                    yield HalfSpace(tilted, tilt * max(gap))
            for level in self._levels(worst, heights, is_gap=a == 0):
                yield HalfSpace(normal, level)

    def _varies_across(self, number: int, heights: Array, top: float) -> bool:
        """Or else they vary mostly on the way to the apex, which no cut through it shortens."""
        mixture, depths = self.mixture[number], top - self.p[number] @ self.floats[number, 0]
        worst = mixture @ heights
        projected = heights * (top - float(self.least_gap)) / np.maximum(depths, 1e-12)
        across = (mixture * (depths > 1e-12)) @ (projected - worst) ** 2
        return bool(across > 0.3 * mixture @ (heights - worst) ** 2)

    def halving(self, cell: Cell, cut: HalfSpace) -> Iterator[HalfSpace]:
        """Parallel to that cut."""
        heights = np.array([v.floats for v in cell.vertices]) @ np.array(cut.normal, float)
        lo, hi = float(heights.min()), float(heights.max())
        if hi - lo > 1e-9 and self.size < _MANY_CLASSES:
            for level in self._levels((lo + hi) / 2, heights, cut.normal is cell.root.normal):
                yield HalfSpace(cut.normal, level)

    def _levels(self, worst: float, heights: Array, is_gap: bool) -> Iterator[mpq]:
        """Near the worst point. With many classes, it matters more that neighbours agree."""
        lo, hi = min(listed := heights.tolist()), max(listed)
        if not hi - lo > 1e-14 * abs(lo) + 1e-60:
            return
        has_many = self.size >= _MANY_CLASSES
        edge = _EDGE * (hi - lo)
        level = min(max(worst, lo + edge), hi - edge)
        if has_many:
            level += 0.75 * ((lo + hi) / 2 - level)
        room = min(level - lo, hi - level)
        # G_j often changes its form where a class joins a tie of all the scores.
        if not (has_many or is_gap) and abs(level - 1 / self.size) < 0.6 * room:
            yield mpq(1, self.size)
        grid = mpq(2) ** (1 - has_many - math.floor(math.log2(room)))
        yield round(level * float(grid)) / grid
