"""Quick guesses at the worst distribution. Nothing here is certified."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover import polytopes
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Case, Point
from ..budget import Budget
from ..formulas.floats import Array
from ..pointwise.arrays import in_parts, tamed
from ..pointwise.oracles import Oracle, floats, oracle_for
from ..pointwise.solver import SMALL_BATCH
from .goal import Descent, Worst
from .refinement import first_cover
from .tree import regrets

_FINE = 1e-11  # an accuracy, as a share of the typical loss
_ROUGH = 1e-4
_SETTLING_ROUNDS = 4


class Excess(NamedTuple):
    """G_j - H, with its gradient and Hessian in p, and the scores that attain G_j and H."""

    value: Array
    slope: Array
    bend: Array
    wrong: Array
    right: Array


def excess_at(oracle: Oracle, p: Array, predicted: int, accuracy: float) -> Excess:
    wrong, right = oracle.descend_both(p, predicted, accuracy)
    counts = np.array(oracle.model.counts, float)
    slope = (wrong.losses - right.losses) * counts
    with np.errstate(invalid="ignore"):  # at a face of the simplex both may be infinite
        bend = (right.response - wrong.response) * np.outer(counts, counts)
    return Excess(tamed((slope * p).sum(1), nan=np.inf), slope, bend, wrong.x, right.x)


class _Care(NamedTuple):
    rounds: int = 10  # of descent
    precision: float = _FINE
    width: float = 0  # if given, how close to the least a point should come
    is_on_face: bool = False  # whether to look only where the gap is least


class _Mixtures:
    """A point in each of some polytopes, as weights on its corners, and the excess risk there."""

    def __init__(
        self, oracle: Oracle, corners: Array, best: int, predicted: int, care: _Care
    ) -> None:
        self.oracle = oracle
        self.corners = corners
        self.involved = np.abs(
            np.array(regrets(oracle.model.problem, best, predicted, corners.shape[2]), float)
        )
        self.predicted = predicted
        self.width = care.width
        scale = oracle.solver(None).scale
        self.accuracy = max(care.precision * scale, care.width / 1000)
        self.noise = 10 * max(_FINE * scale, care.width / 1000)
        # Kinks trap a local search. For a few classes, the vertex rule is a cheap way past them.
        self.has_traps = bool(care.width and oracle.circuit.constraints and oracle.model.size <= 3)
        self.settles = self.has_traps and oracle.convex
        size = corners.shape[1]
        self.unit = np.eye(size)
        self.centre = np.full(size, 1 / size)
        middles = [(self.unit[a] + self.unit[b]) / 2 for a in range(size) for b in range(a + 1)]
        tries = np.array([*(self.unit if self.settles else middles), self.centre])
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
        least_gain = self.noise if self.width else self.noise / 100
        for _ in range(rounds):
            trial, gain = self._best_transfer(reach)
            rows = np.flatnonzero(gain >= least_gain)
            if not len(rows):
                break
            better = self._try(rows, trial[rows])
            reach[rows] = np.where(better, 1, reach[rows] / 4)

    def _try(self, rows: Array, weights: Array) -> Array:
        """Moves each of these points to those weights, if that lowers it. Returns where it did."""
        p = (weights[:, None] @ self.corners[rows])[:, 0]
        found = self._excess(p)
        better = found.value < self.excess.value[rows] - self.noise / 20
        for kept, new in zip((self.weights, *self.excess), (weights, *found), strict=True):
            kept[rows[better]] = new[better]
        return better

    def settle(self) -> Array:
        """Goes to the worst point of the vertex rule, which no kink traps.

        Returns where that rule shows the excess risk to be within the width of its least.
        """
        oracle, p = self.oracle, self.corners
        flat = p.reshape(-1, p.shape[2])
        losses = oracle.descend(flat, self.predicted, self.noise).losses
        wrong = (losses * flat).sum(1).reshape(p.shape[:2])
        starts = oracle.descend(p.mean(1), None, 1e-3 * oracle.solver(None).scale).x
        settled = self.excess.value <= self.width
        rows = np.flatnonzero(~settled)
        for _ in range(_SETTLING_ROUNDS):
            if not len(rows):
                break
            allowed = wrong[rows] - self.excess.value[rows, None] + self.width
            share = 1e-5 if len(rows) <= SMALL_BATCH else 0.01
            best = oracle.solver(None).minimax(p[rows], starts[rows], self.noise, allowed, share)
            settled[rows] = ((p[rows] @ best.losses[..., None])[..., 0] < allowed).all(1)
            usable = ~settled[rows] & np.isfinite(best.mixture).all(1)
            rows = rows[usable]
            rows = rows[self._try(rows, best.mixture[usable])] if len(rows) else rows
        return settled

    def _best_transfer(self, reach: Array) -> tuple[Array, Array]:
        """The weights after the best Newton step from one corner to another, and its gain."""
        moves = self.corners[:, :, None] - self.corners[:, None]  # by polytope, to, and from
        rate = np.einsum("btfk,bk->btf", moves, self.excess.slope)
        curve = np.maximum(np.einsum("btfk,bkl,btfl->btf", moves, self.excess.bend, moves), 1e-9)
        length = np.clip(-rate / curve, 0, self.weights[:, None, :] * reach[:, None, None])
        gain = tamed(-rate * length - curve * length**2 / 2).reshape(len(moves), -1)
        to, source = np.divmod(gain.argmax(1), len(self.unit))
        moved = tamed(length[np.arange(len(moves)), to, source])
        return self.weights + moved[:, None] * (self.unit[to] - self.unit[source]), gain.max(1)


def _exact_mixture(corners: Sequence[Point], weights: Array) -> Point:
    shares = [round(x * 2**24) for x in weights]
    columns = zip(*corners, strict=True)
    return tuple(sum(map(mul, shares, column), ZERO) / sum(shares) for column in columns)


def _minimised(
    oracle: Oracle, corners: Sequence[Sequence[Point]], best: int, predicted: int, care: _Care
) -> list[tuple[Worst, bool]]:
    """A low point of each polytope, and whether a kink may hide one that is lower by the width."""
    most = max(map(len, corners))
    padded = [(list(row) * most)[:most] for row in corners]
    mixtures = _Mixtures(oracle, np.array([floats(row) for row in padded]), best, predicted, care)
    doubtful = ~mixtures.settle() if mixtures.settles else np.full(len(padded), mixtures.has_traps)
    if care.rounds and (doubtful.any() or not mixtures.settles):
        mixtures.look_inside()
        mixtures.descend(care.rounds)
    target = oracle.model.problem.target
    rows = zip(padded, mixtures.weights, mixtures.excess.value, doubtful, strict=True)
    return [
        (Worst(_exact_mixture(row, weights), best, predicted, float(excess), target), bool(doubt))
        for row, weights, excess, doubt in rows
    ]


def local_minima(
    oracle: Oracle, corners: Sequence[Sequence[Point]], best: int, predicted: int
) -> list[Worst]:
    """Minimises the excess risk over each polytope, by moving weight between its corners."""
    return [worst for worst, _ in _minimised(oracle, corners, best, predicted, _Care())]


def first_guess(problem: Problem, eps: mpq, budget: Budget) -> Worst:
    """For a new cover, which will find worse points by itself. The excess risk is overstated."""
    oracle = oracle_for(problem)
    is_small = oracle.model.size < 6  # in a larger cover, a floor that is too high wastes cuts
    if is_small and oracle.convex and not oracle.circuit.constraints and not budget.spent:
        error = 3 * _ROUGH * oracle.solver(None).scale
        (worst,) = _over_cases(problem, [eps], budget, _Care(0, _ROUGH, is_on_face=True))
        if worst.excess > 10 * error:
            return worst._replace(excess=float(worst.excess) + error)
    return worst_points(problem, [eps], budget, rounds=0)[0]


def _of_least_gap(problem: Problem, case: Case, corners: Sequence[Point]) -> tuple[Point, ...]:
    gaps = [problem.target.regret(p, case.predicted, case.best) for p in corners]
    return tuple(p for p, gap in zip(corners, gaps, strict=True) if gap == min(gaps))


def _over_cases(
    problem: Problem, eps_values: Sequence[mpq], budget: Budget, care: _Care
) -> list[Worst]:
    oracle = oracle_for(problem)
    size = int(problem.classes)
    by_eps: dict[mpq, list[Worst]] = {eps: [] for eps in eps_values}
    doubtful: set[mpq] = set()
    for case in problem.cases(size):
        cells = {eps: polytopes.root(problem, size, case, eps).vertices for eps in by_eps}
        if cells := {eps: corners for eps, corners in cells.items() if corners}:
            if care.is_on_face:
                cells = {eps: _of_least_gap(problem, case, x) for eps, x in cells.items()}
            minima = _minimised(oracle, list(cells.values()), case.best, case.predicted, care)
            for eps, (worst, is_doubtful) in zip(cells, minima, strict=True):
                by_eps[eps].append(worst)
                doubtful |= {eps} if is_doubtful else set()
        if budget.spent and all(by_eps.values()):
            break
    found = {eps: min(seen, key=lambda worst: worst.excess) for eps, seen in by_eps.items()}
    for eps in sorted(doubtful):
        if found[eps].excess > care.width:
            goal = Descent.at(eps, care.width / 20, mpq(care.width))
            goal.observe(found[eps])
            first_cover(problem, goal, budget)
            found[eps] = goal.obstacles[-1]
    return [found[eps] for eps in eps_values]


def worst_points(
    problem: Problem, eps_values: Sequence[mpq], budget: Budget, width: float = 0, rounds: int = 10
) -> list[Worst]:
    """For each eps, a distribution with a gap of at least eps and a low excess risk.

    With a `width`, they come about that close to the least.
    """
    if oracle_for(problem).discrete:
        goals = [Descent.at(eps, 1e-12) for eps in eps_values]
        for goal in goals:
            first_cover(problem, goal, Budget().at_most(max(budget.remaining / len(goals), 0.2)))
        if all(goal.obstacles for goal in goals):
            return [goal.obstacles[-1] for goal in goals]
    return _over_cases(problem, eps_values, budget, _Care(rounds, _FINE, width))
