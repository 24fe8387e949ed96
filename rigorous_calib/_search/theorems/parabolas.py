"""Proves a claim down to eps = 0 by a parabola c eps^2 between it and delta_max."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ZERO, End, is_finite
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded, simplest_between
from .comparison import lies_under

_ENDS = [mpq(1, 2**n) for n in range(8)]  # of a parabola, as shares of the claim's range
_SHARES = (mpq(19, 20), mpq(3, 4), mpq(1, 4), mpq(1, 50), mpq(1, 5000))  # of an estimate


class FellShort(Exception):
    """The search gave up. Its argument says on what, for the user."""


class Source(Protocol):
    """A rule that gives delta_max >= c eps^2 on (0, end]."""

    def estimate(self, end: mpq) -> float:
        """About the largest c that it could give."""

    def add(self, draft: Draft, constant: mpq, end: mpq, budget: Budget) -> None:
        """Adds a step with that c or more. Raises FellShort if none was found."""

    def limit(self, end: mpq) -> str:
        """For the user: what keeps c down."""


def parabola(constant: mpq) -> Formula:
    return "*", constant, ("^", "eps", mpq(2))


def _ratios(draft: Draft, claim: Inequality, budget: Budget) -> dict[mpq, End]:
    """The bound over eps^2, at some eps."""
    # delta_binary is enclosed to an absolute width, which would swamp its values near 0.
    depths = range(4, 9) if tree.mentions(claim.bound, "delta_binary") else (*range(4, 12), 20, 30)
    shares = {*(mpq(n, 16) for n in range(1, 17)), *(mpq(1, 2**n) for n in depths)}
    places = sorted(claim.hi * share for share in shares)
    values = values_at(draft.fork(), claim.node(draft.problem.classes), places, budget)
    return {eps: value.hi * eps**-2 for eps, value in zip(places, values, strict=True)}


def _choices(ratios: dict[mpq, End], source: Source, hi: mpq) -> Iterator[tuple[mpq, mpq]]:
    """Constants between what the claim needs and what the rule offers, each with its end."""
    for end in (hi * share for share in _ENDS):
        near = {ratio for eps, ratio in ratios.items() if eps <= end}
        if is_finite(need := max(near)) and 0 < need < (offer := mpq(source.estimate(end))):
            spare = min(offer - need, need)
            is_parabola = len(near) == 1
            yield need if is_parabola else simplest_between(need + spare / 8, need + spare / 3), end


def start_of(draft: Draft, claim: Inequality, source: Source, budget: Budget) -> tuple[Draft, mpq]:
    """A fork in which the claim is proved from 0 up to an end, and that end."""
    ratios, reason = _ratios(draft, claim, budget), None
    for (constant, end), _ in zip(_choices(ratios, source, claim.hi), range(3), strict=False):
        trial = draft.fork()
        try:
            source.add(trial, constant, end, budget)
        except FellShort as shortfall:
            reason = str(shortfall)
            continue
        if lies_under(trial, replace(claim, hi=end), budget):
            return trial, end
        reason = f"the bound was not shown to lie under {constant}*eps^2 as eps -> 0"
    raise FellShort(reason or _why_no_choice(ratios, source, claim.hi))


def _why_no_choice(ratios: dict[mpq, End], source: Source, hi: mpq) -> str:
    least, next_least = (ratios[eps] for eps in sorted(ratios)[:2])
    if least <= 0:
        return ""
    if not is_finite(least) or least > next_least * mpq(21, 20):
        return "as eps -> 0 the bound exceeds every c*eps^2, and a move of two scores gives no more"
    limit = source.limit(hi * _ENDS[-1])
    return f"as eps -> 0 the bound is about {float(least):.4g}*eps^2, and {limit}"


def best_parabola(
    draft: Draft, source: Source, end: mpq, budget: Budget
) -> tuple[Draft, Inequality] | None:
    """A fork with nearly the best parabola that the source gives, and that claim."""
    for share in _SHARES:
        constant, trial = rounded(mpq(source.estimate(end)) * share, digits=3), draft.fork()
        with suppress(FellShort, Rejected):
            if constant > 0 and not budget.spent:
                source.add(trial, constant, end, budget)
                if (claim := Inequality(parabola(constant), ZERO, end)).follows(trial):
                    return trial, claim
    return None
