"""Proves or refutes a claim about a loss."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from .._language import read_claim, read_classes, read_eps_range, read_parameters
from .._language.parameters import require_defined_throughout
from .._search.budget import Budget
from .._search.claims.bound import decide_bound
from .._search.claims.calibration import decide_calibration
from .._search.claims.inequality import Inequality
from .._search.claims.refutation import Finding
from .._search.draft import Draft
from .._search.guard import Stopped, guarded
from .._search.paper.conditions import condition_steps
from .._search.roofs.claims import decide_equality, decide_upper
from .._search.spelling.plain import plainly
from .._trusted.checker.facts import Facts
from .._trusted.claims.definition import require_signs
from .._trusted.claims.facts import properties
from .._trusted.claims.statements.claim import claim_in_words
from .._trusted.errors import InputError, Rejected
from .._trusted.formulas import tree
from .._trusted.intervals.ends import ZERO
from .._trusted.problem.problem import Problem
from .bounds import Number
from .certificate import certify
from .families import prove_for_family, require_used
from .posing import ONLY_ZERO_ONE, Decoder, Parameters, Target, pose, warn_about
from .session import TIMEOUT, session
from .verdict import Counterexample, Overshoot, Verdict


def _decide_condition(problem: Problem, name: str, budget: Budget) -> Finding:
    attempt = condition_steps(problem, name, budget)
    draft = Draft.of(problem).add(attempt)
    if name not in properties(draft.known):
        return Finding("undecided", reason=attempt.shortfall or "no rule decides it")
    return Finding("proved" if properties(draft.known)[name] else "refuted", draft)


def _decide(problem: Problem, name: str, inequality: Inequality, budget: Budget) -> Finding:
    if name == "bound":
        return decide_bound(plainly(problem), inequality, budget)
    if name == "upper_bound":
        return decide_upper(plainly(problem), inequality, budget)
    if name == "equality":
        return decide_equality(plainly(problem), inequality, budget)
    if name == "calibrated":
        return decide_calibration(plainly(problem), budget)
    return _decide_condition(problem, name, budget)


def require_meaning(problem: Problem, claim: Inequality) -> None:
    if tree.mentions(claim.bound, "delta_binary") and not problem.is_zero_one:
        raise InputError(ONLY_ZERO_ONE)
    require_defined_throughout(claim.bound, problem.parameters)
    try:
        require_signs(Facts(problem), claim.bound, problem.classes, claim.lo, claim.hi)
    except Rejected as reason:
        raise InputError(str(reason)) from None


def prove(
    claim: str,
    loss: str | Callable,
    classes: int | str | None = None,
    eps: Number | Sequence[Number] | None = None,
    *,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    parameters: Parameters = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Verdict:
    """Decide "delta_max >= BOUND" (or <=, ==), "calibrated", "condition7" or "condition8".

    A bound is claimed at one `eps`, on a range such as "1/100..1", or by default up to the
    largest regret, which is 1 for the 0-1 target.
    `classes` is a number or "all"; the two conditions need none. The result is true only if proved.
    With `parameters`, such as {"gamma": [0, 5]}, the claim is for every value in each closed range.
    """
    asked = read_claim(claim, ranges := read_parameters(parameters))
    is_condition = asked.name.startswith("condition")
    if classes is None and not is_condition:
        raise InputError("this claim needs the number of classes, such as K = 3 or K = all")
    count = "all" if classes is None else read_classes(classes)
    if is_condition and any(x is not None for x in (target, decode, dim)):
        raise InputError(f"{asked.name} is about the 0-1 target with argmax, and takes no other")
    if ranges and asked.name not in ("bound", "calibrated"):
        raise InputError("on a range of a parameter, claim `calibrated` or delta_max >= a bound")
    posed = pose(loss, "all" if is_condition else count, scores, target, decode, dim, parameters)
    require_used(posed, asked.bound)
    problem = posed.problem
    largest = problem.target.largest_regret
    inequality = Inequality(asked.bound or ZERO, *read_eps_range(eps, largest))
    subject = {"kind": "claim", "claim": asked.name}
    if asked.bound is not None:
        require_meaning(problem, inequality)
        subject |= inequality.to_json()
        if tree.mentions(inequality.bound, "delta_binary") and tree.mentions(problem.loss, "K"):
            warnings.warn("the loss depends on K, and delta_binary takes it at K = 2", stacklevel=2)
    elif (inequality.lo, inequality.hi) != (0, largest):
        raise InputError(
            f"{asked.name} takes no range of eps; for a range, claim a bound: delta_max >= 1e-6"
        )
    warn_about(posed)
    with session(timeout, jobs, executor, scheduler, progress) as budget:
        if ranges:
            bound = inequality if asked.name == "bound" else None
            return prove_for_family(problem, bound, subject, budget)
        try:
            found = guarded(lambda: _decide(problem, asked.name, inequality, budget), budget)
        except Stopped as stop:
            found = Finding("undecided", reason=str(stop))
        reason = found.reason if found.advice else budget.explain(found.reason)
    certificate = None
    counterexample: Counterexample | Overshoot | None = None
    if found.draft:
        details = {"verdict": found.verdict, "failure": found.failure, "instead": found.instead}
        statement = subject | {key: value for key, value in details.items() if value}
        certificate = certify(statement, found.draft)
        if found.failure and "lower" in found.failure:
            counterexample = Overshoot.of(found.failure)
        elif found.failure:
            counterexample = Counterexample.of(found.failure, found.draft)
    words = claim_in_words(subject, problem.classes, largest)
    return Verdict(
        words, certificate, counterexample, reason, problem, found.unchecked, found.advice
    )
