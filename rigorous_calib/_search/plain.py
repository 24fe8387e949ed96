"""Finds an upper bound or a counterexample again, with boxes and witnesses alone.

Those rules have Coq proofs. The distribution is taken from a proof that may use any others.
"""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from .._trusted.checker.checker import Checker
from .._trusted.checker.conclusion import problem_of
from .._trusted.checker.facts import Ceiling, Facts
from .._trusted.checker.knots import interpolate
from .._trusted.claims.facts import BinaryPoint
from .._trusted.errors import InputError, Rejected
from .._trusted.pointwise.model import expected
from .._trusted.problem.problem import Problem
from .._trusted.problem.target import Point, regret_of
from .._trusted.reading import Json
from .budget import Budget
from .claims.binary import binary_steps
from .draft import Draft, has_cover
from .fractions import texts
from .pointwise import placing
from .pointwise.admissible import admissible_step
from .pointwise.oracles import oracle_for
from .pointwise.witness import exact_zero_step, witness_step

_WIDTHS = (1e-7, 1e-10, 1e-13)


def _written_out(ceiling: Ceiling, p: Point) -> Point:
    return tuple(x for x, count in zip(p, ceiling.counts, strict=True) for _ in range(count))


def _outranked(problem: Problem, p: Point, eps: mpq, width: float, budget: Budget) -> Json:
    oracle, target = oracle_for(problem), problem.target
    (least,) = oracle.minimise([p], None, width)
    witness = oracle.witness(least.x, None, p, width)
    right = [a for a in target.actions(len(p)) if regret_of(target, p, a) < eps]
    risk, proofs = expected(oracle.model.costs(witness), p), []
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
    ps, target = [_written_out(ceiling, p) for p in ceiling.points], problem.target
    predicted = (
        sum(ceiling.counts[: ceiling.predicted]) if problem.is_zero_one else ceiling.predicted
    )
    best = max(target.actions(ceiling.classes), key=lambda b: target.regret(ps[-1], predicted, b))
    yield witness_step(problem, ps, width, budget, best, predicted)
    yield exact_zero_step(problem, ps[-1], budget, best, predicted)
    yield _outranked(problem, ps[-1], eps, width, budget)


def plainer(statement: Json, known: Facts, budget: Budget) -> Checker | None:
    """A checker that concludes the statement, if one is found."""
    failure, problem = statement.get("failure", statement), problem_of(statement)
    is_upper = "failure" in statement or (
        statement["kind"] == "delta_max" and "at" not in statement
    )
    if not is_upper or statement.get("lower") == "inf" or mpq(statement.get("lower") or 0) > 0:
        return None
    eps = mpq(failure["eps"])
    usable = [
        x
        for x in known.every(Ceiling)
        if failure["classes"] in ("all", x.classes)
        and has_cover(x.classes)
        and eps <= x.knots[-1][0]
    ]
    if not usable:
        return None
    ceiling = min(usable, key=lambda x: interpolate(x.knots, eps))
    points = [x.eps for x in known.every(BinaryPoint)]
    with suppress(InputError, Rejected):
        start = Draft(Checker(problem))
        start.add(
            [
                admissible_step(problem.with_classes(n))
                for n in {ceiling.classes, *[2] * bool(points)}
            ]
        )
        for width in _WIDTHS:
            draft = start.fork().add(
                binary_steps(problem, points, width, budget) if points else None
            )
            for step in _proposals(
                problem.with_classes(ceiling.classes), ceiling, eps, width, budget
            ):
                with suppress(Rejected):
                    checker = draft.fork().add([step] if step else None).checker
                    checker.conclude(statement)
                    return checker
    return None
