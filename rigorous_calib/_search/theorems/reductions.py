"""Exact bounds for losses that are not separable: sums over pairs, and losses with a cap."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from gmpy2 import mpq

from ..._trusted.calculus.relative import relative
from ..._trusted.calculus.univariate import derivative, smooth_pieces
from ..._trusted.errors import Rejected
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.tree import Formula, subformulas, unpacked
from ..._trusted.intervals.ends import ONE
from ..._trusted.intervals.interval import REALS
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.theorems.rules.pairwise import pair_term
from ..formulas.evaluation import on_scalars
from ..fractions import nearest


def _slope(phi: Node) -> Node:
    (piece,) = smooth_pieces(phi, REALS)
    return derivative(piece.formula)


def _at(node: Node, t: mpq | int) -> float:
    return on_scalars(node)(float(t))


@lru_cache(maxsize=16)
def _at_log_odds(problem: Problem) -> Json | None:
    """The step, if floats suggest that phi'(t) = exp(rate t) phi'(-t)."""
    with suppress(Rejected, ArithmeticError, ValueError):
        phi, of_two = (pair_term(problem.loss, n) for n in (problem.classes, 2))
        slope = _slope(phi)
        binary = slope if of_two is phi else _slope(of_two)
        rate = nearest(2 * _at(derivative(slope), 0) / _at(slope, 0), 10**6)
        scale = nearest(_at(slope, 0) / _at(binary, 0), 10**12)
        if rate > 0 and math.isclose(
            _at(slope, 1 / rate), math.e * _at(slope, -1 / rate), rel_tol=1e-9
        ):
            return {"rule": "pairwise", "rate": str(rate), "scale": str(scale)}
    return None


def reduction_steps(problem: Problem) -> Iterator[Json]:
    """Steps to try in turn. There are none for a loss of neither shape."""
    if step := _at_log_odds(problem):
        yield dict(step)
    with suppress(Rejected):
        pair_term(problem.loss, problem.classes)
        yield {"rule": "pairwise"}
    with suppress(Rejected):
        if relative(problem.loss, problem.classes).values.is_bounded:
            yield from ({"rule": "capped", "lead": str(ONE * 1000**n)} for n in range(3))


def sums_over_pairs(loss: Formula) -> bool:
    """At a glance: whether the term of some sum has the true score in it."""
    sums = (part for part in subformulas(loss) if unpacked(part)[0] == "sum")
    return any(("s", "y") in subformulas(part) for part in sums)


def two_classes_are_worst(problem: Problem) -> bool:
    """Whether every pair seems best at its log odds. Then no other distribution need be tried."""
    return problem.scores.ignores_shifts and _at_log_odds(problem) is not None
