"""A claim that is still undecided: what can be said meanwhile, and how its cover is taken up."""

from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.checker.facts import Floor
from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.claims.bound import read_bound, read_range
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..cover.floors import deficit, finish_floor, unfinished_floor
from ..cover.goal import Fixed
from ..draft import Draft
from ..fractions import rounded
from ..journal import Details, Journal
from ..pointwise.oracles import oracle_for
from .finding import Finding
from .inequality import Inequality
from .pieces import cuts_for
from .samples import Samples

_SAMPLED_KNOTS = 12


def _read(instead: Json) -> Inequality:
    return Inequality(read_bound(instead["bound"]), *read_range(instead["eps"], INF))


def _apart(bound: Formula, claim: Inequality) -> tuple[Formula, mpq]:
    """The bound as a formula plus a constant."""
    if type(bound) is mpq:
        return ZERO, bound
    if type(bound) is tuple and bound[:-1] == ("+", claim.bound) and type(bound[-1]) is mpq:
        return _apart(claim.bound, claim)[0], _apart(claim.bound, claim)[1] + bound[-1]
    return bound, ZERO


def is_blank(details: Details | None) -> bool:
    """Whether an undecided claim has nothing in its place but delta_max >= 0."""
    weaker = (details or {}).get("instead")
    return weaker is None or (read_bound(weaker["bound"]) == ZERO and "claim" not in weaker)


def is_no_worse(instead: Json, details: Details | None, claim: Inequality) -> bool:
    """Than what the details state. Of two that cannot be compared, the older one stays."""
    if details is None or is_blank(details):
        return True
    new, old = _read(instead), _read(details["instead"])
    if claim in (new, old):  # one half of an equality
        return old != claim
    (formula, shift), (other, least) = _apart(new.bound, claim), _apart(old.bound, claim)
    if claim.bound == ZERO and new.lo < old.lo:  # calibration is about ever smaller eps
        return True
    return formula == other and shift >= least and new.lo <= old.lo and old.hi <= new.hi


def offer(journal: Journal, claim: Inequality, instead: Json, draft: Draft) -> None:
    if is_no_worse(instead, journal.details, claim):
        journal.keep({"verdict": "undecided", "instead": instead}, draft)


def read_work(journal: Journal, claim: Inequality, work: Draft | None) -> None:
    """An unfinished cover proves the claim less a slack. Without one, delta_max >= 0 stands in."""
    if work and work.cover and claim.bound != ZERO and 0 < deficit(work) < work.cover.floor[-1][1]:
        slack = rounded(deficit(work) * mpq(101, 100), up=True, digits=2)
        weaker = replace(claim, bound=("+", claim.bound, -slack))
        is_new = weaker.to_json() != (journal.details or {}).get("instead")
        is_gain = is_new and is_no_worse(weaker.to_json(), journal.details, claim)
        if is_gain and weaker.follows(work, work.cover.floor):
            offer(journal, claim, weaker.to_json(), work)
    if journal.details is None and work and work.is_admissible(work.problem.classes):
        blank = replace(claim, bound=ZERO)
        if blank.follows(work):
            offer(journal, claim, blank.to_json(), work)


def _slack(problem: Problem, floor: Knots, budget: Budget) -> float:
    """A share of the least room over the floor, as when its cover was begun."""
    if oracle_for(problem).exact:
        return 0.0
    knots = {*floor[:3], *floor[:: len(floor) // _SAMPLED_KNOTS + 1], floor[-1]}
    samples = Samples(problem)
    samples.take([eps for eps, _ in knots], budget.at_most(budget.remaining / 4))
    rooms = (y - interpolate(floor, eps) for eps, y in samples.values.items())
    return max(float(min(rooms, default=ZERO)), 0.0) / 20


def take_up(claim: Inequality, start: Draft, budget: Budget) -> Finding | None:
    """The claim from the floors of a resumed file, once the last is finished if that gives it."""
    journal = budget.journal
    if journal.earlier is None or start.problem != journal.problem:
        return None
    draft, shortfall = journal.continued(start), None
    hints = draft.cover.floor if draft.cover else ()
    if claim.follows(draft, hints):
        return Finding("proved", draft)
    if floor := unfinished_floor(journal):
        hoped = draft.known.adding([Floor(floor)])
        if cuts_for(hoped, claim.bound, claim.lo, claim.hi, [eps for eps, _ in floor]):
            shortfall = finish_floor(
                draft, Fixed(floor, _slack(draft.problem, floor, budget)), budget
            )
            if claim.follows(draft, floor):
                return Finding("proved", draft)
    return Finding("undecided", reason=shortfall or budget.cause) if budget.spent else None
