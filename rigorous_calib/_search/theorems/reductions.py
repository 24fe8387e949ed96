"""Exact bounds for losses that are not separable: sums over pairs, and losses with a cap."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ..._trusted.calculus.relative import relative
from ..._trusted.checker.facts import Admissible, Facts
from ..._trusted.checker.steps import after
from ..._trusted.errors import Rejected
from ..._trusted.formulas.graph import Node
from ..._trusted.inequalities.signs.conversion import functions
from ..._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.theorems.rules.pairwise import pair_term
from ..fractions import nearest


def _slopes(phi: Node) -> tuple[float, float]:
    """phi' and phi'' at 0."""
    slope = functions([phi], NEG_INF, INF)[0].derivative()
    return float(slope.limit(ZERO).lo), float(slope.derivative().limit(ZERO).lo)


def reduction_steps(problem: Problem) -> Iterator[Json]:
    """Steps to try in turn. There are none for a loss of neither shape."""
    with suppress(Rejected):
        phi = pair_term(problem.loss, problem.classes)
        with suppress(Rejected, ArithmeticError, ValueError):
            (slope, bend), (binary, _) = _slopes(phi), _slopes(pair_term(problem.loss, 2))
            # Differentiate phi'(t) = exp(rate t) phi'(-t) at 0.
            rate, scale = nearest(2 * bend / slope, 10**6), nearest(slope / binary, 10**12)
            if rate > 0:
                yield {"rule": "pairwise", "rate": str(rate), "scale": str(scale)}
        yield {"rule": "pairwise"}
    with suppress(Rejected):
        if relative(problem.loss, problem.classes).values.is_bounded:
            yield from ({"rule": "capped", "lead": str(ONE * 1000**n)} for n in range(3))


@lru_cache(maxsize=16)
def two_classes_are_worst(problem: Problem) -> bool:
    """Whether every pair is best at its log odds, so that no other distribution need be tried."""
    step: Json = next(reduction_steps(problem), {})
    with suppress(Rejected):
        return "rate" in step and bool(after(Facts(problem, (Admissible("all"),)), step).bounds)
    return False
