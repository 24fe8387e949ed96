"""An exact simplex method for small linear programs whose objective keeps changing."""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE, ZERO

Sparse = dict[int, mpq]
Row = tuple[Sparse, mpq]  # (row, level) is the constraint row . x >= level


class LinearProgram:
    """Minimises cost . x over the rows, starting from the last minimiser.

    The basis holds one tight constraint for each variable. Until real constraints replace them,
    these are placeholders (None) that hold a coordinate where it is.
    """

    def __init__(self, rows: Sequence[Row], feasible: Sequence[mpq]) -> None:
        self.rows = rows
        self.x = list(feasible)
        self.basis: list[int | None] = [None] * len(self.x)
        # edges[i] loosens constraint i of the basis by 1, and keeps the others tight.
        self.edges: list[Sparse] = [{i: ONE} for i in range(len(self.x))]
        start = {k: a for k, a in enumerate(self.x) if a}
        self._slacks = [_dot(start, row) - level for row, level in rows]
        self._columns: list[list[tuple[int, mpq]]] = [[] for _ in self.x]
        for index, (row, _) in enumerate(rows):
            for k, a in row.items():
                self._columns[k].append((index, a))

    def minimise(self, cost: Sequence[mpq]) -> Sparse | None:
        """The multipliers of the rows at the minimiser self.x, or None if there is no minimum."""
        stalled = False
        rates = [sum([cost[k] * a for k, a in edge.items()], ZERO) for edge in self.edges]
        while True:
            leaving = self._downhill_edge(rates, stalled)
            if leaving is None:
                return {r: x for r, x in zip(self.basis, rates, strict=True) if r is not None}
            sign = 1 if rates[leaving] < 0 else -1
            speeds = self._speeds(self.edges[leaving], sign)
            obstacles = [(-self._slacks[i] / speed, i) for i, speed in speeds.items() if speed < 0]
            if not obstacles:
                return None
            length, entering = min(obstacles)
            for k, a in self.edges[leaving].items():
                self.x[k] += sign * length * a
            for i, speed in speeds.items():
                self._slacks[i] += length * speed
            self._exchange(leaving, entering, rates)
            stalled = length == 0

    def _downhill_edge(self, rates: list[mpq], stalled: bool) -> int | None:
        """The steepest, or after a step of length 0 that of Bland's rule, which cannot cycle."""
        downhill = [
            (-1 if row is None else row, i)
            for i, (row, rate) in enumerate(zip(self.basis, rates, strict=True))
            if rate < 0 or (rate and row is None)  # a placeholder may be left on either side
        ]
        if not downhill:
            return None
        return min(downhill)[1] if stalled else max((abs(rates[i]), i) for _, i in downhill)[1]

    def _speeds(self, edge: Sparse, sign: int) -> Sparse:
        """How fast each row changes along sign * edge."""
        speeds: Sparse = {}
        for k, a in edge.items():
            step = sign * a
            for index, weight in self._columns[k]:
                speeds[index] = speeds.get(index, ZERO) + step * weight
        return speeds

    def _exchange(self, leaving: int, entering: int, rates: list[mpq]) -> None:
        """Put a row into the basis, and mend the other edges and their rates to keep it tight."""
        row = self.rows[entering][0]
        speed = _dot(row, self.edges[leaving])
        edge = self.edges[leaving] = {k: a / speed for k, a in self.edges[leaving].items()}
        rates[leaving] /= speed
        for i, other in enumerate(self.edges):
            if i != leaving and not row.keys().isdisjoint(other) and (factor := _dot(row, other)):
                _subtract(other, factor, edge)
                rates[i] -= factor * rates[leaving]
        self.basis[leaving] = entering


def multipliers(rows: Mapping[int, Sparse], cost: Sequence[mpq]) -> Sparse | None:
    """The amounts of independent rows that add up to the cost, in the variables that it has."""
    equations: list[Sparse] = [{-1: c} for c in cost]  # -1 marks the right side
    for i, row in rows.items():
        for k, a in row.items():
            if k < len(cost):
                equations[k][i] = a
    solved = []
    while equations:
        equations.sort(key=len, reverse=True)  # the shortest leaves the others sparse
        equation = equations.pop()
        i = max(equation, default=-1)
        if i < 0:
            if equation.get(-1):
                return None
            continue
        solved.append((i, equation))
        for other in equations:
            if i in other:
                _subtract(other, other[i] / equation[i], equation)
    amounts: Sparse = {}
    for i, equation in reversed(solved):
        amounts[i] = (equation.get(-1, ZERO) - _dot(equation, amounts)) / equation[i]
    return amounts


def _subtract(vector: Sparse, factor: mpq, other: Sparse) -> None:
    for k, a in other.items():
        if left := vector.get(k, ZERO) - factor * a:
            vector[k] = left
        else:
            vector.pop(k, None)


def _dot(row: Sparse, vector: Sparse) -> mpq:
    total = ZERO
    for k, a in row.items():
        if k in vector:
            total += a * vector[k]
    return total
