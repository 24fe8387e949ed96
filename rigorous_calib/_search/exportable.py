"""Finds an enclosure or a counterexample again, by rules that have Coq proofs.

The distribution of the witness is taken from a proof that may use any others.
"""

from collections.abc import Iterator
from functools import cached_property

from gmpy2 import mpq

from .._format.ceilings import lowest_ceiling
from .._trusted.checker.checker import Checker
from .._trusted.checker.conclusion import problem_of
from .._trusted.checker.facts import Ceiling
from .._trusted.checker.knots import interpolate
from .._trusted.claims.facts import BinaryPoint
from .._trusted.claims.regret import regret_of
from .._trusted.errors import Rejected
from .._trusted.intervals.ends import finite
from .._trusted.pointwise.model import expected
from .._trusted.problem.problem import Problem
from .._trusted.problem.target import Point
from .._trusted.reading import Json
from .budget import Budget
from .claims.binary import binary_steps
from .cover.method import COVER
from .draft import Draft, has_cover
from .fractions import texts
from .method import Width
from .pointwise import placing
from .pointwise.admissible import admissible_step
from .pointwise.oracles import oracle_for
from .pointwise.witness import exact_zero_step, witness_step
from .targets.method import moves_of
from .targets.shifts import shift_step

_WIDTHS = (1e-7, 1e-10, 1e-13)


def _written_out(ceiling: Ceiling, p: Point) -> Point:
    return tuple(x for x, count in zip(p, ceiling.counts, strict=True) for _ in range(count))


def _outranked(problem: Problem, p: Point, eps: mpq, width: float, budget: Budget) -> Json:
    oracle = oracle_for(problem)
    target = problem.target
    (least,) = oracle.minimise([p], None, width)
    witness = oracle.witness(least.x, None, p, width)
    right = [a for a in target.actions(len(p)) if regret_of(target, p, a) < eps]
    risk = expected(oracle.model.costs(witness), p)
    proofs = []
    for action in right:
        (found,) = oracle.minimise([p], action, width)
        oracle.prove(
            p, action, found, risk + mpq(float(found.value) - float(least.value)) / 10, budget
        )
        proofs.append(found.proof)
    step = {"rule": "outranked", "classes": len(p), "view": oracle.model.graph.view}
    return step | {"eps": str(eps), "p": texts(p), "right": proofs} | placing.to_json(witness)


def _proposals(
    problem: Problem, ceiling: Ceiling, eps: mpq, width: float, budget: Budget
) -> Iterator[Json]:
    ps = [_written_out(ceiling, p) for p in ceiling.points]
    target = problem.target
    predicted = (
        sum(ceiling.counts[: ceiling.predicted]) if problem.is_zero_one else ceiling.predicted
    )
    best = max(target.actions(ceiling.classes), key=lambda b: target.regret(ps[-1], predicted, b))
    yield witness_step(problem, ps, width, budget, best, predicted)
    yield exact_zero_step(problem, ps[-1], budget, best, predicted)
    yield _outranked(problem, ps[-1], eps, width, budget)


def _in_groups(
    problem: Problem, ceiling: Ceiling, eps: mpq, width: float, budget: Budget
) -> Iterator[Json]:
    """For a convex loss."""
    best = max(range(len(ceiling.counts)), key=ceiling.points[-1].__getitem__)
    pair = best, ceiling.predicted
    yield witness_step(problem, ceiling.points, width, budget, *pair, ceiling.counts)
    yield exact_zero_step(problem, ceiling.points[-1], budget, *pair, ceiling.counts)


def _concludes(draft: Draft, step: Json, statement: Json) -> Checker | None:
    try:
        checker = draft.fork().add([step] if step else None).checker
        checker.conclude(statement)
    except Rejected:
        return None
    return checker


class SecondSearch:
    """Each of the `ways` gives a checker that concludes the statement, if it finds one."""

    def __init__(self, statement: Json, checker: Checker, budget: Budget) -> None:
        self.statement = statement
        self.checker = checker
        self.budget = budget
        self.problem = problem_of(statement)
        self.place = statement.get("failure", statement)
        is_enclosure = statement["kind"] == "delta_max" and "at" not in statement
        is_wanted = is_enclosure or self.place is not statement
        self.ways = [] if self.problem.parameters or not is_wanted else [self._beside, self._afresh]

    @cached_property
    def _eps(self) -> mpq:
        return mpq(self.place["eps"])

    @cached_property
    def _ceiling(self) -> Ceiling | None:
        classes = self.place["classes"]
        return lowest_ceiling(self.checker.facts, self._eps, None if classes == "all" else classes)

    def _with_witness(self, start: Draft) -> Checker | None:
        """The witness must reach the statement's upper bound by itself."""
        if (ceiling := self._ceiling) is None:
            return _concludes(start, None, self.statement)
        problem = start.problem.with_classes(ceiling.classes)
        stated = mpq(self.place.get("upper") or 0)
        propose = _proposals if has_cover(ceiling.classes) else _in_groups
        if has_cover(ceiling.classes):
            start.add([admissible_step(problem)])
        for width in _WIDTHS:
            for step in propose(problem, ceiling, self._eps, width, self.budget):
                if step and (found := _concludes(start, step, self.statement)):
                    if step["rule"] == "outranked":
                        return found
                    if interpolate(found.facts.every(Ceiling)[-1].knots, self._eps) <= stated:
                        return found
        return None

    def _beside(self) -> Checker | None:
        """With all the steps of the certificate."""
        return self._with_witness(Draft(self.checker)) if self._ceiling else None

    def _floor(self, draft: Draft, lower: mpq) -> Draft:
        """A shift is short and often exact, so it is tried before a cover."""
        eps = self._eps
        trial = draft.fork()
        room = finite(min(self.checker.facts.upper(eps), 2 * lower)) - lower
        if moves := moves_of(draft):
            step, _ = shift_step(moves, eps, room, self.budget.at_most(self.budget.remaining / 2))
            if step and trial.accepts(step) and trial.known.lower(eps) >= lower:
                return trial
        if COVER.enclosure:
            COVER.enclosure(draft, Width(eps, room), self.budget)
        return draft

    def _afresh(self) -> Checker | None:
        """With the loss as it is stated, and none of those steps."""
        draft = Draft(Checker(self.problem))
        lower = self.place.get("lower") or "0"
        points = [x.eps for x in self.checker.facts.every(BinaryPoint)]
        if points and "failure" in self.statement:
            draft.add([admissible_step(self.problem.with_classes(2))])
            draft.add(binary_steps(self.problem, points, _WIDTHS[1], self.budget))
        if lower != "inf" and mpq(lower) > 0:
            if not has_cover(self.problem.classes):
                return None
            draft = self._floor(draft.add([admissible_step(self.problem)]), mpq(lower))
        return _concludes(draft, None, self.statement) or self._with_witness(draft)
