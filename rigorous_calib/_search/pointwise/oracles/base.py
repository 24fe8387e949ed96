"""What all oracles share: descent in floats, proofs by branching, and exact witnesses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ...._trusted.checker.facts import Witness
from ...._trusted.cover.polytopes import HalfSpace, picked
from ...._trusted.intervals.ends import INF, NEG_INF, End, is_finite
from ...._trusted.pointwise.model import Model, expected
from ...._trusted.problem.target import Point
from ...._trusted.reading import Json
from ...budget import Budget
from ...formulas.floats import Array
from ...fractions import nearest, snapped
from .. import placing
from ..arrays import by_value
from ..branching import Branching
from ..circuit import Circuit
from ..newton import Minima
from ..solver import Solver


class Pending(NamedTuple):
    """What a descent leaves for the proof of its minimum."""

    duals: Array
    converged: bool
    accuracy: float


@dataclass(slots=True)
class Minimum:
    value: End | float  # an estimate, or for a piecewise-linear loss the exact value
    x: Array  # in the variables of the model's view
    bound: End = NEG_INF  # what the proof gives, up to the accuracy asked for
    proof: Json = None
    parts: Sequence["Minimum"] = ()  # on each convex piece of a region
    pending: Pending | None = None  # until it is rounded to a proof

    @property
    def level(self) -> End:
        """The exact value, or the short fraction that the estimate seems to stand for."""
        return snapped(self.value) if isinstance(self.value, float) else self.value

    def is_proved_within(self, slack: float) -> bool:
        return self.bound is self.value or self.bound >= float(self.value) - slack


def floats(points: Sequence[Sequence[mpq]]) -> Array:
    return np.array([list(map(float, p)) for p in points])


class Oracle:
    """Its methods find G_j for `predicted` = j, and H for None."""

    exact = False  # whether its values and minimisers are rationals
    convex = True

    def __init__(self, model: Model) -> None:
        self.model = model
        self.circuit = Circuit(model.risk.losses, model.dim, lift=self.convex)
        self._solvers: dict[int | None, Solver] = {}

    @cached_property
    def plain(self) -> Circuit:
        """The losses as functions of the scores themselves."""
        if self.model.graph.view == "scores":
            return self.circuit
        return Circuit(self.model.losses, self.model.dim, lift=False)

    @cached_property
    def discrete(self) -> bool:
        """Whether the best scores seem to have only a few, rational, vectors of losses."""
        if self.convex:
            return self.exact
        draw = Random(0)
        p = np.array([[draw.expovariate(1) for _ in self.model.counts] for _ in range(24)])
        losses = self.descend(p / p.sum(1, keepdims=True), None, 1e-11).losses
        return all(abs(x - nearest(x, 1000)) < 1e-10 for x in losses.flat)

    @cached_property
    def axes(self) -> list[list[mpq]]:
        """Linear functions of p along which the least risks may bend."""
        span = range(self.model.size)
        return [[mpq(k == y) for k in span] for y in span]

    @cached_property
    def creases(self) -> list[HalfSpace]:
        """Cuts of a root, each of what lies below the last, at which G_j changes its form."""
        return []

    @cached_property
    def branching(self) -> Branching:
        return Branching(self.model, self.circuit)

    def solver(self, predicted: int | None) -> Solver:
        if predicted not in self._solvers:
            self._solvers[predicted] = Solver(self.model, self.circuit, predicted, self.convex)
        return self._solvers[predicted]

    def descend(
        self, p: Array, predicted: int | None, accuracy: float | Array, starts: Array | None = None
    ) -> Minima:
        """Minimisers in floats, without proofs."""
        return self.solver(predicted).solve(p * self.model.counts, starts, accuracy)

    def descend_each(self, p: Array, predicted: Array, accuracy: Array, starts: Array) -> Minima:
        """Each row has its own prediction. Only the scores, losses and responses are of use."""
        groups = by_value(predicted)
        if len(groups) == 1:
            return self.descend(p, int(predicted[0]), accuracy, starts)
        parts = [self.descend(p[at], j, accuracy[at], starts[at]) for j, at in groups.items()]
        for part in parts:
            part.duals = part.duals[:, :0]  # each action may have its own number of walls
        return Minima.joined(parts)[np.concatenate(list(groups.values())).argsort()]

    def descend_both(self, p: Array, predicted: int, accuracy: float) -> tuple[Minima, Minima]:
        """Those of G_j and of H."""
        wrong = self.descend(p, predicted, accuracy)
        return wrong, self.descend(p, None, accuracy, None if self.convex else wrong.x)

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        """A minimum for each p. It may come with a proof, which `prove` can improve."""
        raise NotImplementedError

    def estimate(
        self, ps: Sequence[Point], predicted: int | None, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        """As `minimise`, but a proof that takes time may be left to `justify`."""
        return self.minimise(ps, predicted, float(accuracies.min()), starts)

    def estimate_each(
        self, ps: Sequence[Point], predicted: Array, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        """Each p has its own prediction."""
        found: dict[int, Minimum] = {}
        for j, at in by_value(predicted).items():
            rows = at.tolist()
            near = None if starts is None else starts[at]
            estimates = self.estimate(picked(ps, rows), j, accuracies[at], near)
            found |= zip(rows, estimates, strict=True)
        return [found[row] for row in range(len(ps))]

    def minimiser(self, p: Point, predicted: int | None, accuracy: float) -> Array:
        """The scores alone."""
        return self.estimate([p], predicted, np.array([accuracy]), None)[0].x

    def justify(self, ps: Sequence[Point], predicted: int | None, found: Sequence[Minimum]) -> None:
        """Give estimates the proofs that `minimise` would have given."""

    def prove(
        self,
        p: Point,
        predicted: int | None,
        least: Minimum,
        needed: End | float,
        budget: Budget,
        boxes: int = 3000,
    ) -> None:
        """Raise least.bound to `needed`, if branching can. A better minimiser may turn up."""
        if least.bound < needed:
            needed = mpq(needed) if isinstance(needed, float) else needed
            bound, proof, seen = self.branching.prove(p, predicted, needed, least.x, boxes, budget)
            if bound > least.bound or least.proof is None:
                least.bound = bound
                least.proof = proof
            self.learn(p, predicted, least, seen)

    def learn(self, p: Point, predicted: int | None, least: Minimum, seen: list[Array]) -> None:
        """Take note of scores that branching came across."""

    def settle_all(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        budget: Budget,
        starts: Array | None = None,
    ) -> list[Minimum]:
        """Minima that are proved to within the accuracy, where the budget allows."""
        found = self.minimise(ps, predicted, accuracy / 5, starts)
        boxes = 200 if self.convex else 20000
        for p, least in zip(ps, found, strict=True):
            # A proof can fail by finding better scores, and then there is less to prove.
            for _ in range(0 if self.exact else 5):
                before = float(least.value)
                self.prove(p, predicted, least, before - accuracy, budget, boxes)
                if least.value == before:
                    break
        return found

    def witness(
        self, x: Array, predicted: int | None, p: Point, accuracy: float, finite: bool = False
    ) -> Witness:
        """The shortest witness near x whose risk at p is nearly that of x.

        If it must be `finite`, it is no ray, and has a finite loss for every class.
        """
        model = self.model
        if self.exact and model.graph.view == "scores":
            exact = Witness(tuple(x))
            if model.problem.scores.contains(exact.scores, model.box().counts):
                return exact
        s = placing.in_scores(model, x.astype(float))
        weights = floats([p])[0] * model.counts
        goal = self.plain.losses(s[None])[0] @ weights + accuracy
        is_smooth = self.convex and not self.exact
        rays = () if finite or is_smooth else placing.rays(model, s, predicted)
        centre = list(map(mpq, self.solver(predicted).region.centre))
        best, least = Witness(placing.place(model, centre, predicted)), INF
        roundings = placing.roundings(model, s, predicted)
        for witness, is_evident in chain(
            ((ray, False) for ray in rays), self._promising(roundings, weights, goal)
        ):
            if is_evident and is_smooth:
                return witness
            costs = model.costs(witness)
            risk = expected(costs, p) if not finite or all(map(is_finite, costs)) else INF
            if risk < least:
                best, least = witness, risk
            if risk <= goal:
                break
        return best

    def _promising(
        self, witnesses: Iterable[Witness], weights: Array, goal: float
    ) -> Iterator[tuple[Witness, bool]]:
        """Those that floats see above the goal come last, since exact costs are slow.

        With each comes whether floats leave no doubt that its costs are finite and meet the goal.
        """
        later = []
        allowed = self.model.problem.scores
        for witness in witnesses:
            losses = self.plain.losses(floats([witness.scores]))[0]
            risk, size = losses @ weights, np.abs(losses).max()
            if risk > goal + 1e-13 * abs(goal):
                later.append((witness, False))
                continue
            is_inside = allowed.lo < min(witness.scores) and allowed.hi > max(witness.scores)
            yield witness, is_inside and size < 1e6 and risk < goal - 1e-14 * size
        yield from later
