"""An exact simplex method for small linear programs whose objective keeps changing."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..._trusted.intervals.ends import ZERO

Sparse = dict[int, mpq]


class LinearProgram:
    """Minimises c.x subject to row.x >= level, starting from the last minimiser.

    The basis holds one tight constraint for each variable. Until real constraints replace them,
    these are placeholders (None) that hold a coordinate where it is.
    """

    def __init__(self, rows: Sequence[tuple[Sparse, mpq]], feasible: Sequence[mpq]) -> None:
        self.rows, self.x = rows, list(feasible)
        size = len(self.x)
        self.basis: list[int | None] = [None] * size
        # edges[i] loosens constraint i of the basis by 1, and keeps the others tight.
        self.edges: list[Sparse] = [{i: mpq(1)} for i in range(size)]

    def minimise(self, cost: Sequence[mpq]) -> Sparse | None:
        """The multipliers of the rows at the minimiser self.x, or None if there is no minimum."""
        stalled = False
        while True:
            rates = [sum([cost[k] * a for k, a in edge.items()], ZERO) for edge in self.edges]
            loose = [
                (-1 if row is None else row, i)
                for i, (row, rate) in enumerate(zip(self.basis, rates, strict=True))
                if rate < 0 or (rate and row is None)
            ]
            if not loose:
                return {r: x for r, x in zip(self.basis, rates, strict=True) if r is not None}
            # The steepest rate, or after a step of length 0 Bland's rule, which cannot cycle.
            _, leaving = min(loose) if stalled else max((abs(rates[i]), i) for _, i in loose)
            length = self._pivot(leaving, 1 if rates[leaving] < 0 else -1)
            if length is None:
                return None
            stalled = length == 0

    def _pivot(self, leaving: int, sign: int) -> mpq | None:
        edge, blocks = self.edges[leaving], []
        for index, (row, level) in enumerate(self.rows):
            speed = _dot(row, edge) * sign
            if speed < 0:
                blocks.append(((level - sum(a * self.x[k] for k, a in row.items())) / speed, index))
        if not blocks:
            return None
        length, entering = min(blocks)
        for k, a in edge.items():
            self.x[k] += sign * length * a
        row = self.rows[entering][0]
        speed = _dot(row, edge)
        edge = {k: a / speed for k, a in edge.items()}
        for i, other in enumerate(self.edges):
            if i != leaving and (factor := _dot(row, other)):
                merged = other | {k: other.get(k, ZERO) - factor * a for k, a in edge.items()}
                self.edges[i] = {k: a for k, a in merged.items() if a}
        self.edges[leaving], self.basis[leaving] = edge, entering
        return length


def _dot(row: Sparse, vector: Sparse) -> mpq:
    return sum([a * vector[k] for k, a in row.items() if k in vector], ZERO)
