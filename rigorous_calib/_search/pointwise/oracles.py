"""H(p) and G_j(p), with proofs: for piecewise-linear, for convex, and for all other losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from math import isfinite
from threading import get_ident

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN, leaf
from ..._trusted import limits
from ..._trusted.checker.facts import Witness
from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.step import Step
from ..._trusted.formulas.graph import walk
from ..._trusted.intervals.ends import INF, NEG_INF, End, is_finite
from ..._trusted.pointwise.model import Model, expected
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..formulas.floats import Array
from ..fractions import as_float, nearest, snapped, texts
from . import placing, shape
from .arrays import in_parts
from .branching import Branching
from .circuit import Circuit
from .interior import Minima, Solver
from .relaxation import Relaxation, maximum_planes
from .rounding import Rounder


@dataclass(slots=True)
class Minimum:
    value: End | float  # an estimate, or for a piecewise-linear loss the exact value
    x: Array  # in the variables of the model's view
    bound: End = NEG_INF  # what the proof gives, up to the accuracy asked for
    proof: Json = None

    @property
    def level(self) -> End:
        """The exact value, or the short fraction that the estimate seems to stand for."""
        return snapped(self.value) if isinstance(self.value, float) else self.value

    def is_proved_within(self, slack: float) -> bool:
        return self.bound is self.value or self.bound >= float(self.value) - slack


def floats(points: Sequence[Sequence[mpq]]) -> Array:
    return np.array([list(map(float, p)) for p in points])


class Oracle:
    exact = False
    convex = True

    def __init__(self, model: Model) -> None:
        self.model = model
        self.circuit = Circuit(model.risk.losses, model.size, lift=self.convex)
        self._solvers: dict[int | None, Solver] = {}

    @cached_property
    def plain(self) -> Circuit:
        """The losses as functions of the scores themselves."""
        return (
            self.circuit
            if self.model.graph.view == "scores"
            else Circuit(self.model.losses, self.model.size, False)
        )

    @cached_property
    def discrete(self) -> bool:
        """Whether the best scores seem to have only a few, rational, vectors of losses."""
        if self.convex:
            return self.exact
        p = np.random.default_rng(0).dirichlet(np.ones(self.model.size), 24)
        return all(
            abs(x - nearest(x, 1000)) < 1e-10 for x in self.descend(p, None, 1e-11).losses.flat
        )

    @cached_property
    def branching(self) -> Branching:
        return Branching(self.model, self.circuit)

    def solver(self, predicted: int | None) -> Solver:
        if predicted not in self._solvers:
            self._solvers[predicted] = Solver(self.model, self.circuit, predicted, self.convex)
        return self._solvers[predicted]

    def descend(
        self, p: Array, predicted: int | None, accuracy: float, starts: Array | None = None
    ) -> Minima:
        return self.solver(predicted).solve(p * self.model.counts, starts, accuracy)

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        raise NotImplementedError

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
                least.bound, least.proof = bound, proof
            self.learn(p, predicted, least, seen)

    def learn(self, p: Point, predicted: int | None, least: Minimum, seen: list[Array]) -> None:
        """Take note of scores that branching came across."""

    def settle_all(
        self, ps: Sequence[Point], predicted: int | None, accuracy: float, budget: Budget
    ) -> list[Minimum]:
        """Minima that are proved to within the accuracy, where the budget allows."""
        found = self.minimise(ps, predicted, accuracy / 5)
        for p, least in zip(ps, found, strict=True):
            for _ in range(0 if self.exact else 5):
                before = float(least.value)
                self.prove(
                    p, predicted, least, before - accuracy, budget, 200 if self.convex else 20000
                )
                if least.value == before:
                    break
        return found

    def witness(
        self, x: Array, predicted: int | None, p: Point, accuracy: float, finite: bool = False
    ) -> Witness:
        """The shortest witness near x whose risk at p is nearly that of x."""
        model = self.model
        if self.exact and model.graph.view == "scores":
            exact = Witness(tuple(x))
            if model.problem.scores.contains(exact.scores, model.counts):
                return exact
        s = placing.in_scores(model, x.astype(float))
        weights = floats([p])[0] * model.counts
        goal = self.plain.losses(s[None])[0] @ weights + accuracy
        rays = (
            () if finite or (self.convex and not self.exact) else placing.rays(model, s, predicted)
        )
        best: tuple[End, Witness] = (
            INF,
            Witness(
                placing.place(
                    model, list(map(mpq, self.solver(predicted).region.centre)), predicted
                )
            ),
        )
        for witness in chain(rays, placing.roundings(model, s, predicted)):
            costs = model.costs(witness)
            risk = expected(costs, p) if not finite or all(map(is_finite, costs)) else INF
            best = min(best, (risk, witness), key=lambda pair: pair[0])
            if risk <= goal:
                break
        return best[1]


class Polyhedral(Oracle):
    exact = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._programs: dict[int | None, Relaxation] = {}

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        risk, box = self.model.risk, self.model.box(predicted)
        if predicted not in self._programs:
            planes = [plane for x in risk.nodes for plane in maximum_planes(x)]
            self._programs[predicted] = Relaxation(risk, box, planes)
        program, found = self._programs[predicted], []
        for p in ps:
            numbers = program.leaf(p)
            value = (
                NEG_INF
                if numbers is None
                else expected(
                    list(map(program.value, risk.losses)),
                    [x * n for x, n in zip(p, box.counts, strict=True)],
                )
            )
            found.append(
                Minimum(
                    value,
                    np.array(program.scores, object),
                    value,
                    [leaf(self.model, numbers or [])],
                )
            )
        return found


class Convex(Oracle):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rounders: dict[int | None, Rounder] = {}

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        solver, p = self.solver(predicted), floats(ps)
        if predicted not in self._rounders:
            self._rounders[predicted] = Rounder(self.model, self.circuit, solver.region)
        rounder, minima = (
            self._rounders[predicted],
            self.descend(p, predicted, accuracy / 30, starts),
        )
        p = p * self.model.counts
        values = (minima.losses * p).sum(1).tolist()
        found = [Minimum(value, x) for value, x in zip(values, minima.x, strict=True)]
        bits = int(np.clip(4 - np.log2(accuracy / solver.scale) / 2, 12, 45))
        pending = list(range(len(ps)))
        # Slopes near the end of their range are moved onto it; if that fails, less so or more so.
        for snap, extra in ((0.05, 0), (1e-4, 20), (0.0, 30), (10.0, 0)):
            gradients = rounder.gradients(p, minima, min(bits + extra, 52), snap * accuracy)
            for row in pending:
                least = found[row]
                numbers, sure = rounder.leaf(ps[row], gradients, row)
                bound = (
                    mpq(values[row] - accuracy)
                    if sure and minima.converged[row] and isfinite(values[row])
                    else self._check(ps[row], predicted, numbers)
                )
                if bound > least.bound or least.proof is None:
                    least.bound, least.proof = bound, [leaf(self.model, numbers)]
            pending = [row for row in pending if not found[row].is_proved_within(3 * accuracy)]
            if not pending:
                break
        if pending and starts is not None:
            for row, cold in zip(
                pending, self.minimise([ps[r] for r in pending], predicted, accuracy), strict=True
            ):
                found[row] = max(found[row], cold, key=lambda least: least.bound)
        elif pending:
            for least, p_exact in ((found[row], ps[row]) for row in pending):
                if (plain := self._check(p_exact, predicted, [])) > least.bound:
                    least.bound, least.proof = plain, PLAIN
        return found

    def _check(self, p: Point, predicted: int | None, numbers: list[mpq]) -> End:
        if any(len(text) > limits.DIGITS for text in texts(numbers)):
            numbers.clear()
        try:
            return self.model.risk.on_box(p, self.model.box(predicted), numbers)
        except Rejected:
            numbers.clear()
            return NEG_INF


class General(Oracle):
    """Estimates come from a pool of scores and local descent; proofs come from branching."""

    convex = False

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.smooth = all(not isinstance(x.atom, Max | Step) for x in walk(model.risk.losses))
        self._pools: dict[int | None, tuple[Array, Array]] = {}

    def pool(self, predicted: int | None) -> tuple[Array, Array]:
        """Scores, and their losses."""
        if predicted not in self._pools:
            region, size = self.model.graph.region, self.model.size
            levels = np.array([0, 0, 0.5, 1, 1, 2, 4, 40, 80])
            x = np.random.default_rng(0).choice(np.concatenate([levels, -levels]), (6000, size))
            x = np.unique(x, axis=0)
            x = x[np.argsort(np.abs(x).sum(1), kind="stable")]
            if predicted is not None:
                x = np.minimum(x, x[:, [predicted]])
            lo, hi = as_float(region.lo), as_float(region.hi)
            if region.total is None:
                x = np.clip(x, lo, hi)
            else:
                centre, x = float(region.total) / size, x - x.mean(1, keepdims=True)
                out = np.maximum(x / (hi - centre), x / (lo - centre)).max(1, keepdims=True)
                x = centre + x / np.maximum(out, 1)
            if region.open or "simplex" in self.model.graph.view:
                x += 1e-14 * (self.solver(predicted).region.centre - x)
            self._pools[predicted] = x, self.circuit.losses(x)
        return self._pools[predicted]

    def descend(
        self, p: Array, predicted: int | None, accuracy: float, starts: Array | None = None
    ) -> Minima:
        pool, losses = self.pool(predicted)

        def first_best(p: Array) -> Array:
            risks = p @ losses.T
            return (risks <= risks.min(1, keepdims=True) + 1e-15).argmax(1)  # type: ignore[no-any-return]

        best = np.concatenate(in_parts(first_best, len(pool), p))
        tries = (
            [pool[best], np.clip(pool[best], -3, 3)]
            if self.model.graph.region.total is None
            else [pool[best]]
        )
        tries += [] if starts is None else [starts]
        runs = super().descend(
            np.tile(p, (len(tries), 1)),
            predicted,
            accuracy if self.smooth else max(accuracy, 1e-7),
            np.vstack(tries),
        )
        values = (runs.losses.reshape(len(tries), *p.shape) * p).sum(2)
        rows = np.nan_to_num(values, nan=np.inf).argmin(0) * len(p) + np.arange(len(p))
        minima = Minima(*(part[rows] for part in vars(runs).values()))
        stay = ~((minima.losses * p).sum(1) < (losses[best] * p).sum(1) - accuracy)
        minima.x[stay], minima.losses[stay] = pool[best[stay]], losses[best[stay]]
        return minima

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        p = floats(ps)
        minima = self.descend(p, predicted, accuracy, starts)
        return [
            Minimum(float(v), x) for v, x in zip((minima.losses * p).sum(1), minima.x, strict=True)
        ]

    def learn(self, p: Point, predicted: int | None, least: Minimum, seen: list[Array]) -> None:
        if not seen:
            return
        x, region = np.array(seen), self.solver(predicted).region
        x = x[(x @ region.rows.T + region.offset >= -1e-12).all(1)]
        if self.model.graph.region.total is not None:
            x = x[np.abs(x.sum(1) - float(self.model.graph.region.total)) < 1e-9]
        losses = self.circuit.losses(x) if len(x) else np.zeros((0, len(p)))
        better = losses @ floats([p])[0] < float(least.value) - 1e-13
        if better.any():
            for key in {None, predicted}:
                pool, known = self.pool(key)
                self._pools[key] = np.vstack([pool, x[better]]), np.vstack([known, losses[better]])
            (found,) = self.minimise([p], predicted, 1e-12)
            least.value, least.x = found.value, found.x


def oracle_for(problem: Problem, counts: Sequence[int] | None = None) -> Oracle:
    """The oracle of the current call. Oracles have state, so each call starts with `forget`."""
    return _oracle(problem, tuple(counts or [1] * int(problem.classes)), get_ident())


@lru_cache(maxsize=16)
def _oracle(problem: Problem, counts: tuple[int, ...], thread: int) -> Oracle:
    model, convex = shape.best_view(problem, counts)
    if not convex:
        return General(model)
    return Polyhedral(model) if shape.is_piecewise_linear(model) else Convex(model)


def forget() -> None:
    """So that a certificate never depends on what the process did before."""
    _oracle.cache_clear()
