"""Quick guesses at the worst distribution. Nothing here is certified."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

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
from .tree import regrets

_FINE = 1e-11  # an accuracy, as a share of the typical loss
_ROUGH = 1e-4


class Excess(NamedTuple):
    """G_j - H, with its gradient and Hessian in p, and the scores that attain G_j and H."""

    value: Array
    slope: Array
    bend: Array
    wrong: Array
    right: Array


def excess_at(oracle: Oracle, p: Array, predicted: int, accuracy: float) -> Excess:
    wrong = oracle.descend(p, predicted, accuracy)
    right = oracle.descend(p, None, accuracy, None if oracle.convex else wrong.x)
    counts = np.array(oracle.model.counts, float)
    slope = (wrong.losses - right.losses) * counts
    with np.errstate(invalid="ignore"):  # at a face of the simplex both may be infinite
        bend = (right.response - wrong.response) * np.outer(counts, counts)
    return Excess(np.nan_to_num((slope * p).sum(1), nan=np.inf), slope, bend, wrong.x, right.x)


class _Mixtures:
    """A point in each of some polytopes, as weights on its corners, and the excess risk there."""

    def __init__(
        self, oracle: Oracle, corners: Array, best: int, predicted: int, precision: float
    ) -> None:
        self.oracle = oracle
        self.corners = corners
        self.involved = np.abs(
            np.array(regrets(oracle.model.problem, best, predicted, corners.shape[2]), float)
        )
        self.predicted = predicted
        self.scale = oracle.solver(None).scale
        self.accuracy = precision * self.scale
        self.noise = 10 * _FINE * self.scale
        size = corners.shape[1]
        self.unit = np.eye(size)
        self.centre = np.full(size, 1 / size)
        middles = [(self.unit[a] + self.unit[b]) / 2 for a in range(size) for b in range(a + 1)]
        tries = np.array([*middles, self.centre])
        self._choose_among(np.broadcast_to(tries, (len(corners), *tries.shape)))

    def _excess(self, p: Array) -> Excess:
        return excess_at(self.oracle, p, self.predicted, self.accuracy)

    def _choose_among(self, tries: Array) -> None:
        floats_per_row = tries.shape[1] * self.corners.shape[2] ** 2
        parts = in_parts(self._best_of, floats_per_row, tries, self.corners)
        self.weights, *excess = map(np.concatenate, zip(*parts, strict=True))
        self.excess = Excess(*excess)

    def _best_of(self, tries: Array, corners: Array) -> list[Array]:
        """Of equals, the one with most mass on the two classes, so that neighbours agree."""
        p = tries @ corners
        flat = self._excess(p.reshape(-1, p.shape[2]))
        excess = Excess(*(x.reshape(*p.shape[:2], *x.shape[1:]) for x in flat))
        mass = p @ self.involved
        chosen = (excess.value - 10 * self.noise * mass).argmin(1)
        return [x[np.arange(len(corners)), chosen] for x in (tries, *excess)]

    def look_inside(self) -> None:
        """On a face the minimisers are not unique, so slopes there may hide a dip just inside."""
        here = self.weights[:, None]
        nearby = (here * 31 + np.vstack([self.unit, self.centre])) / 32
        self._choose_among(np.concatenate([here, nearby], 1))

    def descend(self, rounds: int) -> None:
        reach = np.ones(len(self.corners))  # the share of a corner's weight that may move
        for _ in range(rounds):
            trial = self._best_transfer(reach)
            if trial is None:
                break
            found = self._excess((trial[:, None] @ self.corners)[:, 0])
            better = found.value < self.excess.value - self.noise / 20
            reach = np.where(better, 1, reach / 4)
            for kept, new in zip((self.weights, *self.excess), (trial, *found), strict=True):
                kept[better] = new[better]

    def _best_transfer(self, reach: Array) -> Array | None:
        """The weights after the best Newton step from one corner to another, if any gains."""
        moves = self.corners[:, :, None] - self.corners[:, None]  # by polytope, to, and from
        rate = np.einsum("btfk,bk->btf", moves, self.excess.slope)
        curve = np.maximum(np.einsum("btfk,bkl,btfl->btf", moves, self.excess.bend, moves), 1e-9)
        length = np.clip(-rate / curve, 0, self.weights[:, None, :] * reach[:, None, None])
        gain = np.nan_to_num(-rate * length - curve * length**2 / 2).reshape(len(moves), -1)
        if gain.max() < 1e-12 * self.scale:
            return None
        to, source = np.divmod(gain.argmax(1), len(self.unit))
        moved = np.nan_to_num(length[np.arange(len(moves)), to, source])
        return self.weights + moved[:, None] * (self.unit[to] - self.unit[source])


def _exact_mixture(corners: Sequence[Point], weights: Array) -> Point:
    shares = [round(x * 2**24) for x in weights]
    columns = zip(*corners, strict=True)
    return tuple(sum(map(mul, shares, column), ZERO) / sum(shares) for column in columns)


def local_minima(
    oracle: Oracle,
    corners: Sequence[Sequence[Point]],
    best: int,
    predicted: int,
    rounds: int = 10,
    precision: float = _FINE,
) -> list[Worst]:
    """Minimises the excess risk over each polytope, by moving weight between its corners."""
    most = max(map(len, corners))
    padded = [(list(row) * most)[:most] for row in corners]
    mixtures = _Mixtures(
        oracle, np.array([floats(row) for row in padded]), best, predicted, precision
    )
    target = oracle.model.problem.target
    if rounds:
        mixtures.look_inside()
        mixtures.descend(rounds)
    return [
        Worst(_exact_mixture(row, weights), best, predicted, float(excess), target)
        for row, weights, excess in zip(
            padded, mixtures.weights, mixtures.excess.value, strict=True
        )
    ]


def first_guess(problem: Problem, eps: mpq, budget: Budget) -> Worst:
    """For a new cover, which will find worse points by itself. The excess risk is overstated."""
    oracle = oracle_for(problem)
    if oracle.convex and not oracle.circuit.constraints and not budget.spent:
        error = 3 * _ROUGH * oracle.solver(None).scale
        (worst,) = _over_cases(problem, [eps], budget, 0, _ROUGH)
        if worst.excess > 10 * error:
            return worst._replace(excess=float(worst.excess) + error)
    return worst_points(problem, [eps], budget, rounds=0)[0]


def _over_cases(
    problem: Problem, eps_values: Sequence[mpq], budget: Budget, rounds: int, precision: float
) -> list[Worst]:
    oracle = oracle_for(problem)
    size = int(problem.classes)
    by_eps: dict[mpq, list[Worst]] = {eps: [] for eps in eps_values}
    for case in problem.cases(size):
        cells = {eps: polytopes.root(problem, size, case, eps).vertices for eps in by_eps}
        if cells := {eps: corners for eps, corners in cells.items() if corners}:
            minima = local_minima(
                oracle, list(cells.values()), case.best, case.predicted, rounds, precision
            )
            for eps, worst in zip(cells, minima, strict=True):
                by_eps[eps].append(worst)
        if budget.spent and all(by_eps.values()):
            break
    return [min(by_eps[eps], key=lambda worst: worst.excess) for eps in eps_values]


def worst_points(
    problem: Problem, eps_values: Sequence[mpq], budget: Budget, width: float = 0, rounds: int = 10
) -> list[Worst]:
    """For each eps, a distribution with a gap of at least eps and a low excess risk.

    A `width` asks for more care, to come that close to the least.
    """
    oracle = oracle_for(problem)
    size = int(problem.classes)
    if oracle.discrete:
        goals = [Descent.at(eps, 1e-12) for eps in eps_values]
        for goal in goals:
            first_cover(problem, goal, Budget().at_most(max(budget.remaining / len(goals), 0.2)))
        if all(goal.obstacles for goal in goals):
            return [goal.obstacles[-1] for goal in goals]
    found = _over_cases(problem, eps_values, budget, rounds, _FINE)
    if width and oracle.circuit.constraints and size <= 3:
        # Kinks trap a local search, and here a rough cover is cheap.
        for i, eps in enumerate(eps_values):
            goal = Descent.at(eps, width / 20, mpq(width))
            goal.observe(found[i])
            first_cover(problem, goal, budget)
            found[i] = goal.obstacles[-1]
    return found
