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
from ...._trusted.intervals.ends import INF, NEG_INF, End, is_finite
from ...._trusted.pointwise.model import Model, expected
from ...._trusted.problem.target import Point
from ...._trusted.reading import Json
from ...budget import Budget
from ...formulas.floats import Array
from ...fractions import nearest, snapped
from .. import placing
from ..branching import Branching
from ..circuit import Circuit
from ..interior import Minima, Solver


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
        for witness in chain(rays, self._promising(roundings, weights, goal)):
            costs = model.costs(witness)
            risk = expected(costs, p) if not finite or all(map(is_finite, costs)) else INF
            if risk < least:
                best, least = witness, risk
            if risk <= goal:
                break
        return best

    def _promising(
        self, witnesses: Iterable[Witness], weights: Array, goal: float
    ) -> Iterator[Witness]:
        """Those that floats see above the goal come last, since exact costs are slow."""
        later = []
        for witness in witnesses:
            risk = self.plain.losses(floats([witness.scores]))[0] @ weights
            if risk > goal + 1e-13 * abs(goal):
                later.append(witness)
            else:
                yield witness
        yield from later
