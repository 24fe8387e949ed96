"""The one list of methods, in the order in which every command tries them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from .budget import Budget
from .claims.finding import Finding
from .cover.method import COVER, LARGER_COVER
from .draft import Draft
from .families.method import SHARE
from .method import Method, Purpose
from .pointwise.method import WITNESSES
from .separable.method import SEPARABLE
from .targets.method import MOVES, OUTRANKED
from .theorems.constants import CONSTANTS, POSITIVE
from .theorems.method import EXACT, LOG_ODDS
from .theorems.move.method import MOVE
from .theorems.zeros import ZEROS

METHODS = (
    LOG_ODDS,
    EXACT,
    MOVE,
    ZEROS,
    MOVES,
    OUTRANKED,
    CONSTANTS,
    SHARE,
    SEPARABLE,
    POSITIVE,
    COVER,
    WITNESSES,
    LARGER_COVER,
)


def _able(draft: Draft, purpose: Purpose) -> list[Method]:
    is_zero_one = draft.problem.is_zero_one
    return [x for x in METHODS if getattr(x, purpose) and (x.any_target or is_zero_one)]


def serving(draft: Draft, purpose: Purpose) -> Iterator[Method]:
    """Each method is asked in its turn, so it sees what the earlier ones added to the draft."""
    for method in _able(draft, purpose):
        if method.objection(draft, purpose) is None:
            yield method


def for_every_eps(draft: Draft, budget: Budget) -> list[Method]:
    """The floors for a curve or a risk bound. A run that came to a cover has tried the others."""
    earlier = budget.journal.earlier
    methods = [x for x in serving(draft, "floor") if not x.is_slow(draft)]
    return [x for x in methods if x is COVER] if earlier and earlier.cover else methods


def why_none(draft: Draft, purpose: Purpose) -> str | None:
    """Why no method serves, or None if one does."""
    reasons = [method.objection(draft, purpose) for method in _able(draft, purpose)]
    return None if None in reasons else "; ".join(dict.fromkeys(filter(None, reasons)))


def with_facts(draft: Draft, budget: Budget) -> Draft:
    """A fork with all that is quickly had for every eps."""
    trial = draft.fork()
    for method in serving(trial, "facts"):
        if method.facts:
            method.facts(trial, budget)
    return trial


def first_verdict(
    draft: Draft, purpose: Purpose, attempt: Callable[[Method], Finding | None]
) -> Finding:
    """The first proof or refutation, or else all the reasons, with the first weaker statement."""
    reasons, weaker = [], Finding("undecided")
    for method in serving(draft, purpose):
        if (found := attempt(method)) and found.verdict != "undecided":
            return found
        reasons.append(found.reason if found else None)
        weaker = found if found and found.instead and not weaker.instead else weaker
    return replace(weaker, reason="; ".join(filter(None, reasons)) or None)
