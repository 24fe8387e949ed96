"""`prove` for every value of a parameter."""

from .._language import Posed
from .._search.budget import Budget
from .._search.claims.finding import Finding
from .._search.families.boxes import Claim, point_of
from .._search.families.family import Family, blank, decide_family
from .._trusted.checker.facts import Facts
from .._trusted.errors import InputError
from .._trusted.families.parts import Part
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json


def require_used(posed: Posed, bound: Formula | None) -> None:
    """A range that nothing uses is most likely a slip in a name."""
    problem = posed.problem
    parts = [x for formula in (problem.loss, bound or "eps") for x in tree.subformulas(formula)]
    for name, leaf in problem.leaves.items():
        if leaf not in parts:
            raise InputError(f"{name} has a range, but neither the loss nor the bound uses it")


def facts_at(known: Facts, place: dict[str, Json]) -> Facts:
    """Those about the one loss that a failure or a worst case names."""
    if "values" not in place:
        return known
    return [x.known for x in known.every(Part) if x.ranges == point_of(place["values"])][-1]


def prove_for_family(problem: Problem, claim: Claim, budget: Budget) -> Finding:
    """The verdict goes to the journal. Returns why it is undecided, if it is."""
    journal = budget.journal

    def keep(family: Family) -> None:
        if family.draft:
            journal.keep(family.details, family.draft)

    if journal.details is None:
        journal.keep({"verdict": "undecided"}, blank(problem))
    keep(family := decide_family(problem, claim, budget, keep))
    if family.is_proved or family.failure:
        return Finding(family.details["verdict"])
    causes = dict.fromkeys([family.reason, budget.cause if budget.spent else None])
    return Finding("undecided", reason="; ".join(filter(None, causes)) or budget.cause)
