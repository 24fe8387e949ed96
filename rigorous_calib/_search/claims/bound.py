"""Proves or refutes delta_max >= bound on a range of eps."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import INF, ZERO, End, finite, is_finite
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..cover.goal import Fixed, Goal
from ..draft import Draft, has_cover
from ..fractions import rounded, simplest_between
from ..methods import first_verdict, serving, why_none, with_facts
from ..pointwise.admissible import NO_RULE, admit
from ..theorems.constants import weaker_bound
from .belief import belief
from .binary import values_at
from .extremes import far_candidates
from .inequality import Inequality
from .pieces import grid, middle
from .refutation import Finding, simpler_distributions, with_simple_scores
from .samples import Samples, witness
from .unfinished import is_blank, offer, read_work, take_up

SMALL_CLASSES = (2, 3, 4)  # where a claim for every K is tried first
_SCAN = [mpq(1, 1000), mpq(1, 100), mpq(1, 20), mpq(19, 20), mpq(99, 100), mpq(1, 3), mpq(2, 3)]
_SCAN += [mpq(n, 10) for n in range(1, 10)] + [mpq(1, 4), mpq(3, 4)]
_NOISE = mpq(1, 10**9)  # a smaller difference between samples and the bound has no clear sign
_MOST_KNOTS = 2000
_CONSOLATION_SECONDS = 20


def least_eps(problem: Problem) -> mpq:
    """How near 0 a floor is quickly had. A cover's size grows like eps^(2-K)."""
    shares: dict[Classes, mpq] = {2: mpq(1, 1000), 3: mpq(1, 100), 4: mpq(1, 10)}
    return shares.get(problem.classes, mpq(1, 4)) * problem.target.largest_regret


def _rooms(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> dict[mpq, End]:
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


def _refute_far_out(claim: Inequality, base: Draft, budget: Budget) -> Finding | None:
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


def _refute(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Finding | None:
    """A counterexample at the simplest eps that fails clearly, or else at the worst."""
    rooms = _rooms(claim, draft, samples, budget)
    noise = ZERO if samples.are_exact else _NOISE / 1000
    failing = sorted((eps for eps in rooms if rooms[eps] < -noise), key=rooms.__getitem__)
    clear = [eps for eps in failing if rooms[eps] <= rooms[failing[0]] * mpq(1, 4)]
    for eps in dict.fromkeys([*sorted(clear, key=lambda e: e.denominator)[:1], *failing[:2]]):
        if found := _refute_at(claim, draft.problem, samples, eps, budget):
            return found
    return None


def _outline(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Knots | None:
    """A function just above the bound: it takes at most a quarter of the room under the samples.

    Wherever the bound seems to pass the samples, a new sample is taken.
    """
    node, exact = claim.node(samples.problem.classes), samples.are_exact
    if claim.lo == claim.hi:
        top = values_at(draft, node, [claim.lo], budget)[0].hi
        return ((claim.lo, rounded(top, True, 14)),) if is_finite(top) else None
    spare = _rooms(claim, draft, samples, budget)
    rooms = sorted(
        (eps, mpq(10**30) if x is INF else finite(max(x, ZERO))) for eps, x in spare.items()
    )
    pending = list(pairwise(grid(claim.lo, claim.hi, [eps for eps, _ in rooms])))
    tops: dict[mpq, End] = {}
    least: dict[mpq, End] = {}
    while pending and len(tops) + len(pending) < _MOST_KNOTS and not budget.spent:
        ends = sorted({end for piece in pending for end in piece if end})
        least |= {e: x.lo for e, x in zip(ends, values_at(draft, node, ends, budget), strict=True)}
        binary, knots, finer = Binary(draft.known), samples.knots, []
        if suspects := [e for e in ends if least[e] > interpolate(knots, e) + _NOISE * (not exact)]:
            eps = max(suspects, key=lambda e: least[e] - interpolate(knots, e))
            if eps not in samples.values:
                samples.take([eps], budget)
                if samples.values.get(eps, INF) < least[eps]:
                    return None
        for a, b in pending:
            left, right, whole = Bands(binary, a, b)[node]
            line = (ZERO, ZERO) if whole.hi <= 0 else (left.hi, right.hi)
            room = min(interpolate(tuple(rooms), a), interpolate(tuple(rooms), b))
            width = max(left.hi - left.lo, right.hi - right.lo)
            under = all(y <= interpolate(knots, e) for e, y in zip((a, b), line, strict=True))
            close = whole.hi <= 0 or width <= room / 4 or (exact and under and line[0] <= line[1])
            if close or (b - a < mpq(1, 2**120) and is_finite(line[0] + line[1])):
                for eps, y in zip((a, b), line, strict=True):
                    tops[eps] = max(tops.get(eps, y), y)
            else:
                finer += [(a, middle(a, b)), (middle(a, b), b)]
        pending = finer
    if pending:
        return None
    places = sorted(tops)
    heights = accumulate((rounded(finite(tops[eps]), True, 14) for eps in places), max)
    return tuple(zip(places, heights, strict=True))


def _positive_part(outline: Knots) -> Knots:
    """Nothing needs proof before the outline rises above 0."""
    return outline[max(sum(y <= 0 for _, y in outline) - 1, 0) :]


def reach(claim: Inequality, draft: Draft, goal: Goal, budget: Budget, hints: Knots) -> Finding:
    """The claim, by the first method whose floor gives it. One that meets an obstacle ends this."""
    reason = why_none(draft, "floor")
    for method in serving(draft, "floor"):
        trial = budget.journal.continued(draft)
        shortfall = method.floor and method.floor(trial, goal, budget)
        if goal.obstacles:
            break
        if claim.follows(trial, hints):
            return Finding("proved", trial)
        reason = shortfall or "the floor fell short of the bound"
    return Finding("undecided", reason=reason)


def _floor(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Finding:
    """Put a floor just above the bound, or meet a counterexample on the way."""
    reason = "the bound could not be enclosed closely enough"
    for _ in range(12):
        trial = draft.fork()
        outline = _outline(claim, trial, samples, budget)
        if found := _refute(claim, trial.fork(), samples, budget):
            return found
        if outline is None:
            rooms = _rooms(claim, trial, samples, budget)
            if meetings := [eps for eps, room in rooms.items() if room < _NOISE]:
                reason = f"the two sides meet at eps = {max(meetings)}, or very nearly"
            elif claim.lo == 0:
                reason = "no rule reaches eps -> 0, or the bound cannot be enclosed closely enough"
            break
        floor = _positive_part(outline)
        rooms = {e: y - interpolate(floor, e) for e, y in samples.knots if e >= floor[0][0]}
        rooms[floor[0][0]] = interpolate(samples.knots, floor[0][0]) - floor[0][1]
        tightest = min(rooms, key=rooms.__getitem__)
        if claim.follows(trial, outline):
            return Finding("proved", trial)
        if rooms[tightest] < _NOISE / 10 and not samples.are_exact:
            place = f"at eps = {tightest}" if tightest else "as eps -> 0"
            return Finding("undecided", reason=f"the two sides meet {place}, or very nearly")
        goal = Fixed(floor, float(rooms[tightest]) / 20)
        found = reach(claim, trial, goal, budget, outline)
        if not goal.obstacles:
            return found
        eps = min(goal.obstacles[0].gap, claim.hi)
        samples.note(eps, goal.obstacles[0])
        samples.take([eps, simplest_between(max(claim.lo, eps * mpq(49, 50)), eps)], budget)
        reason = "the cover kept meeting distributions very near the bound"
    return Finding("undecided", reason=reason)


def _consolation(
    claim: Inequality, draft: Draft, samples: Samples, budget: Budget
) -> Finding | None:
    """The claim away from 0 if it has room there, or else the claim less a slack."""
    start = max(claim.lo, min(least_eps(draft.problem), claim.hi / 2))
    weaker = [replace(claim, lo=start)] * (start > claim.lo)
    for places in (4, 2, 1) if draft.problem.classes in (2, 3) else (2, 1):
        weaker.append(replace(claim, bound=("+", claim.bound, -mpq(1, 10**places))))
    overall = budget.at_most(2 * _CONSOLATION_SECONDS)
    for other in weaker:
        samples.take([other.lo], overall)
        share = overall.at_most(_CONSOLATION_SECONDS)
        found = take_up(other, draft, share) or _floor(other, draft, samples, share)
        if found.verdict != "undecided":
            # Whatever refutes the weaker claim refutes this one, but was checked for the other.
            return (
                Finding("undecided", found.draft, instead=other.to_json())
                if found.verdict == "proved"
                else _refute(claim, draft.fork(), samples, budget)
            )
    return None


def _refute_by_samples(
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
        if is_slow and (found := _refute_far_out(claim, claim.start(problem), budget)):
            return found, Samples(problem)
        samples = Samples(problem.with_classes(classes))
        samples.take(places, budget)
        if found := _refute(claim, base.fork(), samples, budget):
            return found, samples
    return None, samples


def _by_floors(
    claim: Inequality, base: Draft, direct: Finding, samples: Samples, budget: Budget
) -> Finding:
    """What is left of the claim, once a direct method has proved its beginning or nothing."""
    rest = claim
    if direct.draft and direct.instead:
        base, rest = direct.draft, replace(claim, lo=mpq(direct.instead["eps"][1]))
        samples.take([rest.lo], budget)
    if reason := why_none(base, "floor"):
        return Finding("undecided", reason=None if direct.reason else reason)
    # A share of the time is kept for a weaker statement. A long cover pauses for one instead.
    share = budget if has_cover(base.problem.classes) else budget.at_most(budget.remaining * 0.75)
    found = _floor(rest, base, samples, share)
    if found.verdict == "proved" and not (found.draft and claim.follows(found.draft)):
        return Finding("undecided", reason="the two parts of the range could not be joined")
    return found


def _weaker(
    claim: Inequality, base: Draft, draft: Draft, samples: Samples, budget: Budget
) -> Finding:
    """A parabola in place of the bound, or the bound with a slack. The quicker comes first."""

    def by_parabola() -> Finding | None:
        found = weaker_bound(draft, claim.hi, budget)
        return found and Finding("undecided", found[0], instead=found[1].to_json())

    def by_floor() -> Finding | None:
        return None if why_none(base, "floor") else _consolation(claim, base, samples, budget)

    is_few = has_cover(base.problem.classes)
    ways = (by_floor, by_parabola) if is_few else (by_parabola, by_floor)
    return next(filter(None, (way() for way in ways)), Finding("undecided"))


def _secure_weaker(claim: Inequality, base: Draft, samples: Samples, budget: Budget) -> None:
    """In the pause of a cover, unless that already gives the claim less a slack."""
    journal = budget.journal
    read_work(journal, claim, journal.work and journal.work.fork())
    found = _consolation(claim, base, samples, budget) if is_blank(journal.details) else None
    if found and found.draft and found.instead:
        offer(journal, claim, found.instead, found.draft)


def refute_bound(problem: Problem, claim: Inequality, budget: Budget) -> Finding | None:
    """A counterexample, with no attempt at a proof."""
    admit(base := claim.start(problem), problem.classes)
    found = _refute_by_samples(claim, base, budget)[0]
    return found or _refute_far_out(claim, claim.start(problem), budget)


def decide_bound(
    problem: Problem, claim: Inequality, budget: Budget, consoles: bool = True
) -> Finding:
    """With `consoles`, an undecided claim gets a weaker one where that can be proved."""
    base = claim.start(problem)
    if admit(base, problem.classes):
        budget.journal.begin(base)
        if resumed := take_up(claim, base, budget):
            return resumed
    draft = with_facts(base, budget)
    admissible = draft.is_admissible(problem.classes)
    if admissible and claim.follows(trial := draft.fork()):
        return Finding("proved", trial)

    def directly() -> Finding:
        return first_verdict(draft, "bound", lambda x: x.bound and x.bound(draft, claim, budget))

    # Samples are quick where a cover is possible, and slow elsewhere.
    direct = None if has_cover(problem.classes) or not admissible else directly()
    if direct and direct.verdict != "undecided":
        return direct
    refuted, samples = _refute_by_samples(claim, base, budget.at_most(budget.remaining * 0.6))
    if refuted:
        return refuted
    if not admissible:
        return Finding("undecided", reason=NO_RULE)
    direct = direct or directly()
    if direct.verdict != "undecided":
        return direct
    if not samples.values:
        return replace(direct, reason=direct.reason or "no sample of delta_max was found")
    was_tried = base.form is None and not has_cover(problem.classes)
    if not was_tried and (refuted := _refute_far_out(claim, claim.start(problem), budget)):
        return refuted
    if consoles and direct.draft and direct.instead:
        offer(budget.journal, claim, direct.instead, direct.draft)
    elif consoles:
        budget.journal.fallback = partial(_secure_weaker, claim, base, samples)
    found = _by_floors(claim, base, direct, samples, budget)
    if consoles:
        budget.journal.fallback = None
    if found.verdict != "undecided":
        return found
    rooms = _rooms(claim, base.fork(), samples, budget)
    reasons = direct.reason, found.reason, belief(rooms, samples.knots)
    weaker = direct
    if consoles and not (direct.instead or budget.spent):
        weaker = _weaker(claim, base, draft, samples, budget)
    if weaker.verdict != "undecided":
        return weaker
    return replace(weaker, reason="; ".join(dict.fromkeys(filter(None, reasons))))
