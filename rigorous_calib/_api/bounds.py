"""Certified enclosures of delta_max and delta_binary."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from .._language import read_distribution, read_eps, read_number
from .._search.budget import Budget
from .._search.claims.at import enclose_at
from .._search.claims.binary import binary_steps
from .._search.claims.positivity import add_positivity, is_positive
from .._search.draft import Draft
from .._search.enclosure import enclose
from .._search.guard import empty_handed, essential, shortfall_of
from .._search.method import Checkpoint
from .._search.pointwise.admissible import NO_RULE, admit
from .._trusted.checker.facts import Facts
from .._trusted.claims.facts import binary_at, values
from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.intervals.ends import INF, is_finite
from .._trusted.intervals.interval import REALS, Interval
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from . import numbers
from .certificate import Source, certify
from .enclosure import Enclosure
from .files import PathLike
from .posing import ONLY_ZERO_ONE, Decoder, Target, pose, warn_about
from .runs import Run, delivered
from .session import TIMEOUT, session
from .witnesses import Witness

Number = str | int | float | Fraction

TOL = "1e-9"
_LEAST_TOL = mpq(1, 10**30)  # exp and log are enclosed to about 38 digits
_AIM_WHEN_EXACT = mpq(1, 10**12)  # what the search aims at for tol = 0


@dataclass(frozen=True)
class _Question:
    kind: str
    problem: Problem
    eps: mpq
    tol: mpq
    at: tuple[mpq, ...] | None = None

    @property
    def subject(self) -> dict[str, Json]:
        at = {} if self.at is None else {"at": list(map(str, self.at))}
        return {"kind": self.kind, "eps": str(self.eps)} | at

    def search(self, draft: Draft, budget: Budget, save: Checkpoint) -> str | None:
        tol = self.tol or _AIM_WHEN_EXACT
        if self.kind == "delta_max" and self.at is None:
            shortfall = shortfall_of(lambda: enclose(draft, self.eps, tol, budget, save), budget)
            shown = self.bounds(draft.known)
            if shown.lo == 0 < shown.hi:
                add_positivity(draft, budget)
            if draft.is_empty and not draft.accepts({"rule": "termwise"}):
                raise empty_handed(budget.cause if budget.spent else shortfall or NO_RULE, budget)
            return shortfall
        if self.at is not None:
            return essential(lambda: self._search_directly(draft, tol, budget), budget)
        essential(lambda: admit(draft, 2), budget)
        return shortfall_of(lambda: self._search_directly(draft, tol, budget), budget)

    def _search_directly(self, draft: Draft, tol: mpq, budget: Budget) -> str | None:
        if self.at is None:
            attempt = binary_steps(draft.problem, [self.eps], tol, budget)
        else:
            attempt = enclose_at(draft.problem, self.eps, self.at, tol, budget)
        draft.add(attempt)
        return attempt.shortfall

    def bounds(self, known: Facts) -> Interval:
        if self.kind == "delta_binary":
            return binary_at(known, self.eps)
        if self.at is not None:
            return values(known).get(("at", self.eps, self.at), Interval(mpq(0), INF))
        classes = None if self.problem.classes == "all" else self.problem.classes
        return Interval(known.lower(self.eps), known.upper(self.eps, classes))

    def answer(self, draft: Draft, earlier: Interval) -> Enclosure:
        """What the draft proves. Rounding never widens the ends that were stated earlier."""
        shown = self.bounds(draft.known)
        ends = Interval(*numbers.outward(shown.lo, shown.hi, self.tol)) & earlier
        stated: dict[str, Json] = {
            "lower": str(ends.lo) if is_finite(ends.lo) or ends.lo is INF else None,
            "upper": str(ends.hi) if is_finite(ends.hi) else None,
        }
        is_infimum = self.kind == "delta_max" and self.at is None
        if is_infimum and ends.lo <= 0 and is_positive(draft):
            stated["positive"] = True
        witness = Witness.best(draft.known, self.eps) if is_infimum else None
        return Enclosure(certify(self.subject | stated, draft), witness, None, None)

    def _is_asked(self, stated: dict[str, Json]) -> bool:
        at = tuple(map(mpq, stated["at"])) if "at" in stated else None
        return (mpq(stated["eps"]), at) == (self.eps, self.at)

    def solve(self, output: PathLike | None, resume: Source | None, *options: Any) -> Enclosure:
        run = Run(self.problem, output, resume)
        run.require(self.kind, problem=self._is_asked)
        draft, earlier = run.journal.continued(Draft.of(run.searched)), REALS
        if run.earlier:
            stated = Enclosure(run.earlier, None, None, None)
            earlier = Interval(numbers.end(stated.lower), numbers.end(stated.upper))

        def checkpoint(proof: Callable[[], Draft]) -> None:
            run.refresh(lambda: self.answer(proof(), earlier).certificate)

        with session(*options) as budget, run.saving():
            reason = self.search(draft, budget, checkpoint)
            stopped = "timeout" if budget.spent else "stalled"
            result = self.answer(draft, earlier)
            run.finish(result.certificate)
        if budget.interrupted.is_set():
            stopped = "interrupted"
        return delivered(self.explained(result, stopped, reason), run)

    def explained(self, result: Enclosure, stopped: str, reason: str | None) -> Enclosure:
        if result.lower == result.upper or result.upper - result.lower <= numbers.fraction(
            self.tol
        ):
            return result
        cause = {
            "interrupted": "interrupted",
            "timeout": "time ran out",
            "stalled": reason or "the search found no closer bounds",
        }[stopped]
        shortfall = f"short of width {float(self.tol):g}, though the bounds hold: {cause}"
        return replace(result, stopped=stopped, shortfall=shortfall)


def read_tol(value: object) -> mpq:
    tol = read_number(value, "tol")
    if not (tol == 0 or _LEAST_TOL <= tol <= 1 / _LEAST_TOL):
        raise InputError(f"tol must be 0 or lie between 1e-30 and 1e30, not {value}")
    return tol


def _question(kind: str, problem: Problem, eps: Number, tol: Number) -> _Question:
    return _Question(kind, problem, read_eps(eps, problem.target.largest_regret), read_tol(tol))


def delta_max(
    loss: str | Callable,
    classes: int | str,
    eps: Number,
    tol: Number = TOL,
    *,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    at: str | Sequence[Number] | None = None,
    output: PathLike | None = None,
    resume: Source | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Enclosure:
    """Enclose delta_max(eps), the least surrogate excess risk of a prediction that is eps wrong.

    With classes="all" this is the infimum over K, and with `at` the value at that distribution.
    The width is at most `tol`, unless `.stopped` says why not. The certificate is written to
    `output`, during a long run as well, and `resume` continues from one. `target` is the cost of
    each action, `decode` chooses an action, and `dim` is the number of scores.
    """
    posed = pose(loss, classes, scores, target, decode, dim)
    question = _question("delta_max", posed.problem, eps, tol)
    warn_about(posed)
    if at is not None:
        question = replace(question, at=read_distribution(at, question.problem.classes))
    return question.solve(
        output, resume, timeout, jobs, executor, scheduler, progress, trust_workers
    )


def delta_binary(
    loss: str | Callable,
    eps: Number,
    tol: Number = TOL,
    *,
    scores: str | None = None,
    output: PathLike | None = None,
    resume: Source | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Enclosure:
    """Enclose H(1/2, 1/2) - H((1+eps)/2, (1-eps)/2), with K = 2 put into the loss."""
    posed = pose(loss, 2, scores)
    if not posed.problem.is_zero_one:
        raise InputError(ONLY_ZERO_ONE)
    question = _question("delta_binary", posed.problem, eps, tol)
    warn_about(posed)
    if tree.mentions(question.problem.loss, "K"):
        warnings.warn("the loss depends on K, and delta_binary takes it at K = 2", stacklevel=2)
    if question.problem.scores.total:
        warnings.warn("the fixed sum of the scores is shared by K = 2 classes", stacklevel=2)
    return question.solve(
        output, resume, timeout, jobs, executor, scheduler, progress, trust_workers
    )
