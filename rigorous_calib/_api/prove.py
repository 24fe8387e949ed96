"""Proves or refutes a claim about a loss."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from functools import partial

from .._language import read_claim, read_classes, read_eps_range, read_parameters
from .._language.parameters import require_defined_throughout
from .._search.budget import Budget
from .._search.claims.bound import decide_bound
from .._search.claims.calibration import decide_calibration
from .._search.claims.finding import Finding
from .._search.claims.inequality import Inequality
from .._search.claims.unfinished import is_blank, offer, read_work
from .._search.draft import Draft
from .._search.guard import Stopped, guarded
from .._search.journal import Journal
from .._search.paper.conditions import condition_steps
from .._search.roofs.claims import decide_equality, decide_upper
from .._trusted.checker.facts import Facts
from .._trusted.claims.bound import read_bound, read_range
from .._trusted.claims.definition import require_signs
from .._trusted.claims.facts import properties
from .._trusted.claims.statements.claim import claim_in_words
from .._trusted.errors import InputError, Rejected
from .._trusted.families.statements import family
from .._trusted.formulas import tree
from .._trusted.intervals.ends import INF, ZERO
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .bounds import Number
from .certificate import Certificate, Source
from .families import facts_at, prove_for_family, require_used
from .files import PathLike
from .posing import ONLY_ZERO_ONE, Decoder, Parameters, Target, pose, warn_about
from .runs import Run, delivered
from .session import TIMEOUT, session
from .verdict import Verdict
from .witnesses import Counterexample, Overshoot


def _decide_condition(problem: Problem, name: str, budget: Budget) -> Finding:
    attempt = condition_steps(problem, name, budget)
    draft = Draft.of(problem).add(attempt)
    if name not in properties(draft.known):
        return Finding("undecided", reason=attempt.shortfall or "no rule decides it")
    return Finding("proved" if properties(draft.known)[name] else "refuted", draft)


def _decide(problem: Problem, name: str, inequality: Inequality, budget: Budget) -> Finding:
    if name == "bound":
        return decide_bound(problem, inequality, budget)
    if name == "upper_bound":
        return decide_upper(problem, inequality, budget)
    if name == "equality":
        return decide_equality(problem, inequality, budget)
    if name == "calibrated":
        return decide_calibration(problem, budget)
    return _decide_condition(problem, name, budget)


def _search(problem: Problem, name: str, claim: Inequality, budget: Budget) -> Finding:
    """What is certified goes to the journal."""
    journal = budget.journal
    if journal.details and journal.details["verdict"] != "undecided":
        return Finding(journal.details["verdict"])
    if problem.parameters:
        return prove_for_family(problem, claim if name == "bound" else None, budget)
    if not name.startswith("condition"):
        journal.read = partial(read_work, journal, claim)
    try:
        found = guarded(lambda: _decide(problem, name, claim, budget), budget)
    except Stopped as stop:
        found = Finding("undecided", reason=str(stop))
    if found.draft and found.instead:
        offer(journal, claim, found.instead, found.draft)
    elif found.draft:
        failure = {"failure": found.failure} if found.failure else {}
        journal.settle({"verdict": found.verdict} | failure, found.draft)
    return found if found.advice else replace(found, reason=budget.explain(found.reason))


def _says_nothing(journal: Journal, with_work: bool = True) -> bool:
    details = journal.details or {}
    has_work = with_work and journal.work and journal.work.known.floors
    is_decided = details.get("verdict", "undecided") != "undecided"
    has_more = has_work or journal.earlier or "holds_on" in details
    return not (is_decided or has_more) and is_blank(details)


def _is_worth_a_file(run: Run, budget: Budget) -> bool:
    """A certificate that says nothing is given only to be resumed."""
    if run.journal.latest(with_work=budget.spent) is None:
        return False
    is_expected = budget.spent if run.is_new else run.has_written
    return is_expected or not _says_nothing(run.journal, with_work=budget.spent)


def _counterexample(certificate: Certificate, known: Facts) -> Counterexample | Overshoot | None:
    failure = certificate.statement.get("failure")
    if failure is None:
        return None
    if "lower" in failure:
        sides = {key: Fraction(failure[key]) for key in ("eps", "lower", "claimed")}
        return Overshoot(classes=failure["classes"], **sides)
    return Counterexample.of(failure, facts_at(known, failure))


def _is_claim(stated: dict[str, Json], name: str, claim: Inequality, problem: Problem) -> bool:
    if stated["claim"] != name or "bound" not in stated:
        return bool(stated["claim"] == name)
    bound = read_bound(stated["bound"], problem.leaves)
    return Inequality(bound, *read_range(stated["eps"], INF)) == claim


def _open(
    problem: Problem, name: str, claim: Inequality, output: PathLike | None, resume: Source | None
) -> Run:
    # The conditions are about the loss as it is written, and a family respells each part.
    run = Run(problem, output, resume, not (name.startswith("condition") or problem.parameters))
    stated = run.earlier.statement if run.earlier else {}
    if problem.classes == "all" and "lower" in stated.get("failure", ()):
        run.problem = problem.with_classes(stated["classes"])  # one K refutes an upper bound
    run.require("claim", claim=lambda stated: _is_claim(stated, name, claim, problem))
    return run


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
    output: PathLike | None = None,
    resume: Source | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Verdict:
    """Decide "delta_max >= BOUND" (or <=, ==), "calibrated", "condition7" or "condition8".

    A bound is claimed at one `eps`, on a range such as "1/100..1", or by default up to the
    largest regret, which is 1 for the 0-1 target.
    `classes` is a number or "all"; the two conditions need none. The result is true only if proved.
    With `parameters`, such as {"gamma": [0, 5]}, the claim is for every value in each closed range.
    The certificate is written to `output`, during a long run as well, and `resume` continues one.
    """
    ranges = read_parameters(parameters)
    asked = read_claim(claim, ranges)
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
    subject: dict[str, Json] = {"kind": "claim", "claim": asked.name}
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
    run = _open(problem, asked.name, inequality, output, resume)
    certificate = counterexample = None
    with session(timeout, jobs, executor, scheduler, progress, trust_workers) as whole:
        with run.recording(subject, whole, partial(_says_nothing, run.journal)) as budget:
            found = _search(run.searched, asked.name, inequality, budget)
        if _is_worth_a_file(run, budget):
            certificate, draft = run.conclude(subject, budget)
            counterexample = _counterexample(certificate, draft.known)
        else:
            run.finish(None)
    if ranges:
        bound = inequality.bound, inequality.lo, inequality.hi
        words = family.claim_in_words(None if asked.bound is None else bound, problem)
    else:
        words = claim_in_words(subject, problem.classes, largest)
    notes = found.reason, problem, found.unchecked, found.advice
    return delivered(Verdict(words, certificate, counterexample, *notes), run)
