"""A cover under a floor, which the journal follows as it grows, and which a later run finishes."""

import json
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, clearances
from ..budget import Budget
from ..draft import Draft
from ..fractions import texts
from ..journal import Journal, ignore, merged
from .goal import Goal
from .refinement import cover

_PATIENCE_SECONDS = 60  # before a weaker statement is secured
_FALLBACK_SECONDS = 20


def deficit(draft: Draft) -> mpq:
    """How far the last cover falls short of the floor that it aims at."""
    last = draft.cover
    return last.floor[0][1] - last.proved().knots[0][1] if last else mpq(0)


def unfinished_floor(journal: Journal) -> Knots:
    """What the cover of a resumed file aims at, if it has not got there and is still the last."""
    base, earlier = journal.base, journal.earlier
    if base and base.cover and earlier and earlier.cover is base.cover and deficit(base) > 0:
        return base.cover.floor
    return ()


def _is_met(draft: Draft, floor: Knots) -> bool:
    return any(
        k[0][0] <= floor[0][0] and min(clearances(k, floor)) >= 0 for k in draft.known.floors
    )


def _grow(draft: Draft, goal: Goal, budget: Budget) -> str | None:
    def checkpoint() -> None:
        budget.journal.advance(draft)

    shortfall = cover(draft, goal, budget, checkpoint)
    checkpoint()
    return shortfall


def _pause(draft: Draft, budget: Budget) -> None:
    """Secure a weaker statement, and put the cover back on top. Meanwhile nothing is saved."""
    journal = budget.journal
    fallback, journal.fallback = journal.fallback, None
    aside = replace(journal, changed=ignore)
    if fallback:
        seconds = min(budget.remaining / 3, _FALLBACK_SECONDS)
        fallback(replace(budget.at_most(seconds), journal=aside))
    if aside.details and aside.proof and aside.details is not journal.details:
        with budget.excused():
            draft.checker = merged(aside.proof, draft).checker
        journal.work = draft.fork()
        journal.keep(aside.details, draft)


def _reshape(draft: Draft, start: Draft, goal: Goal, budget: Budget) -> None:
    """A cover sinks as a whole. If the goal sank only in places, its cells are checked anew."""
    if goal.keeps_shape or budget.spent or not (draft.cover and deficit(draft) > goal.slack):
        return
    if len({y - z for (_, y), (_, z) in zip(draft.cover.floor, goal.floor, strict=True)}) == 1:
        return
    steps = [x for x in map(json.loads, draft.checker.steps) if x["rule"] in ("cover", "refine")]
    first = max(n for n, step in enumerate(steps) if step["rule"] == "cover")
    steps[first]["floor"] = list(map(texts, goal.floor))
    with budget.excused():
        draft.checker = start.add(steps[first:]).checker
    budget.journal.advance(draft)


def put_floor(draft: Draft, goal: Goal, budget: Budget) -> str | None:
    """Returns why the floor was not reached."""
    if _is_met(draft, goal.floor):
        return None
    start = draft.fork()
    if budget.journal.fallback and draft.problem == budget.journal.problem:
        share = budget.at_most(min(budget.remaining / 3, _PATIENCE_SECONDS))
        shortfall = _grow(draft, goal, share)
        if goal.done or budget.spent or not share.spent or deficit(draft) <= 0:
            return shortfall
        _pause(draft, budget)
    shortfall = _grow(draft, goal, budget)
    _reshape(draft, start, goal, budget)
    return shortfall


def finish_floor(draft: Draft, goal: Goal, budget: Budget) -> str | None:
    """Go on with the unfinished floor. Whatever comes later is built on it."""
    journal = budget.journal
    fallback, journal.fallback = journal.fallback, None
    shortfall = put_floor(draft, goal, budget)
    journal.base, journal.fallback = draft.fork(), fallback
    return shortfall
