"""Proves or refutes delta_max >= bound on a range of eps."""

from dataclasses import replace
from functools import partial

from gmpy2 import mpq

from ..._trusted.problem.problem import Classes, Problem
from ..budget import Budget
from ..draft import Draft, has_cover
from ..methods import first_verdict, why_none, with_facts
from ..pointwise.admissible import NO_RULE, admit
from ..theorems.constants import weaker_bound
from .belief import belief
from .counterexamples import refute, refute_by_samples, refute_far_out, rooms_above
from .finding import Finding
from .inequality import Inequality
from .outlines import decide_by_floor
from .samples import Samples
from .unfinished import is_blank, offer, read_work, take_up

_CONSOLATION_SECONDS = 20


def least_eps(problem: Problem) -> mpq:
    """How near 0 a floor is quickly had. A cover's size grows like eps^(2-K)."""
    shares: dict[Classes, mpq] = {2: mpq(1, 1000), 3: mpq(1, 100), 4: mpq(1, 10)}
    return shares.get(problem.classes, mpq(1, 4)) * problem.target.largest_regret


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
        found = take_up(other, draft, share) or decide_by_floor(other, draft, samples, share)
        if found.verdict != "undecided":
            # Whatever refutes the weaker claim refutes this one, but was checked for the other.
            return (
                Finding("undecided", found.draft, instead=other.to_json())
                if found.verdict == "proved"
                else refute(claim, draft.fork(), samples, budget)
            )
    return None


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
    found = decide_by_floor(rest, base, samples, share)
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
    refuted, samples = refute_by_samples(claim, base, budget.at_most(budget.remaining * 0.6))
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
    if not was_tried and (refuted := refute_far_out(claim, claim.start(problem), budget)):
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
    rooms = rooms_above(claim, base.fork(), samples, budget)
    reasons = direct.reason, found.reason, belief(rooms, samples.knots)
    weaker = direct
    if consoles and not (direct.instead or budget.spent):
        weaker = _weaker(claim, base, draft, samples, budget)
    if weaker.verdict != "undecided":
        return weaker
    return replace(weaker, reason="; ".join(dict.fromkeys(filter(None, reasons))))
