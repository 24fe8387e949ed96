"""The rules for an excess risk of exactly 0 as a method: they refute `calibrated`."""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from ..._trusted import limits
from ..._trusted.calculus.convexity import is_convex
from ..._trusted.calculus.relative import numbered_classes
from ..._trusted.checker.facts import Ceiling
from ..._trusted.claims.facts import Zero
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas.tree import Formula, is_symmetric
from ..._trusted.pointwise.graphs import Counts
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.finding import Finding
from ..draft import Draft, has_cover
from ..method import Method, Purpose
from ..pointwise.admissible import admissible_step, admits
from ..pointwise.oracles import oracle_for
from ..pointwise.witness import exact_zero_step
from ..separable.ties import tie_proofs
from .outranked import outranked_proofs
from .sharp import sharp_proofs

_SOME_CLASSES = (2, 3, 4, 10, 100, 1000)  # where a claim for every K is tried


def _exact_witness(problem: Problem, tie: Json, budget: Budget) -> list[Json]:
    """Scores or a ray that attain the least risk say more than nearly best ones."""
    p = tuple(mpq(q) for q, n in zip(tie["p"], tie["counts"], strict=True) for _ in range(n))
    with suppress(Rejected, ArithmeticError):
        if step := exact_zero_step(problem, p, budget.at_most(1)):
            return [step]
    return []


def _named_and_rest(loss: Formula, classes: int) -> Counts | None:
    """For a convex loss and many classes: those that it names, one other, and all the rest."""
    with suppress(Rejected):
        alone = max(numbered_classes(loss), default=0) + 2
        if not has_cover(classes) and alone + 1 < classes and is_convex(loss, classes):
            return (1,) * alone + (classes - alone,)
    return None


def _proofs(base: Draft, classes: int, budget: Budget) -> Iterator[list[Json]]:
    problem = base.problem.with_classes(classes)
    if is_symmetric(problem.loss):
        if admits(base, classes):
            yield from sharp_proofs(base, classes, budget)
            for steps in tie_proofs(base, classes, budget):
                yield _exact_witness(problem, steps[-1], budget) if has_cover(classes) else []
                yield steps
    elif (counts := _named_and_rest(problem.loss, classes)) and admits(base, classes):
        yield from outranked_proofs(problem, budget, counts)
        yield from sharp_proofs(base, classes, budget)
    elif classes <= limits.EXPANDED_CLASSES:
        base.add([admissible_step(problem)])
        yield from outranked_proofs(problem, budget)


def _refute_at(base: Draft, classes: int, budget: Budget) -> Finding | None:
    for steps in _proofs(base, classes, budget):
        draft = base.fork()
        if steps and all(map(draft.accepts, steps)):
            gaps = [zero.eps for zero in draft.known.every(Zero)]
            eps = gaps[-1] if gaps else draft.known.every(Ceiling)[-1].knots[0][0]
            return Finding("refuted", draft, {"eps": str(eps), "classes": classes})
    return None


def _refute(draft: Draft, budget: Budget) -> Finding | None:
    problem = draft.problem
    for classes in _SOME_CLASSES if problem.classes == "all" else (problem.classes,):
        with suppress(InputError, Rejected):
            if not budget.spent and (found := _refute_at(Draft.of(problem), classes, budget)):
                return found
    return None


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    """At a few classes, a piecewise-linear loss has exact witnesses, and the worst is found."""
    problem = draft.problem
    if not problem.is_zero_one or problem.parameters:
        return ""
    few = problem.with_classes(3) if problem.classes == "all" else problem
    with suppress(InputError, Rejected):
        if has_cover(few.classes) and oracle_for(few).exact:
            return ""
    return None


ZEROS = Method(_objection, calibration=_refute)
