"""Certified enclosures of delta_max and delta_binary."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction

from gmpy2 import mpq

from .._language import read_classes, read_distribution, read_eps, read_loss, read_number
from .._search.binary import binary_steps
from .._search.budget import Attempt, Budget
from .._search.enclosure import enclose, enclose_at
from .._trusted.certificate import problem_of
from .._trusted.checker.knowledge import Knowledge
from .._trusted.checker.proof import extend
from .._trusted.errors import InputError, Rejected
from .._trusted.formulas import tree
from .._trusted.intervals.ends import INF, is_finite
from .._trusted.intervals.interval import Interval
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from . import numbers
from .certificate import Certificate, certify, load
from .enclosure import Enclosure, Witness
from .files import PathLike, require_writable
from .session import TIMEOUT, session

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

    def search(self, budget: Budget, resume: list[Json] | None) -> Attempt:
        tol = self.tol or _AIM_WHEN_EXACT
        if self.kind == "delta_binary":
            return binary_steps(self.problem, [self.eps], tol, budget)
        if self.at is not None:
            return enclose_at(self.problem, self.eps, self.at, tol, budget)
        return enclose(self.problem, self.eps, tol, budget, resume)

    def bounds(self, known: Knowledge) -> Interval:
        if self.kind == "delta_binary":
            return known.binary(self.eps)
        if self.at is not None:
            return known.values.get(("at", self.eps, self.at), Interval(mpq(0), INF))
        classes = None if self.problem.classes == "all" else self.problem.classes
        return Interval(known.lower(self.eps), known.upper(self.eps, classes))

    def answer(self, steps: list[Json], earlier: Certificate | None) -> Enclosure:
        """What the steps prove, with the earlier proof added if that is better at either end."""
        known, witness = Knowledge(self.problem), None

        def check(more: list[Json]) -> Interval:
            nonlocal witness
            for step in more:
                before = self.bounds(known).hi
                if self.bounds(extend(known, [step])).hi < before:
                    is_witness = step["rule"] == "witness"
                    witness = Witness.of_step(step, Fraction(self.eps)) if is_witness else None
            return self.bounds(known)

        shown = check(steps)
        lo, hi = numbers.outward(shown.lo, shown.hi, self.tol)
        if earlier is not None:
            old = Enclosure(earlier, None, None, None)
            old_lo, old_hi = numbers.end(old.lower), numbers.end(old.upper)
            if shown.lo < old_lo or shown.hi > old_hi:
                shown, steps = check(earlier.proof), steps + earlier.proof
                lo, hi = numbers.outward(shown.lo, shown.hi, self.tol)
            lo, hi = max(lo, old_lo), min(hi, old_hi)
        lower = str(lo) if is_finite(lo) or lo is INF else None
        ends = {"lower": lower, "upper": str(hi) if is_finite(hi) else None}
        return Enclosure(certify(self.subject | ends, steps, known), witness, None, None)

    def earlier(self, source: Certificate | PathLike) -> Certificate:
        try:
            certificate = load(source)
        except Rejected as reason:
            raise InputError(f"cannot resume from a rejected certificate: {reason}") from None
        stated = certificate.statement
        at = tuple(map(mpq, stated["at"])) if "at" in stated else None
        if stated["kind"] != self.kind or self != _Question(
            self.kind, problem_of(stated), mpq(stated["eps"]), self.tol, at
        ):
            raise InputError(
                f"cannot resume from a certificate of another problem:\n{certificate.checked}"
            )
        return certificate

    def solve(
        self, budget: Budget, output: PathLike | None, resume: Certificate | PathLike | None
    ) -> Enclosure:
        earlier = None if resume is None else self.earlier(resume)
        if output is not None:
            require_writable(output)
            budget = replace(
                budget,
                checkpoint=lambda steps: self.answer(steps, earlier).certificate.save(output),
            )
        attempt = self.search(budget, earlier.proof if earlier else None)
        stopped = "timeout" if budget.spent else "stalled"
        if budget.interrupted.is_set():
            stopped = "interrupted"
        result = self.answer(attempt.steps, earlier)
        if output is not None:
            result.certificate.save(output)
        if result.lower == result.upper or result.upper - result.lower <= Fraction(self.tol):
            return result
        cause = {
            "interrupted": "interrupted",
            "timeout": "time ran out",
            "stalled": attempt.shortfall or "the search found no closer bounds",
        }[stopped]
        shortfall = f"short of width {float(self.tol):g}, though the bounds hold: {cause}"
        return replace(result, stopped=stopped, shortfall=shortfall)


def read_tol(value: object) -> mpq:
    tol = read_number(value, "tol")
    if not (tol == 0 or _LEAST_TOL <= tol <= 1 / _LEAST_TOL):
        raise InputError(f"tol must be 0 or lie between 1e-30 and 1e30, not {value}")
    return tol


def _question(
    kind: str,
    loss: str | Callable,
    scores: str | None,
    classes: int | str,
    eps: Number,
    tol: Number,
) -> _Question:
    read = read_loss(loss, scores)
    problem = Problem(read.formula, read.scores, read_classes(classes))
    question = _Question(kind, problem, read_eps(eps), read_tol(tol))
    for warning in read.warnings:
        warnings.warn(warning, stacklevel=3)
    return question


def delta_max(
    loss: str | Callable,
    classes: int | str,
    eps: Number,
    tol: Number = TOL,
    *,
    scores: str | None = None,
    at: str | Sequence[Number] | None = None,
    output: PathLike | None = None,
    resume: Certificate | PathLike | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Enclosure:
    """Enclose delta_max(eps), the least surrogate excess risk of a prediction that is eps wrong.

    With classes="all" this is the infimum over K, and with `at` the value at that distribution.
    The width is at most `tol`, unless `.stopped` says why not. The certificate is written to
    `output`, during a long run as well, and `resume` continues from one.
    """
    question = _question("delta_max", loss, scores, classes, eps, tol)
    if at is not None:
        question = replace(question, at=read_distribution(at, question.problem.classes))
    with session(timeout, jobs, executor, scheduler, progress) as budget:
        return question.solve(budget, output, resume)


def delta_binary(
    loss: str | Callable,
    eps: Number,
    tol: Number = TOL,
    *,
    scores: str | None = None,
    output: PathLike | None = None,
    resume: Certificate | PathLike | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Enclosure:
    """Enclose H(1/2, 1/2) - H((1+eps)/2, (1-eps)/2), with K = 2 put into the loss."""
    question = _question("delta_binary", loss, scores, 2, eps, tol)
    if tree.mentions(question.problem.loss, "K"):
        warnings.warn("the loss depends on K, and delta_binary takes it at K = 2", stacklevel=2)
    if question.problem.scores.total:
        warnings.warn("the fixed sum of the scores is shared by K = 2 classes", stacklevel=2)
    with session(timeout, jobs, executor, scheduler, progress) as budget:
        return question.solve(budget, output, resume)
