"""Proves or refutes that delta_max is positive on all of (0, 1]."""

from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.claims.statements.claim import is_calibrated
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..cover.floors import finish_floor, put_floor, unfinished_floor
from ..cover.goal import Fixed
from ..draft import Draft, has_cover
from ..fractions import rounded
from ..guard import STAGE_GRACE, Stopped, guarded
from ..method import Method
from ..methods import first_verdict, with_facts
from ..pointwise.admissible import NO_RULE, admit
from ..pointwise.witness import exact_zero_step
from .advice import advice, belief, zeros_among
from .bound import least_eps
from .counterexamples import SMALL_CLASSES
from .finding import Finding
from .inequality import Inequality
from .outlines import reach
from .refutation import simpler_distributions, with_simple_scores
from .samples import Samples

_SCAN = [mpq(1, n) for n in (2, 3, 4, 6, 10, 20, 100, 1000)]
_CONSOLATION_SECONDS = 15
_NO_RULE_NEAR_ZERO = "no rule for eps -> 0 applies to this loss, and no finite cover reaches there"


def _refute(problem: Problem, samples: Samples, budget: Budget) -> Finding | None:
    """Look for an excess of exactly 0 where the samples vanish."""
    for eps in zeros_among(samples)[::-1][:3]:
        base = Draft.of(problem)
        if eps in samples.worst:
            admit(base, samples.problem.classes)
            nearby = simpler_distributions(samples.worst[eps], ZERO)
            steps = (
                exact_zero_step(samples.problem, w.p, budget, w.best, w.predicted) for w in nearby
            )
            proof = [step] if (step := next(filter(None, steps), None)) else []
        else:
            proof = samples.proof(eps, budget)
            if not admit(base, problem.classes):
                return None
        for ceiling in base.fork().add(proof).known.every(Ceiling):
            gap, excess = ceiling.knots[0]
            if excess <= 0 < gap:
                draft = with_simple_scores(base, proof, lambda d, e=gap: d.known.upper(e) <= 0)  # type: ignore[misc]
                failure = {"eps": str(gap), "classes": ceiling.classes}
                return Finding("refuted", draft, failure)
    return None


def _with_line(base: Draft, samples: Samples, budget: Budget) -> Finding | None:
    """A piecewise-linear loss that is calibrated has a line through 0 under delta_max."""
    largest = base.problem.target.largest_regret
    for _ in range(30):
        slope = min(value / eps for eps, value in samples.values.items()) / 2
        if slope == 0:
            return _refute(base.problem, samples, budget)
        goal = Fixed(((ZERO, ZERO), (largest, slope * largest)), 0.0)
        put_floor(draft := budget.journal.continued(base), goal, budget)
        if not goal.obstacles:
            return Finding("proved", draft) if is_calibrated(draft.known) else None
        samples.note(goal.obstacles[0].gap, goal.obstacles[0])
    return None


def _away_from_zero(base: Draft, samples: Samples, budget: Budget) -> Finding:
    """A positive constant under delta_max, from as small an eps as is quickly had."""
    problem = base.problem
    found = Finding("undecided")
    largest = problem.target.largest_regret
    places = {largest * n / 20 for n in (18, 10, 5, 2)} | {least_eps(problem)}
    samples.take(places, budget)
    for eps in sorted(places, reverse=True):
        level = rounded(samples.values.get(eps, ZERO) / 4, digits=1)
        if level < 1e-12 or budget.spent or eps < least_eps(problem):
            break
        claim, goal = Inequality(level, eps, largest), Fixed(((eps, level),), float(level) / 20)
        shown = reach(claim, base, goal, budget, ())
        if shown.verdict != "proved":
            break
        found = Finding("undecided", shown.draft, instead=claim.to_json())
    return found


def _by_samples(base: Draft, scans: list[Samples], consoles: bool, budget: Budget) -> Finding:
    """It keeps each scan in the list, for a search that is stopped."""
    problem = base.problem
    for classes in (*SMALL_CLASSES, "all") if problem.classes == "all" else (problem.classes,):
        if has_cover(classes):
            admit(base.fork(), classes)
        scans.append(samples := Samples(problem.with_classes(classes)))
        samples.take([share * problem.target.largest_regret for share in _SCAN], budget)
        if found := _refute(problem, samples, budget):
            return found
    if not (base.is_admissible(problem.classes) and samples.values):
        return Finding("undecided")
    if samples.are_exact and (found := _with_line(base, samples, budget)):
        return found
    if not consoles:
        return Finding("undecided")
    seconds = min(_CONSOLATION_SECONDS, budget.remaining / 2)
    return _away_from_zero(base, samples, budget.at_most(seconds))


def _by_methods(base: Draft, quick: bool, budget: Budget) -> Finding:
    def attempt(method: Method) -> Finding | None:
        is_asked = method.is_quick == quick
        return method.calibration(base, budget) if method.calibration and is_asked else None

    return first_verdict(base, "calibration", attempt)


def _by_all_else(base: Draft, scans: list[Samples], consoles: bool, budget: Budget) -> Finding:
    if (floor := unfinished_floor(budget.journal)) and floor[0] == (ZERO, ZERO):
        finish_floor(draft := budget.journal.continued(base), Fixed(floor, 0.0), budget)
        if is_calibrated(draft.known):
            return Finding("proved", draft)
    if is_calibrated((draft := with_facts(base, budget)).known):
        return Finding("proved", draft)
    direct = _by_methods(base, False, budget)
    if direct.verdict != "undecided":
        return direct
    found = _by_samples(base, scans, consoles, budget)
    return replace(found, reason=direct.reason) if found.verdict == "undecided" else found


def decide_calibration(problem: Problem, budget: Budget, consoles: bool = True) -> Finding:
    base = Draft.of(problem)
    admissible = admit(base, problem.classes)
    budget.journal.begin(base)
    quick = _by_methods(base, True, budget)
    if quick.verdict != "undecided":
        return quick
    obstacle = budget.explain(quick.reason)  # in time, or else it says nothing of the loss
    scans: list[Samples] = []
    try:
        found = guarded(lambda: _by_all_else(base, scans, consoles, budget), budget, STAGE_GRACE)
    except Stopped as stop:
        found = Finding("undecided", reason=str(stop))
    if found.verdict != "undecided":
        return found
    reasons = dict.fromkeys(filter(None, [budget.cause * budget.spent, obstacle, found.reason]))
    reason = "; ".join(reasons) or (_NO_RULE_NEAR_ZERO if admissible else NO_RULE)
    return replace(
        found, reason=reason, unchecked=belief(scans), advice=advice(problem, found, budget)
    )
