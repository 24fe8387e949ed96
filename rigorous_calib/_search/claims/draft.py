"""A proof under construction. Each step is checked as it is added, so the facts guide the search."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, fields, replace

from gmpy2 import mpq

from ..._trusted import limits
from ..._trusted.checker.claims.bands import Bands, Binary
from ..._trusted.checker.knowledge import Knowledge
from ..._trusted.checker.proof import extend
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.intervals.ends import ONE, bits
from ..._trusted.intervals.interval import Interval
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..admissible import admissible_step
from ..binary import binary_steps
from ..budget import Attempt, Budget
from ..large import admissible_separable

BINARY_TOL = mpq(1, 10**10)
_GRAIN = 2**40


def has_cover(classes: Classes) -> bool:
    return classes != "all" and classes <= limits.COVER_CLASSES


def explained(shortfall: str | None, budget: Budget) -> str | None:
    """Why a search fell short, if it did. A spent budget outranks the search's own account."""
    if shortfall and budget.spent:
        return "interrupted" if budget.interrupted.is_set() else "time ran out"
    return shortfall


@dataclass
class Draft:
    known: Knowledge
    steps: list[Json] = field(default_factory=list)

    @property
    def problem(self) -> Problem:
        return self.known.problem

    def fork(self) -> "Draft":
        """A copy for an attempt that may be thrown away."""
        facts = {f.name: copy(getattr(self.known, f.name)) for f in fields(self.known)}
        return Draft(replace(self.known, **facts | {"cache": self.known.cache}), self.steps[:])

    def add(self, proposal: Attempt | list[Json] | None) -> "Draft":
        for step in proposal.steps if isinstance(proposal, Attempt) else proposal or ():
            if step not in self.steps:
                extend(self.known, [step])
                self.steps.append(step)
        return self

    def is_admissible(self, classes: Classes) -> bool:
        return bool({classes, "all"} & self.known.admissible)

    def admit(self, classes: Classes) -> bool:
        """Show that the loss is defined and bounded below, if a rule reaches that class count."""
        if not self.is_admissible(classes):
            if has_cover(classes):
                self.add([admissible_step(self.problem.with_classes(classes))])
            else:
                self.add(admissible_separable(self.problem))
        return self.is_admissible(classes)

    def learn_binary(self, places: Iterable[mpq], budget: Budget) -> None:
        have = {eps for eps, _ in self.known.binary_points}
        if new := sorted(set(places) - have):
            self.add(binary_steps(self.problem, new, BINARY_TOL, budget))

    def values(self, node: Node, places: list[mpq], budget: Budget) -> list[Interval]:
        """The node at each place, after enclosing delta_binary wherever that calls for it."""
        for call in (x for x in walk([node]) if x.op == "delta_binary"):
            binary = Binary(self.known)
            tops = [min(Bands(binary, e, e)[call.args[0]].whole.hi, ONE) for e in places]
            short = [x if bits(x) < 100 else mpq(-(-x * _GRAIN // 1), _GRAIN) for x in tops]
            self.learn_binary([x for x in short if x > 0], budget)
        binary = Binary(self.known)
        return [Bands(binary, eps, eps)[node].whole for eps in places]
