"""The simplex method in floats. It only guesses which rows hold a linear program's minimum."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..formulas.floats import Array
from .linear import Row

_PIVOTS = 12  # for each variable
_NOISE = 1e-13


class Guess(NamedTuple):
    value: float
    x: Array
    duals: dict[int, float]  # of the rows in the basis


class _Tableau:
    """Each row, then the cost, then each variable: its level now, and its rate along each edge."""

    def __init__(self, rows: Array, levels: Array, cost: Array, x: Array) -> None:
        self.count = len(rows)
        self.rates = np.vstack([rows, cost, np.eye(len(x))])
        self.now = self.rates @ x
        self.now[: self.count] -= levels
        self.basis = [-1] * len(x)  # -1 holds a coordinate where it is
        self.is_free = np.ones(len(x), bool)

    def improve(self, objective: int, edges: Array) -> bool | None:
        """One pivot along one of these edges. False at the minimum, and None if there is none."""
        rates = self.rates[objective]
        gains = np.where(self.is_free, np.abs(rates), -rates) * edges
        edge = int(gains.argmax())
        if not gains[edge] > _NOISE:
            return False
        move = self.rates[:, edge] * (1 if rates[edge] < 0 else -1)
        urgency = move[: self.count] / np.maximum(self.now[: self.count], 1e-18)
        urgency *= move[: self.count] < -1e-11
        row = int(urgency.argmin())
        if not urgency[row] < 0:
            return None
        self.now -= move / urgency[row]
        column = self.rates[:, edge] / self.rates[row, edge]
        self.rates -= column[:, None] * self.rates[row]
        self.rates[:, edge] = column
        self.basis[edge] = row
        self.is_free[edge] = False
        return True


def guess(rows: Sequence[Row], cost: Array, start: Array) -> Guess | None:
    """The last variable is the breach, which mends every row. The last row keeps it at least 0."""
    matrix = np.zeros((len(rows), len(start)))
    for i, (row, _) in enumerate(rows):
        for k, a in row.items():
            matrix[i, k] = a
    levels = np.array([float(level) for _, level in rows])
    # Loosening the rows unevenly leaves no ties, in which the method could cycle.
    levels[:-1] -= 1e-14 * (1 + np.abs(levels[:-1])) * (1 + np.arange(len(rows) - 1) * 0.618 % 1)
    x = start.copy()
    x[-1] += (levels - matrix @ x).max() + 1e-9
    scale = np.abs(cost).max() or 1.0
    tableau = _Tableau(matrix, levels, cost / scale, x)
    last = len(rows) - 1
    edges = np.ones(len(x))
    for _ in range(_PIVOTS * len(x)):
        is_feasible = last in tableau.basis
        if is_feasible:
            edges[tableau.basis.index(last)] = 0
        moved = tableau.improve(last + is_feasible, edges)
        if moved is False and is_feasible:
            duals = zip(tableau.basis, (tableau.rates[last + 1] * scale).tolist(), strict=True)
            held = {row: dual for row, dual in duals if 0 <= row < last}
            return Guess(tableau.now[last + 1] * scale, tableau.now[last + 2 :], held)
        if not moved:
            break
    return None
