"""`prove` for every value of a parameter."""

from dataclasses import replace
from fractions import Fraction

from .._language import Posed
from .._search.budget import Budget
from .._search.families.boxes import Claim
from .._search.families.family import decide_family
from .._trusted.errors import InputError
from .._trusted.families.statements.family import claim_in_words
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .certificate import certify
from .verdict import Counterexample, Verdict


def require_used(posed: Posed, bound: Formula | None) -> None:
    """A range that nothing uses is most likely a slip in a name."""
    problem = posed.problem
    parts = [x for formula in (problem.loss, bound or "eps") for x in tree.subformulas(formula)]
    for name, leaf in problem.leaves.items():
        if leaf not in parts:
            raise InputError(f"{name} has a range, but neither the loss nor the bound uses it")


def prove_for_family(
    problem: Problem, claim: Claim, subject: dict[str, Json], budget: Budget
) -> Verdict:
    family = decide_family(problem, claim, budget)
    certificate = certify(subject | family.details, family.draft) if family.draft else None
    counterexample = None
    if family.failure:
        point, found = family.failure
        if found.failure and found.draft:
            values = {name: Fraction(str(x)) for name, x, _ in point}
            counterexample = replace(Counterexample.of(found.failure, found.draft), values=values)
    reason = None
    if not (family.is_proved or family.failure):
        causes = dict.fromkeys([family.reason, budget.cause if budget.spent else None])
        reason = "; ".join(filter(None, causes)) or budget.cause
    words = claim_in_words((claim.bound, claim.lo, claim.hi) if claim else None, problem)
    return Verdict(words, certificate, counterexample, reason, problem)
