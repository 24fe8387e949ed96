"""Seeks a counterexample to delta_max >= bound, among samples of delta_max and far out."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import ZERO, End, finite
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..draft import Draft, has_cover
from ..fractions import rounded
from ..pointwise.admissible import admit
from .binary import values_at
from .extremes import far_candidates
from .finding import Finding
from .inequality import Inequality
from .pieces import grid, middle
from .refutation import simpler_distributions, with_simple_scores
from .samples import Samples, witness

SMALL_CLASSES = (2, 3, 4)  # where a claim for every K is tried first
_SCAN = [mpq(1, 1000), mpq(1, 100), mpq(1, 20), mpq(19, 20), mpq(99, 100), mpq(1, 3), mpq(2, 3)]
_SCAN += [mpq(n, 10) for n in range(1, 10)] + [mpq(1, 4), mpq(3, 4)]
NOISE = mpq(1, 10**9)  # a smaller difference between samples and the bound has no clear sign


def rooms_above(
    claim: Inequality, draft: Draft, samples: Samples, budget: Budget
) -> dict[mpq, End]:
    """How far each sample in the range lies above the bound, at the least."""
    places = [eps for eps, _ in samples.knots if eps and claim.lo <= eps <= claim.hi]
    values = values_at(draft, claim.node(samples.problem.classes), places, budget)
    knots = dict(samples.knots)
    return {eps: knots[eps] - value.hi for eps, value in zip(places, values, strict=True)}


def _refuted_by(
    claim: Inequality, base: Draft, steps: list[Json], at: mpq, budget: Budget
) -> Finding | None:
    def failure(draft: Draft) -> dict[str, Json] | None:
        for classes in sorted({ceiling.classes for ceiling in draft.known.every(Ceiling)}):
            upper = draft.known.upper(at, classes)
            claimed = Bands(Binary(draft.known), at, at)[claim.node(classes)].whole.lo
            for digits in (6, 9, 12, 18, 24, 32, 900) if upper < claimed else ():
                sides = (
                    rounded(finite(upper), True, digits),
                    rounded(finite(claimed), False, digits),
                )
                if sides[0] < sides[1]:
                    shown = {"upper": str(sides[0]), "claimed": str(sides[1])}
                    return {"eps": str(at), "classes": classes} | shown
        return None

    start = base.fork()
    for ceiling in (trial := start.fork().add(steps)).known.every(Ceiling):
        values_at(start, claim.node(ceiling.classes), [at], budget)
    if not failure(trial.add(start.steps)):
        return None
    draft = with_simple_scores(start, steps, lambda draft: bool(failure(draft)))
    return Finding("refuted", draft, failure(draft))


def refute_far_out(claim: Inequality, base: Draft, budget: Budget) -> Finding | None:
    if not base.problem.is_zero_one:
        return None
    scratch = base.fork()

    def claimed(classes: int, eps: mpq) -> End:
        return values_at(scratch, claim.node(classes), [eps], budget)[0].lo

    for eps, steps in far_candidates(base.problem, claim.lo, claim.hi, claimed, budget):
        with suppress(Rejected, InputError):
            draft = base.fork()
            is_usable = steps and admit(draft, steps[-1]["classes"])
            if is_usable and (found := _refuted_by(claim, draft, steps, eps, budget)):
                return found
    return None


def _refute_at(
    claim: Inequality, problem: Problem, samples: Samples, eps: mpq, budget: Budget
) -> Finding | None:
    base = claim.start(problem)
    if eps not in samples.worst:
        is_admissible = admit(base, problem.classes)
        return (
            _refuted_by(claim, base, samples.proof(eps, budget), eps, budget)
            if is_admissible
            else None
        )
    admit(base, samples.problem.classes)
    worst = samples.worst[eps]
    for near in simpler_distributions(worst, claim.lo):
        at = eps if near.gap == worst.gap else min(near.gap, claim.hi)
        if found := _refuted_by(claim, base, witness(samples.problem, near, budget), at, budget):
            return found
    return None


def refute(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Finding | None:
    """A counterexample at the simplest eps that fails clearly, or else at the worst."""
    rooms = rooms_above(claim, draft, samples, budget)
    noise = ZERO if samples.are_exact else NOISE / 1000
    failing = sorted((eps for eps in rooms if rooms[eps] < -noise), key=rooms.__getitem__)
    clear = [eps for eps in failing if rooms[eps] <= rooms[failing[0]] * mpq(1, 4)]
    for eps in dict.fromkeys([*sorted(clear, key=lambda e: e.denominator)[:1], *failing[:2]]):
        if found := _refute_at(claim, draft.problem, samples, eps, budget):
            return found
    return None


def refute_by_samples(
    claim: Inequality, base: Draft, budget: Budget
) -> tuple[Finding | None, Samples]:
    """A counterexample at some class count, and the samples of the last count that was tried."""
    problem = base.problem
    scan = [share * problem.target.largest_regret for share in _SCAN]
    places = grid(claim.lo, claim.hi, [*scan, middle(claim.lo, claim.hi)])
    tried: list[Classes] = [*SMALL_CLASSES, *[10, 1000] * tree.mentions(claim.bound, "K"), "all"]
    for classes in tried if problem.classes == "all" else (problem.classes,):
        if has_cover(classes):
            admit(base, classes)
        # Without a separable form, a few witnesses far out cost less than samples at a large K.
        is_slow = not has_cover(classes) and classes == problem.classes and base.form is None
        if is_slow and (found := refute_far_out(claim, claim.start(problem), budget)):
            return found, Samples(problem)
        samples = Samples(problem.with_classes(classes))
        samples.take(places, budget)
        if found := refute(claim, base.fork(), samples, budget):
            return found, samples
    return None, samples


def refute_bound(problem: Problem, claim: Inequality, budget: Budget) -> Finding | None:
    """A counterexample, with no attempt at a proof."""
    admit(base := claim.start(problem), problem.classes)
    found = refute_by_samples(claim, base, budget)[0]
    return found or refute_far_out(claim, claim.start(problem), budget)
