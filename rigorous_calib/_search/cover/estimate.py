"""Quick guesses at the worst distribution. Nothing here is certified."""

from collections.abc import Sequence
from operator import mul

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover import polytopes
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..budget import Budget
from ..formulas.floats import Array
from ..pointwise.arrays import in_parts
from ..pointwise.oracles import Oracle, floats, oracle_for
from .goal import Descent, Worst
from .refinement import first_cover


def _excess(oracle: Oracle, p: Array, predicted: int) -> tuple[Array, Array, Array]:
    """G_j - H, with its gradient and Hessian."""
    accuracy = 1e-11 * oracle.solver(None).scale
    wrong, right = (oracle.descend(p, j, accuracy) for j in (predicted, None))
    slope = wrong.losses - right.losses
    counts = np.array(oracle.model.counts, float)
    slope, bend = slope * counts, (right.response - wrong.response) * np.outer(counts, counts)
    return np.nan_to_num((slope * p).sum(1), nan=np.inf), slope, bend


def excess_at(oracle: Oracle, ps: Sequence[Point], predicted: int) -> list[float]:
    return _excess(oracle, floats(ps), predicted)[0].tolist()  # type: ignore[no-any-return]


def local_minima(
    oracle: Oracle, corners: Sequence[Sequence[Point]], best: int, predicted: int, rounds: int = 10
) -> list[Worst]:
    """Minimises the excess risk over each polytope, by moving weight between its corners."""
    most = max(map(len, corners))
    padded = [(list(row) * most)[:most] for row in corners]
    v, rows, unit = np.array([floats(row) for row in padded]), np.arange(len(corners)), np.eye(most)
    pairs = [(unit[a] + unit[b]) / 2 for a in range(most) for b in range(a + 1)]
    tries = np.array([*pairs, np.full(most, 1 / most)])
    noise = 1e-10 * oracle.solver(None).scale

    def best_of(mixtures: Array, v: Array) -> list[Array]:
        """Of equals, the one with most mass on the two classes, so that neighbours agree."""
        p = mixtures @ v
        flat = _excess(oracle, p.reshape(-1, p.shape[2]), predicted)
        jets = [x.reshape(*p.shape[:2], *x.shape[1:]) for x in flat]
        chosen = (jets[0] - 10 * noise * (p[..., best] + p[..., predicted])).argmin(1)
        return [x[np.arange(len(v)), chosen] for x in (mixtures, *jets)]

    def best_in_parts(mixtures: Array) -> list[Array]:
        parts = in_parts(best_of, mixtures.shape[1] * v.shape[2] ** 2, mixtures, v)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    mixture, value, slope, bend = best_in_parts(np.broadcast_to(tries, (len(v), *tries.shape)))
    if rounds:
        # On a face the minimisers are not unique, so slopes there may hide a dip just inside.
        nearby = (mixture[:, None] * 31 + np.vstack([unit, tries[-1]])) / 32
        mixture, value, slope, bend = best_in_parts(np.concatenate([mixture[:, None], nearby], 1))
    reach = np.ones(len(v))
    for _ in range(rounds):
        moves = v[:, :, None] - v[:, None]  # to one corner from another
        rate = np.einsum("btfk,bk->btf", moves, slope)
        curve = np.maximum(np.einsum("btfk,bkl,btfl->btf", moves, bend, moves), 1e-9)
        length = np.clip(-rate / curve, 0, mixture[:, None, :] * reach[:, None, None])
        gain = np.nan_to_num(-rate * length - curve * length**2 / 2).reshape(len(v), -1)
        if gain.max() < 1e-12 * oracle.solver(None).scale:
            break
        to, source = np.divmod(gain.argmax(1), most)
        trial = mixture + np.nan_to_num(length[rows, to, source])[:, None] * (
            unit[to] - unit[source]
        )
        new = _excess(oracle, (trial[:, None] @ v)[:, 0], predicted)
        better = new[0] < value - noise / 20
        reach = np.where(better, 1, reach / 4)
        for kept, found in zip((mixture, value, slope, bend), (trial, *new), strict=True):
            kept[better] = found[better]
    found = []
    for row, weights, excess in zip(padded, mixture, value, strict=True):
        shares = [round(x * 2**24) for x in weights]
        columns = zip(*row, strict=True)
        p = tuple(sum(map(mul, shares, c), ZERO) / sum(shares) for c in columns)
        found.append(Worst(p, best, predicted, float(excess)))
    return found


def worst_points(
    problem: Problem, eps_values: Sequence[mpq], budget: Budget, width: float = 0, rounds: int = 10
) -> list[Worst]:
    """For each eps, a distribution with a gap of at least eps and a low excess risk.

    A `width` asks for more care, to come that close to the least.
    """
    oracle, size = oracle_for(problem), int(problem.classes)
    if oracle.discrete:
        goals = [Descent.at(eps, 1e-12) for eps in eps_values]
        for goal in goals:
            first_cover(problem, goal, Budget().at_most(max(budget.remaining / len(goals), 0.2)))
        if all(goal.obstacles for goal in goals):
            return [goal.obstacles[-1] for goal in goals]
    by_root = []
    for case in problem.cases(size):
        corners = [polytopes.root(problem, size, case, eps).vertices for eps in eps_values]
        by_root.append(local_minima(oracle, corners, case.best, case.predicted, rounds))
        if budget.spent:
            break
    found = [min(column, key=lambda worst: worst.excess) for column in zip(*by_root, strict=True)]
    if width and oracle.circuit.constraints and size <= 3:
        # Kinks trap a local search, and here a rough cover is cheap.
        for i, eps in enumerate(eps_values):
            goal = Descent.at(eps, width / 20, mpq(width))
            goal.observe(found[i])
            first_cover(problem, goal, budget)
            found[i] = goal.obstacles[-1]
    return found
