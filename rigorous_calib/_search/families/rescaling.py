"""Proposes `rescaled`: a margin, a temperature or a weight changes delta_max only by a factor."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..._trusted.errors import Rejected
from ..._trusted.families.rules.rescaled import without_parameters
from ..._trusted.families.scaling import is_in_parameters, quotient, scaled, sign_of
from ..._trusted.formulas import tree
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, finite
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.bound import decide_bound
from ..claims.calibration import decide_calibration
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded
from ..spelling.plain import plainly
from .boxes import Claim


def steps_of(draft: Draft) -> list[Json]:
    """All of them, from the loss as it was stated."""
    return list(map(json.loads, draft.checker.steps))


def decide(problem: Problem, claim: Claim, budget: Budget) -> Finding:
    """For a loss with no parameter."""
    if claim is None:
        return decide_calibration(plainly(problem), budget, consoles=False)
    return decide_bound(plainly(problem), claim, budget, consoles=False)


def _stretches(loss: Formula) -> Iterator[Formula]:
    yield ONE
    for part in dict.fromkeys(filter(is_in_parameters, tree.subformulas(loss))):
        with suppress(Rejected):
            size = part if sign_of(part) > 0 else ("*", -ONE, part)
            yield from (size, ("^", size, -ONE))


def _plain_claim(claim: Inequality, weight: Formula) -> Inequality:
    """What the plain loss must meet for the worst value of the parameters."""
    if claim.bound == ("delta_binary", "eps"):
        return claim
    factor, plain = scaled(claim.bound, ONE)
    most = finite(Ranges(())[quotient(factor, weight)].hi)
    most = most if most.denominator < 10**6 else rounded(most, up=True)
    return replace(claim, bound=plain if most == 1 else ("*", most, plain))


def rescaled_step(problem: Problem, claim: Claim, budget: Budget) -> Json | Finding | None:
    """The step, or what was found for the plain loss instead. None if the loss has no such form."""
    for stretch in _stretches(problem.loss):
        try:
            weight, plain = without_parameters(problem, stretch)
            needed = claim and _plain_claim(claim, weight)
        except Rejected:
            continue
        found = decide(plain, needed, budget)
        if found.verdict != "proved" or found.draft is None:
            return found
        return {
            "rule": "rescaled",
            "stretch": tree.to_json(stretch),
            "steps": steps_of(found.draft),
        }
    return None
