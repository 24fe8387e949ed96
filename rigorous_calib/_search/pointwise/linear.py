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

    def minimise(self, cost: Sequence[mpq]) -> Sparse | None:
        """The multipliers of the rows at the minimiser self.x, or None if there is no minimum."""
        stalled = False
        while True:
            rates = [sum([cost[k] * a for k, a in edge.items()], ZERO) for edge in self.edges]
            leaving = self._downhill_edge(rates, stalled)
            if leaving is None:
                return {r: x for r, x in zip(self.basis, rates, strict=True) if r is not None}
            sign = 1 if rates[leaving] < 0 else -1
            blocked = self._first_obstacle(self.edges[leaving], sign)
            if blocked is None:
                return None
            length, entering = blocked
            for k, a in self.edges[leaving].items():
                self.x[k] += sign * length * a
            self._exchange(leaving, entering)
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

    def _first_obstacle(self, edge: Sparse, sign: int) -> tuple[mpq, int] | None:
        """How far x can move along sign * edge, and the row that stops it."""
        obstacles = []
        for index, (row, level) in enumerate(self.rows):
            if not edge.keys().isdisjoint(row) and (speed := _dot(row, edge) * sign) < 0:
                slack = sum(a * self.x[k] for k, a in row.items()) - level
                obstacles.append((-slack / speed, index))
        return min(obstacles, default=None)

    def _exchange(self, leaving: int, entering: int) -> None:
        """Put a row into the basis, and mend the other edges so that they keep it tight."""
        row = self.rows[entering][0]
        speed = _dot(row, self.edges[leaving])
        edge = {k: a / speed for k, a in self.edges[leaving].items()}
        for i, other in enumerate(self.edges):
            if i != leaving and (factor := _dot(row, other)):
                merged = other | {k: other.get(k, ZERO) - factor * a for k, a in edge.items()}
                self.edges[i] = {k: a for k, a in merged.items() if a}
        self.edges[leaving] = edge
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
        i = max(equation)
        if i < 0:
            if equation[-1]:
                return None
            continue
        solved.append((i, equation))
        for other in equations:
            if i in other:
                factor = other[i] / equation[i]
                for k, a in equation.items():
                    other[k] = other.get(k, ZERO) - factor * a
                    if k >= 0 and not other[k]:
                        del other[k]
    amounts: Sparse = {}
    for i, equation in reversed(solved):
        amounts[i] = (equation[-1] - _dot(equation, amounts)) / equation[i]
    return amounts


def _dot(row: Sparse, vector: Sparse) -> mpq:
    return sum([a * vector[k] for k, a in row.items() if k in vector], ZERO)
