"""Finds, for each pair of actions, the shift of the scores that gains most at the worst."""

from functools import partial
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..._trusted.targets.moves import Moves, Pair, pairs, regions, speed
from ..._trusted.targets.rules.shift import rise
from ..budget import Budget
from ..cover.goal import Worst
from ..formulas.floats import Array
from ..fractions import texts
from ..pointwise.linear import Sparse
from .conic import Conic, solve
from .slopes import Slopes, recession


class _Solution(NamedTuple):
    shift: Array
    levels: Array
    slope: float
    gain: float
    p: Array  # at which the gain is least


class _Program:
    """The rule's own inequalities, with all that its step holds as variables.

    Those are the shift, a level for each term, the offset and the slope of the gain, and for each
    outcome the weights of the facts. For each outcome there is a row for each symbol, whose weight
    must cancel, and one for the constant.
    """

    def __init__(self, slopes: Slopes) -> None:
        self.slopes = slopes
        model = slopes.moves.model
        self.terms = list(slopes.moves.terms.values())
        self.dim = model.dim
        self.offset = self.dim + len(self.terms)
        self.slope = self.offset + 1
        # The two halves of an equation share one weight, which may have either sign.
        halves = dict(slopes.equalities)
        kept = [i for i in range(len(slopes.rows)) if i not in halves.values()]
        facts = np.array([self._dense(slopes.rows[i], slopes.one + 1) for i in kept])
        facts = facts.reshape(len(kept), slopes.one + 1)
        self.is_signed = np.array([True, *[i not in halves for i in kept] * model.size])
        self.size = self.slope + 1 + model.size * len(facts)
        self.unit = np.eye(self.size)
        arguments = [self._argument(j, u) for j, term in enumerate(self.terms) for u in term.args]
        self.arguments = np.array(arguments)
        self.is_exp = np.array([x.kind in ("logsumexp", "exp") for x in self.terms for _ in x.args])
        shape = model.size, slopes.one + 1
        self.rows = np.zeros((*shape, self.size))
        self.curved = np.zeros((*shape, len(arguments)))
        self.bounds = np.zeros(shape)
        for y in range(model.size):
            first = self.slope + 1 + y * len(facts)
            self.rows[y, :, first : first + len(facts)] = facts.T
            self._add_change(y)

    @staticmethod
    def _dense(form: Sparse, size: int) -> Array:
        return np.array([float(form.get(k, ZERO)) for k in range(size)])

    def _speeds(self, node: Json) -> Array:
        units = ([mpq(k == i) for k in range(self.dim)] for i in range(self.dim))
        return np.array([float(speed(node, unit)) for unit in units]) @ self.unit[: self.dim]

    def _argument(self, j: int, u: Json) -> Array:
        return self._speeds(u) - self.unit[self.dim + j] * (self.terms[j].kind == "logsumexp")

    def _add_change(self, y: int) -> None:
        moves, one = self.slopes.moves, self.slopes.one
        self.rows[y, one] += self._speeds(moves.model.losses[y]) + self.unit[self.offset]
        for exact, term in moves.weights[y]:
            weight = float(exact)
            j = self.terms.index(term)
            first = sum(len(x.args) for x in self.terms[:j])
            forms = [self._dense(self.slopes.form(z), one + 1) for z in term.slopes]
            if term.kind == "logsumexp":
                self.curved[y, :, first : first + len(forms)] += weight * np.array(forms).T
                self.rows[y, one, self.dim + j] += weight
                self.bounds[y, one] += weight
            elif term.kind == "exp":
                self.curved[y, :, first] += weight * forms[0]
                self.bounds[y] += weight * forms[0]
            else:
                self.rows[y] += weight * np.outer(forms[0], self.arguments[first])
                self.curved[y, one, first] += weight

    def solve(self, pair: Pair, eps: mpq, accuracy: float) -> _Solution:
        rows = self.rows.copy()
        rows[:, -1, self.slope] = np.array(pair.regrets, float)
        # A symbol that is never negative may keep a negative weight. Any other must cancel.
        extents = [self.slopes.region.box[x] for x in self.slopes.column]
        loose = np.array([*(x.lo >= 0 for x in extents), True])
        stays = [self._dense(row, self.size) for row, _ in recession(self.slopes.moves)]
        signs = -np.vstack([self.unit[self.slope :][self.is_signed], *stays])
        problem = Conic(
            -self.unit[self.offset] - float(eps) * self.unit[self.slope],
            np.vstack([*rows[:, loose], signs]),
            np.vstack([*self.curved[:, loose], np.zeros((len(signs), len(self.arguments)))]),
            self.arguments,
            self.is_exp,
            np.concatenate([*self.bounds[:, loose], np.zeros(len(signs))]),
            rows[:, ~loose].reshape(-1, self.size),
        )
        with np.errstate(all="ignore"):
            x, duals = map(np.nan_to_num, solve(problem, accuracy))
        p = duals[: -len(signs)].reshape(len(rows), -1)[:, -1]
        return _Solution(
            x[: self.dim], x[self.dim : self.offset], x[self.slope], -problem.cost @ x, p
        )


def _short(x: float) -> mpq:
    return mpq(round(x * 2**36), 2**36)


def _move(slopes: Slopes, found: _Solution) -> Json:
    moves = slopes.moves
    near = list(map(_short, found.shift))
    is_free = slopes.is_bounded and not recession(moves)
    d = near if is_free else slopes.direction(near, None) or [ZERO] * len(near)
    of_terms = zip(moves.terms.values(), found.levels, strict=True)
    levels = {str(x.number): str(_short(level)) for x, level in of_terms if x.kind == "logsumexp"}
    changes = moves.changes(d, partial(rise, levels))
    weights = [slopes.weights(change, is_rounded=True) for change in changes]
    slope = str(max(_short(found.slope), ZERO))
    return {"by": texts(d), "levels": levels, "slope": slope, "weights": weights}


def _with_gap(p: Array, pair: Pair, eps: mpq) -> Point:
    """A distribution near p, moved towards the outcome of most regret until the gap is eps."""
    shares = [max(round(x * 2**30), 0) for x in p]
    near = [mpq(n, sum(shares)) if any(shares) else ONE / len(p) for n in shares]
    gap = sum((x * regret for x, regret in zip(near, pair.regrets, strict=True)), ZERO)
    most = max(pair.regrets)
    share = (eps - gap) / (most - gap) if gap < eps else ZERO
    top = pair.regrets.index(most)
    return tuple(x + share * ((y == top) - x) for y, x in enumerate(near))


def shift_step(moves: Moves, eps: mpq, tol: mpq, budget: Budget) -> tuple[Json, Worst | None]:
    """The step, and the distribution at which its bound is least. None if time runs out."""
    problem = moves.model.problem
    slopes = [None if x.box.is_empty else Slopes(moves, x) for x in regions(moves)]
    programs = [_Program(x) if x and not x.is_empty else None for x in slopes]
    idle = _Solution(np.zeros(moves.model.dim), np.zeros(len(moves.terms)), 0, np.inf, np.zeros(0))
    found = []
    worst = None
    for pair in (x for x in pairs(problem, moves.model.size) if max(x.regrets) >= eps):
        if budget.spent:
            return None, None
        own = slopes[pair.taken]
        program = programs[pair.taken]
        best = program.solve(pair, eps, max(float(tol) / 100, 1e-12)) if program else idle
        found.append(_move(own, best) if own else {})
        if best.gain < (worst.excess if worst else np.inf):
            p = _with_gap(best.p, pair, eps)
            worst = Worst(p, pair.better, pair.taken, float(best.gain), problem.target)
    return {"rule": "shift", "eps": str(eps), "moves": found}, worst
