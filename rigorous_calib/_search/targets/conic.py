"""A primal-dual interior-point method for one small problem with exponentials and squares."""

from typing import NamedTuple

import numpy as np

from ..formulas.floats import Array

_ITERATIONS = 80
_DAMPING = 1e-6  # keeps a step short along a direction that changes nothing
_LONGEST = 2.0  # step of the argument of an exponential


class Conic(NamedTuple):
    """Minimise cost @ x, with rows @ x + curved @ f(arguments @ x) <= bounds and level @ x = 0.

    f is exp or the square, entry by entry, and `curved` has no negative entry.
    """

    cost: Array
    rows: Array
    curved: Array
    arguments: Array
    is_exp: Array
    bounds: Array
    level: Array

    def jets(self, x: Array) -> tuple[Array, Array, Array]:
        u = self.arguments @ x
        e = np.exp(np.minimum(u, 200))
        first, second, third = (np.where(self.is_exp, e, other) for other in (u * u, 2 * u, 2))
        return first, second, third


def _longest(current: Array, change: Array) -> float:
    return float(1 / max((-change / current).max(initial=0) / 0.99, 1))


def solve(problem: Conic, accuracy: float) -> tuple[Array, Array]:
    """About the minimiser, and the duals of the rows. The start need not be feasible."""
    x = np.zeros(len(problem.cost))
    slacks, duals = np.ones((2, len(problem.bounds)))
    level = problem.level
    of_level = np.zeros(len(level))
    for _ in range(_ITERATIONS):
        value, slope, bend = problem.jets(x)
        jacobian = problem.rows + (problem.curved * slope) @ problem.arguments
        room = problem.bounds - problem.rows @ x - problem.curved @ value
        slacks = np.where(room > slacks / 10, room, slacks)  # a row that holds needs no mending
        primal = slacks - room
        dual = problem.cost + duals @ jacobian + of_level @ level
        errors = duals @ slacks, *(np.abs(r).max(initial=0) for r in (primal, dual, level @ x))
        if not max(errors) > accuracy:
            break
        mu = max(0.15 * errors[0], 0.003 * max(errors[1:3]), accuracy / 10) / len(slacks)
        weights = duals @ problem.curved * bend
        matrix = (problem.arguments.T * weights) @ problem.arguments + _DAMPING * np.eye(len(x))
        matrix += (jacobian.T * (duals / slacks)) @ jacobian
        push = (mu + duals * primal) / slacks - duals
        system = np.block([[matrix, level.T], [level, -1e-13 * np.eye(len(level))]])
        try:
            step = np.linalg.solve(system, -np.concatenate([dual + push @ jacobian, level @ x]))
        except np.linalg.LinAlgError:  # as close as floats come
            break
        move = step[: len(x)]
        of_slacks = -primal - jacobian @ move
        of_duals = push + duals / slacks * (jacobian @ move)
        reach = np.abs(problem.arguments @ move)[problem.is_exp].max(initial=_LONGEST)
        length = min(_longest(slacks, of_slacks), _longest(duals, of_duals), _LONGEST / reach)
        x = x + length * move
        slacks = slacks + length * of_slacks
        duals = duals + length * of_duals
        of_level = of_level + length * step[len(x) :]
    return x, duals
