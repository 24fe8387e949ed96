"""Decides a claim for every value: cuts the ranges into parts, and tries single values."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

from ..._trusted.checker.checker import Checker, compact
from ..._trusted.errors import InputError, Rejected
from ..._trusted.families.parts import Part, fill, overlap, volume
from ..._trusted.families.ranges import Ranges, in_words, is_inside, narrowed
from ..._trusted.families.statements.family import require_on_part
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.counterexamples import refute_bound
from ..claims.finding import Finding
from ..draft import Draft
from ..guard import shortfall_of
from ..journal import ignore
from ..pointwise.admissible import admit
from ..spelling.plain import plainly
from .boxes import Claim, claim_on, corners, halves, joined, simplest, to_json, values_of
from .parts import on_range
from .rescaling import decide, steps_of

_MOST_CUTS = 7  # of each parameter
_CUTS_AFTER_FAILURE = 5  # in all, for the part on which a refuted claim holds
_SECONDS_AFTER_FAILURE = 8
_MOST_VALUES = 12  # that are tried, for each parameter
_PATIENCE = 20  # parts in a row that may fail
_SAMPLED_DEPTH = 3  # to which the corners of each open part are tried


def with_part(checker: Checker, ranges: Ranges, steps: list[Json]) -> Checker:
    return checker.after(compact({"rule": "part", "parameters": to_json(ranges), "steps": steps}))


def blank(problem: Problem) -> Draft:
    """No proof is empty, so one that shows nothing has a part with no steps."""
    return Draft(with_part(Checker(problem), corners(problem.parameters)[0], []))


def at_values(point: Ranges, error: InputError) -> InputError:
    return InputError(f"With {in_words(point)}: {error}")


@dataclass
class Family:
    """All that is checked so far. It is held by the caller, since a search may be cut off."""

    problem: Problem
    claim: Claim
    checker: Checker
    proved: list[Ranges] = field(default_factory=list)
    tried: set[Ranges] = field(default_factory=set)
    failure: tuple[Ranges, Finding] | None = None  # the values, and the refutation of that loss
    reason: str | None = None
    changed: Callable[["Family"], object] = ignore

    def resume(self, checker: Checker) -> None:
        """Take over the parts of an earlier proof, if they are all for this claim."""
        claim = (self.claim.bound, self.claim.lo, self.claim.hi) if self.claim else None
        parts = [x for x in checker.facts.every(Part) if volume(x.ranges)]
        with suppress(Rejected):
            for part in parts:
                require_on_part(claim, part, self.problem)
            if parts and not any(overlap(a.ranges, b.ranges) for a, b in combinations(parts, 2)):
                self.checker = checker
                self.proved = [x.ranges for x in parts]

    def is_proved_on(self, part: Ranges) -> bool:
        return fill([x for x in self.proved if is_inside(x, part)], part)

    @property
    def is_proved(self) -> bool:
        return fill(self.proved, self.problem.parameters)

    @property
    def details(self) -> dict[str, Json]:
        """The keys that the verdict adds to the statement."""
        if self.is_proved:
            return {"verdict": "proved"}
        holds = {"holds_on": list(map(to_json, joined(self.proved)))} if self.proved else {}
        if self.failure is None:
            return {"verdict": "undecided"} | holds
        point, found = self.failure
        failure = {"values": values_of(point)} | (found.failure or {})
        return {"verdict": "refuted", "failure": failure} | holds

    @property
    def draft(self) -> Draft | None:
        return Draft(self.checker) if self.checker.steps else None

    def proves(self, part: Ranges, budget: Budget) -> bool:
        if any(overlap(part, x) for x in self.proved):  # an earlier run has been here
            return self.is_proved_on(part) or any(is_inside(part, x) for x in self.proved)
        claim = claim_on(self.claim, self.problem, part)
        found = on_range(narrowed(self.problem, part), claim, budget)
        if found.draft is None:
            if not budget.spent:
                self.reason = f"for {in_words(part)}, {found.reason}"
            return False
        with budget.excused():
            self.checker = with_part(self.checker, part, steps_of(found.draft))
            self.proved.append(part)
        self.changed(self)
        return True

    def _refutation(self, point: Ranges, budget: Budget) -> Finding | None:
        member = narrowed(self.problem, point)
        claim = claim_on(self.claim, self.problem, point)
        try:
            if claim is None:
                return decide(member, None, budget)
            return refute_bound(plainly(member), claim, budget)
        except InputError as error:
            raise at_values(point, error) from None

    def try_values(self, points: Iterable[Ranges], budget: Budget) -> None:
        for point in points:
            is_known = point in self.tried or any(is_inside(point, x) for x in self.proved)
            if self.failure or is_known or budget.spent:
                continue
            self.tried.add(point)
            with suppress(Rejected):  # such as for an exponent with long terms
                found = self._refutation(point, budget.at_most(budget.remaining / 2))
                if found and found.draft and found.verdict == "refuted":
                    with budget.excused():
                        self.checker = with_part(self.checker, point, steps_of(found.draft))
                        self.failure = point, found
                    self.changed(self)


def _by_parts(family: Family, budget: Budget) -> None:
    """The widest parts first, until too many in a row have failed."""
    whole = family.problem.parameters
    pending = deque((half, 1) for half in halves(whole, 0))
    misses = 0
    is_consoling = False
    while pending and misses < _PATIENCE * len(whole):
        if family.failure and not is_consoling:
            is_consoling = True
            budget = budget.at_most(min(_SECONDS_AFTER_FAILURE, budget.remaining / 2))
        part, depth = pending.popleft()
        deepest = _CUTS_AFTER_FAILURE if is_consoling else _MOST_CUTS * len(whole)
        if budget.spent or depth > deepest:
            return
        is_false = family.failure is not None and is_inside(family.failure[0], part)
        if not is_false and family.proves(part, budget):
            misses = 0
            continue
        misses += 1
        is_new = not any(overlap(part, x) for x in family.proved)
        if is_new and len(family.tried) < _MOST_VALUES * len(whole):
            family.try_values(corners(part) if depth < _SAMPLED_DEPTH else [simplest(part)], budget)
        pending += [(half, depth + 1) for half in halves(part, depth)]


def _require_meaning(problem: Problem) -> None:
    """A loss that is undefined or unbounded at an end of the range is bad input, as if typed."""
    classes = problem.classes
    few = 2 if classes == "all" else 3
    for point in (*corners(problem.parameters), simplest(problem.parameters)):
        try:
            with suppress(Rejected):
                draft = Draft.of(plainly(narrowed(problem, point)))
                if not admit(draft, classes):
                    admit(draft, few)
        except InputError as error:
            raise at_values(point, error) from None


def _search(family: Family, budget: Budget) -> None:
    whole = family.problem.parameters
    if not family.proves(whole, budget.at_most(budget.remaining / 2)):
        _require_meaning(family.problem)
        family.try_values(corners(whole), budget)
        _by_parts(family, budget)


def decide_family(
    problem: Problem,
    claim: Claim,
    budget: Budget,
    changed: Callable[[Family], object] = ignore,
) -> Family:
    """It goes on from the parts of a resumed file, and tells of each new one."""
    family = Family(problem, claim, Checker(problem), changed=changed)
    if earlier := budget.journal.earlier:
        family.resume(earlier.checker)
    cut = shortfall_of(lambda: _search(family, budget.unrecorded), budget)
    family.reason = family.reason or cut
    return family
