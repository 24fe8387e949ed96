"""Upper bounds on delta_max: witnesses at a distribution that seems worst."""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from .._trusted.calculus.convexity import is_convex
from .._trusted.errors import InputError, Rejected
from .._trusted.formulas.tree import is_symmetric
from .._trusted.intervals.ends import ONE, ZERO, is_finite
from .._trusted.problem.problem import Problem
from .._trusted.problem.target import Point
from .._trusted.reading import Json
from .budget import Budget
from .claims.refutation import simpler_distributions
from .cover.estimate import excess_at, local_minima, worst_points
from .cover.goal import Worst
from .draft import Draft
from .fractions import nearest
from .pointwise.admissible import admissible_step
from .pointwise.oracles import Oracle, floats, oracle_for
from .pointwise.witness import Known, exact_zero_step, witness_step
from .separable import add_separable_witness
from .theorems.reductions import two_classes_are_worst

_SOME_CLASSES = (2, 3, 4, 10, 100)  # where witnesses for the infimum over K are sought
_LISTED_CLASSES = 64  # beyond, a search over every score takes too long
_SEARCHED_CLASSES = 6  # beyond, only distributions with equal classes are tried


def _tidied(oracle: Oracle, worst: Worst, eps: mpq, room: float) -> tuple[Point, Known | None]:
    """The shortest fractions near the worst distribution that are about as bad."""
    p, _, j, excess, _ = worst
    if oracle.exact or max(x.denominator for x in p) <= 100:
        return p, None
    if oracle.model.problem.is_zero_one:
        tries = [*_with_the_same_gap(worst, oracle.model.counts, eps), p]
    else:
        tries = [*(near.p for near in simpler_distributions(worst, eps)), p]
    found = excess_at(oracle, floats(tries), j, room / 10)
    level = min(found.value[-1], float(excess)) + room
    row = next((i for i, x in enumerate(found.value) if x <= level), -1)
    is_plain = oracle.convex and oracle.model.problem.is_zero_one
    return tries[row], Known(found.wrong[row], found.right[row]) if is_plain else None


def _with_the_same_gap(worst: Worst, counts: tuple[int, ...], eps: mpq) -> list[Point]:
    p, i, j, *_ = worst
    tries = []
    for denominator in (12, 100, 1000, 10**4, 10**5, 10**7):
        q = [nearest(x * n, denominator) / n for x, n in zip(p, counts, strict=True)]
        gap = max(q[i] - q[j], eps) if p[i] - p[j] > eps + mpq(1e-6) else eps
        rest = 1 - sum(
            x * n for k, (x, n) in enumerate(zip(q, counts, strict=True)) if k not in (i, j)
        )
        q[i], q[j] = (rest + gap) / 2, (rest - gap) / 2
        if q[j] >= 0:
            tries.append(tuple(q))
    return tries


def witness_at(
    problem: Problem, worst: Worst, eps: mpq, tol: mpq, budget: Budget, counts: tuple[int, ...] = ()
) -> list[Json]:
    p, known = _tidied(oracle_for(problem, counts), worst, eps, float(tol) / 50)
    step = None
    pair = worst.best, worst.predicted
    if worst.excess <= tol:
        step = exact_zero_step(problem, p, budget, *pair, counts)
    step = step or witness_step(problem, [p], tol / 10, budget, *pair, counts, known)
    return [step] if step else []


def _corners(counts: tuple[int, ...], eps: mpq) -> list[Point]:
    """Of the p with a gap of eps or more, whose third group holds all that the first two leave."""
    n = counts[2]
    idle = (ZERO,) * (len(counts) - 3)
    level = (1 + eps) / (n + 2)
    full = (level, level - eps, level) if level >= eps else (eps, ZERO, (1 - eps) / n)
    ends = [((1 + eps) / 2, (1 - eps) / 2, ZERO), full]
    if level > eps:
        ends.append((ONE / (n + 1), ZERO, ONE / (n + 1)))
    return [(*end, *idle) for end in ends]


def _groupings(classes: int) -> Iterator[tuple[int, ...]]:
    others = classes - 2
    yield 1, 1, others
    yield from ((1, 1, n, others - n) for n in (1, 2, 3) if n < others)


def _two_class_witness(problem: Problem, eps: mpq, tol: mpq, budget: Budget) -> list[Json]:
    counts = next(_groupings(int(problem.classes)))
    step = witness_step(problem, _corners(counts, eps)[:1], tol / 10, budget, 0, 1, counts)
    return [step] if step else []


def _grouped_witness(problem: Problem, eps: mpq, tol: mpq, budget: Budget) -> list[Json]:
    """For a convex loss and any class count: equal classes are listed once."""
    found: list[tuple[Worst, tuple[int, ...]]] = []
    for counts in _groupings(int(problem.classes)):
        if not (found and budget.spent):
            oracle = oracle_for(problem, counts)
            found.append((local_minima(oracle, [_corners(counts, eps)], 0, 1)[0], counts))
    # Of equals the simplest, so that the witnesses at neighbouring eps agree.
    least = min(float(worst.excess) for worst, _ in found) + float(tol) / 10
    worst, counts = next(pair for pair in found if pair[0].excess <= least)
    return witness_at(problem, worst, eps, tol, budget, counts)


def _witness_alone(problem: Problem, eps: mpq, tol: mpq, budget: Budget) -> list[Json]:
    """An upper bound for one class count without a cover, if a witness can be checked."""
    classes = int(problem.classes)
    with suppress(Rejected, InputError):
        is_poolable = is_symmetric(problem.loss) and is_convex(problem.loss, classes)
        if is_poolable and classes > 2 and two_classes_are_worst(problem):
            return _two_class_witness(problem, eps, tol, budget)
        if classes <= _SEARCHED_CLASSES:
            steps = [admissible_step(problem)]
            worst = worst_points(problem, [eps], budget)[0]
            return steps + witness_at(problem, worst, eps, tol, budget)
        if is_poolable:
            return _grouped_witness(problem, eps, tol, budget)
        if classes <= _LISTED_CLASSES:
            steps = [admissible_step(problem)]
            oracle = oracle_for(problem)
            corners = [
                [
                    (*p[:2], *[p[2]] * counts[2], *[ZERO] * sum(counts[3:]))
                    for p in _corners(counts, eps)
                ]
                for counts in _groupings(classes)
            ]
            worst = min(local_minima(oracle, corners, 0, 1), key=lambda found: found.excess)
            return steps + witness_at(problem, worst, eps, tol, budget)
    return []


def add_witnesses(draft: Draft, eps: mpq, tol: mpq, budget: Budget) -> None:
    """An upper bound for many classes, or on the infimum over all class counts."""
    problem = draft.problem
    if draft.form is not None and add_separable_witness(draft, eps, tol, budget):
        return
    for classes in _SOME_CLASSES if problem.classes == "all" else (problem.classes,):
        before = draft.known.upper(eps)
        if before > 0 and not (budget.spent and is_finite(before)):
            overtime = Budget().at_most(min(max(budget.remaining / 4, 1.0), 30.0))
            steps = _witness_alone(problem.with_classes(classes), eps, tol, overtime)
            trial = draft.fork().add(steps)
            after = trial.known.upper(eps)
            if after + tol < before or after <= 0:
                draft.checker = trial.checker
