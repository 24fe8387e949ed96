"""Open cells as arrays, with a row for each cell and a column for each of its vertices."""

from collections.abc import Sequence

import numpy as np

from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.target import Point
from ..formulas.floats import Array
from .grower import Grower
from .tree import Cell, Vertex

Rows = Array | slice


class Batch:
    """The cells may belong to several roots. One with fewer vertices repeats some."""

    def __init__(self, grower: Grower, cells: Sequence[Cell]) -> None:
        self.grower = grower
        self.cells = cells
        self.normals = np.array([cell.root.floats for cell in cells])  # p @ normal is the gap
        self.predicted = np.array([cell.root.predicted for cell in cells])
        places: dict[Vertex, int] = {}
        rows = [[places.setdefault(x.vertex, len(places)) for x in cell.corners] for cell in cells]
        most = max(map(len, rows))
        self._vertices = list(places)
        self._places = np.array([(row * -(-most // len(row)))[:most] for row in rows])
        self.p = np.array([v.floats for v in places])[self._places]
        self.wrong = np.array([v.estimate for v in places])[self._places]
        self.gaps = (self.p @ self.normals[..., None])[..., 0]
        self.aim()

    def aim(self) -> None:
        """A witness closes a cell if its risk is under `allowed` at every vertex."""
        targets = self.grower.targets
        self._knots = targets.floats
        self.bumps = np.array([float(targets.bump(cell)[0]) for cell in self.cells])
        self.floor = np.interp(self.gaps, *self._knots) + self.bumps[:, None]
        self.allowed = self.wrong - self.floor - self.grower.slack

    def floor_at(self, rows: Rows, p: Array) -> Array:
        """At one point of each of those cells, without its bump."""
        return np.interp((p * self.normals[rows]).sum(1), *self._knots)

    def risks(self, losses: Array) -> Array:
        return (self.p @ losses[..., None])[..., 0]

    def deficits(self, losses: Array) -> Array:
        return (self.risks(losses) - self.allowed).max(-1)

    def minimisers(self, rows: Rows) -> Array:
        """The best scores that make the wrong prediction, at the vertices of those cells."""
        return np.array([v.wrong.x for v in self._vertices])[self._places[rows]]

    def mixed(self, row: int, mixture: Array) -> Point:
        """An exact point of the cell near that mixture of its vertices."""
        shares = [int(x) for x in np.round(mixture * 2**40)]
        places = self._places[row].tolist()
        pairs = [(n, self._vertices[k].p) for n, k in zip(shares, places, strict=True) if n]
        total = sum(shares)
        return tuple(
            sum([n * p[k] for n, p in pairs], ZERO) / total for k in range(self.p.shape[2])
        )
