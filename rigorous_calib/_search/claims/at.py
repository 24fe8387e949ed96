"""Proposes both ends of delta_max(eps, p), at one distribution."""

from gmpy2 import mpq

from ..._format.leaves import PLAIN
from ..._trusted import limits
from ..._trusted.claims.regret import regret_of
from ..._trusted.errors import InputError
from ..._trusted.intervals.ends import is_finite
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Attempt, Budget
from ..fractions import texts
from ..pointwise import placing
from ..pointwise.admissible import admissible_step
from ..pointwise.oracles import oracle_for


def enclose_at(problem: Problem, eps: mpq, p: Point, tol: mpq, budget: Budget) -> Attempt:
    if len(p) > limits.EXPANDED_CLASSES:
        raise InputError(f"One distribution may have at most {limits.EXPANDED_CLASSES} classes.")
    steps, oracle, accuracy = [admissible_step(problem)], oracle_for(problem), float(tol) / 10
    step: Json = {"rule": "at", "view": oracle.model.graph.view, "eps": str(eps), "p": texts(p)}
    actions = problem.target.actions(len(p))
    suboptimal = [j for j in actions if regret_of(problem.target, p, j) >= eps]
    if not suboptimal:
        return Attempt([*steps, step])
    right, *wrong = (oracle.settle_all([p], j, accuracy, budget)[0] for j in (None, *suboptimal))
    j, cheapest = min(zip(suboptimal, wrong, strict=True), key=lambda pair: pair[1].value)
    step |= {
        "wrong": [least.proof or PLAIN for least in wrong],
        "right": placing.to_json(oracle.witness(right.x, None, p, accuracy)),
        "predicted": j,
        **placing.to_json(oracle.witness(cheapest.x, j, p, accuracy)),
        "least": right.proof or PLAIN,
    }
    tight = all(is_finite(x.bound) and x.is_proved_within(3 * accuracy) for x in (right, *wrong))
    return Attempt([*steps, step], None if tight else "a least risk could not be bounded tightly")
