"""Seeks witnesses against a bound at a tiny eps or a huge class count, on a logarithmic scale."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from gmpy2 import mpq

from ..._trusted import limits
from ..._trusted.errors import InputError, Rejected
from ..._trusted.intervals.ends import HALF, ONE, ZERO, End, finite
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.separable.terms import recognised
from ..budget import Budget
from ..draft import Draft
from ..separable.groups import Groups, excess, pooled, spread
from ..separable.numbers import Stuck
from ..separable.terms import FloatTerms
from ..separable.witness import admissible_step, best_coordinates, step_at, witness_step
from ..upper import add_witnesses

Claimed = Callable[[int, mpq], End]  # at most the bound, at a class count and an eps
Candidate = tuple[mpq, list[Json]]  # an eps, and steps for a ceiling there

_CLASSES = (2, 10, 100, 1000, 10**4, 10**5, 10**6, limits.CLASSES)
_SEPARABLE_DIGITS, _COUPLED_DIGITS = 10, 6  # of the least eps at which a witness is still tight
_NOISE = 1e-13  # of an excess risk in floats


def _places(lo: mpq, hi: mpq, digits: int) -> list[mpq]:
    powers = (mpq(1, 10**n) for n in range(1, digits + 1))
    return sorted({eps for eps in (hi, HALF, *powers, lo) if lo <= eps <= hi and eps}, reverse=True)


def _distributions(classes: int, eps: mpq) -> Iterator[Groups]:
    """Two classes hold everything; or all hold about the same; or as many as can hold eps each."""
    yield spread(eps, (1 - eps) / 2, 0, classes)
    if classes > 2:
        yield spread(eps, (1 - eps) / classes, classes - 2, classes)
    if 0 < (holders := math.ceil((1 - eps) / eps)) < classes - 2:
        yield spread(eps, ZERO, int(holders), classes)


def _separable(
    problem: Problem, terms: FloatTerms, places: list[mpq], claimed: Claimed, budget: Budget
) -> Iterator[Candidate]:
    """Where floats cannot tell, only the checker can."""
    classes, scores = int(problem.classes), problem.scores
    admissible = admissible_step(terms, classes)
    for eps in places:
        level = claimed(classes, eps)
        for groups in _distributions(classes, eps) if level > 0 and not budget.spent else ():
            with suppress(Rejected, Stuck, ArithmeticError, ValueError):
                room = float(level) - excess(terms, groups)
                if room > _NOISE:
                    yield eps, [admissible, witness_step(terms, scores, groups, room / 10)]
                if abs(room) <= _NOISE and level < 100 * _NOISE:
                    tie = best_coordinates(terms, pooled(groups))
                    yield eps, [admissible, step_at(terms, scores, groups, tie, -1.0)]


def _coupled(
    problem: Problem, places: list[mpq], claimed: Claimed, budget: Budget
) -> Iterator[Candidate]:
    for eps in places:
        level, draft = claimed(int(problem.classes), eps), Draft.of(problem)
        if level > 0 and not budget.spent:
            with suppress(Rejected, InputError, ArithmeticError):
                add_witnesses(draft, eps, finite(min(level, ONE)) / 100, budget)
                yield eps, draft.steps


def far_candidates(
    problem: Problem, lo: mpq, hi: mpq, claimed: Claimed, budget: Budget
) -> Iterator[Candidate]:
    """The fewest classes first, and then the largest eps."""
    for classes in _CLASSES if problem.classes == "all" else (problem.classes,):
        each = problem.with_classes(classes)
        is_first = problem.classes != "all" or classes == 2
        try:
            terms = FloatTerms(recognised(Draft.of(each).known, classes))
            digits = _SEPARABLE_DIGITS if is_first else len(str(classes))
            yield from _separable(each, terms, _places(lo, hi, digits), claimed, budget)
        except (Rejected, Stuck, ArithmeticError):
            places = _places(lo, hi, _COUPLED_DIGITS)
            if is_first:
                chosen = list(dict.fromkeys([*places[1:2], *places[-3::2]]))
                yield from _coupled(each, chosen, claimed, budget)
            elif classes in (1000, 10**6):
                yield from _coupled(each, places[1:2] or places, claimed, budget)
