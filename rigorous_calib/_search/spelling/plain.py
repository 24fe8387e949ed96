"""Chooses the spelling of a loss that the other methods work on."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from ..._trusted.calculus.convexity import is_convex
from ..._trusted.calculus.relative import numbered_classes
from ..._trusted.checker.checker import Checker, compact
from ..._trusted.errors import Rejected
from ..._trusted.formulas.tree import Formula, mentions, subformulas
from ..._trusted.pointwise.graphs import one_each
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..pointwise.shape import best_view, sees_simplex
from . import pieces, sums

_MOST_PROPOSALS = 60
_FEW_CLASSES = 3  # a cover is quick up to here, and it does better without a kink
_COVERED_CLASSES = 6
_MOST_PARTS = 400  # the work grows with the square of a formula's size


def _loss(checker: Checker) -> Formula:
    return checker.facts.problem.loss


def _repeated(checker: Checker, proposals: Callable[[Formula], Iterable[Json]]) -> Checker:
    """Takes the first step that passes and changes the loss, for as long as there is one."""
    pending = iter(proposals(_loss(checker)))
    for _ in range(_MOST_PROPOSALS):
        step = next(pending, None)
        if step is None:
            break
        with suppress(Rejected):
            if _loss(after := checker.after(compact(step))) != _loss(checker):
                checker, pending = after, iter(proposals(_loss(after)))
    return checker


def _is_convex(loss: Formula) -> bool:
    try:
        return is_convex(loss, max([2, *numbered_classes(loss)]) + 1)
    except Rejected:
        return False


def _loses_convexity(before: Checker, after: Checker) -> bool:
    """Where a cover serves, it needs no branching for a loss that is convex in some view."""
    classes = before.facts.problem.classes
    if classes == "all" or classes > _COVERED_CLASSES or not before.facts.problem.is_zero_one:
        return False
    with suppress(Rejected):
        views = (best_view(x.facts.problem, one_each(classes)) for x in (after, before))
        return not next(views)[1] and next(views)[1]
    return False


def _in_s_or_q(checker: Checker) -> Checker:
    """A loss that is not plainly convex in s may become so, or may be a function of q."""
    loss = _loss(checker)
    if not mentions(loss, "s") or _is_convex(loss):
        return checker
    for step in sums.in_scores(loss):
        with suppress(Rejected):
            if _is_convex(_loss(after := checker.after(compact(step)))):
                return after
    if sees_simplex(checker.facts.problem.scores):
        after = _repeated(checker, sums.in_probabilities)
        if not (mentions(_loss(after), "s") or _loses_convexity(checker, after)):
            return after
    return checker


@lru_cache(maxsize=64)
def blank(problem: Problem) -> Checker:
    """A checker with no step yet. It is a value, so it may be shared."""
    return Checker(problem)


@lru_cache(maxsize=64)
def respelled(problem: Problem) -> Checker:
    """A checker of the stated problem, with the steps that lead to its plain spelling."""

    def without_branches(loss: Formula) -> Iterable[Json]:
        return pieces.without_branches(loss, problem.scores)

    checker = blank(problem)
    if len(list(subformulas(problem.loss))) > _MOST_PARTS:
        return checker
    checker = _repeated(checker, sums.without_maxima)
    checker = _in_s_or_q(_repeated(checker, without_branches))
    if problem.classes == "all" or problem.classes > _FEW_CLASSES:
        checker = _repeated(checker, pieces.with_padded_logs_kept)
    return checker


def plainly(problem: Problem) -> Problem:
    return respelled(problem).facts.problem
