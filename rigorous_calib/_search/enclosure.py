"""Proposes both ends of delta_max, by the method that suits the loss and the class count."""

from dataclasses import replace

from gmpy2 import mpq

from .._trusted.checker.polytopes import Point
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .admissible import admissible_step
from .budget import Attempt, Budget
from .cover import cover
from .estimate import Descent, Worst, worst_points
from .fractions import nearest, texts
from .risk import placing
from .risk.oracles import oracle_for
from .witness import exact_zero_step, witness_step


def _upper(problem: Problem, worst: Worst, eps: mpq, tol: mpq, budget: Budget) -> list[Json]:
    step = None
    p, i, j, excess = worst
    if excess <= tol:
        step = exact_zero_step(problem, p, budget, i, j)
    step = step or witness_step(problem, [p], tol / 10, budget, None, i, j)
    return [step] if step else []


def enclose(
    problem: Problem, eps: mpq, tol: mpq, budget: Budget, resume: list[Json] | None = None
) -> Attempt:
    steps, oracle = [admissible_step(problem)], oracle_for(problem)
    exact = oracle.exact and oracle.model.view == "scores"
    goal = Descent(((eps, mpq(10**200)),), float(tol) / 20, width=mpq(0) if exact else tol * 4 / 5)
    if not oracle.exact:
        goal.observe(*worst_points(problem, [eps], budget)[0])
    covered = cover(problem, goal, budget)
    return Attempt(
        steps + covered.steps + _upper(problem, goal.worst, eps, tol, budget), covered.shortfall
    )
