"""What delta_max seems to be at chosen eps. Samples guide a search, and prove nothing."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ZERO, End, is_finite
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.separable.terms import recognised
from ..budget import Budget
from ..cover.estimate import worst_points
from ..cover.goal import Worst
from ..draft import Draft, has_cover
from ..pointwise.admissible import admit
from ..pointwise.oracles import oracle_for
from ..pointwise.witness import witness_step, witness_steps
from ..separable.bounds import add_rough_witness
from ..spreading import spread_out
from ..theorems.gain.floors import Gain
from ..upper import add_witnesses

WITNESS_TOL = mpq(1, 10**10)


def _witness_for(
    problem: Problem, item: tuple[mpq, float | None], budget: Budget
) -> tuple[End, list[Json]]:
    """An upper bound at an eps, with its steps. A floor that is believed makes that quicker."""
    eps, floor = item
    trial = Draft.of(problem)
    if floor is not None:
        add_rough_witness(trial, eps, WITNESS_TOL, floor)
    if trial.is_empty and not budget.spent:
        add_witnesses(trial, eps, WITNESS_TOL, budget)
    return trial.known.upper(eps), trial.steps


@dataclass
class Samples:
    problem: Problem
    width: float = 0  # if given, about how close a sample should come
    values: dict[mpq, mpq] = field(default_factory=dict)
    worst: dict[mpq, Worst] = field(default_factory=dict)  # where a cover is possible
    steps: dict[mpq, list[Json]] = field(default_factory=dict)  # elsewhere: proofs of the values
    by_terms: bool = False  # use the witnesses of a separable loss, even where a cover is possible

    @property
    def are_exact(self) -> bool:
        return bool(self.worst) and not any(
            isinstance(w.excess, float) for w in self.worst.values()
        )

    @property
    def knots(self) -> Knots:
        """From (0, 0) on. delta_max never falls, so a later sample caps the earlier ones."""
        knots: list[tuple[mpq, mpq]] = []
        for eps, value in sorted(self.values.items(), reverse=True):
            knots.append((eps, min(value, knots[-1][1]) if knots else value))
        return ((ZERO, ZERO), *reversed(knots))

    def note(self, eps: mpq, worst: Worst) -> None:
        value = max(mpq(worst.excess), ZERO)
        if eps not in self.values or value < self.values[eps]:
            self.values[eps], self.worst[eps] = value, worst

    def take(self, places: Iterable[mpq], budget: Budget) -> None:
        new = sorted(set(places) - {ZERO} - set(self.values))
        if not new:
            return
        if not has_cover(self.problem.classes) or self.by_terms:
            floors = self._floors(new, budget) if self.width else {}
            items = [(eps, floors.get(eps)) for eps in new]
            spread_out(partial(_witness_for, self.problem), items, self._keep_witness, budget)
        elif budget.executor and self.width:  # the many samples of a curve
            parts = [new[n :: budget.workers] for n in range(min(budget.workers, len(new)))]
            search = partial(worst_points, self.problem, width=self.width)
            spread_out(search, parts, self._keep_worst, budget)
        else:
            self._keep_worst(new, worst_points(self.problem, new, budget, self.width))

    def _keep_worst(self, places: list[mpq], found: list[Worst]) -> None:
        for eps, worst in zip(places, found, strict=True):
            self.note(eps, worst)

    def _keep_witness(self, item: tuple[mpq, float | None], found: tuple[End, list[Json]]) -> None:
        (eps, _), (value, steps) = item, found
        if is_finite(value):
            self.values[eps], self.steps[eps] = mpq(value), steps

    def _floors(self, places: list[mpq], budget: Budget) -> dict[mpq, float]:
        """For a separable loss with a fixed sum, about what parting two scores gains."""
        draft = Draft.of(self.problem)
        with suppress(Rejected):
            if draft.form and draft.form.total is not None and admit(draft, self.problem.classes):
                return dict(zip(places, Gain(draft, budget).reach(places), strict=True))
        return {}

    def proof(self, eps: mpq, budget: Budget, tol: mpq = WITNESS_TOL) -> list[Json]:
        """Steps that bound delta_max(eps) by about its sample."""
        if eps not in self.worst:
            return self.steps.get(eps, [])
        return witness(self.problem, self.worst[eps], budget, tol)

    def proofs(self, places: Iterable[mpq], budget: Budget, tol: mpq) -> dict[mpq, list[Json]]:
        """The `proof` at those of the places that gain from being solved together."""
        groups: dict[tuple[int, int], list[mpq]] = {}
        for eps in places:
            if (worst := self.worst.get(eps)) and oracle_for(self.problem).convex:
                groups.setdefault((worst.best, worst.predicted), []).append(eps)
        found: dict[mpq, list[Json]] = {}
        for pair, group in groups.items():
            ps = [self.worst[eps].p for eps in group]
            steps = witness_steps(self.problem, ps, tol, budget, *pair)
            found |= {eps: [step] if step else [] for eps, step in zip(group, steps, strict=True)}
        return found


def quick_samples(problem: Problem) -> Samples:
    """Terms that are not convex are searched far sooner one by one, unless a sum couples them."""
    try:
        terms = recognised(Draft.of(problem).known, problem.classes)
        return Samples(problem, by_terms=terms.form.total is None and not terms.convex)
    except Rejected:
        return Samples(problem)


def witness(problem: Problem, worst: Worst, budget: Budget, tol: mpq = WITNESS_TOL) -> list[Json]:
    step = witness_step(problem, [worst.p], tol, budget, best=worst.best, predicted=worst.predicted)
    return [step] if step else []
