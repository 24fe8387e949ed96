"""A proof under construction. Each step is checked as it is added, so facts guide the search."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, fields, replace

from .._trusted.checker.facts import Knowledge
from .._trusted.checker.steps import extend
from .._trusted.errors import Rejected
from .._trusted.problem.problem import Classes, Problem
from .._trusted.reading import Json
from .._trusted.separable.form import Separable
from .._trusted.separable.terms import recognised
from .budget import Attempt, Budget

FEW_CLASSES = 8  # with more, the cover of a smooth loss outgrows any memory
NO_FLOOR = (
    f"a cover reaches {FEW_CLASSES} classes, and beyond that a lower bound needs a loss"
    " of the form psi(s_y) + sum_k phi(s_k)"
)


def has_cover(classes: Classes) -> bool:
    return classes != "all" and classes <= FEW_CLASSES


@dataclass
class Draft:
    """`known` is what the checker derives from `steps`, and only `add` changes either."""

    known: Knowledge
    steps: list[Json] = field(default_factory=list)
    obstacle: str = "no exact rule applies to this loss"  # why the last step was refused

    @staticmethod
    def of(problem: Problem) -> "Draft":
        return Draft(Knowledge(problem))

    @property
    def problem(self) -> Problem:
        return self.known.problem

    @property
    def form(self) -> Separable | None:
        try:
            return recognised(self.known, self.problem.classes).form
        except Rejected:
            return None

    def fork(self) -> "Draft":
        """A copy for an attempt that may be thrown away. It cannot refine the original's cover."""
        facts = {f.name: copy(getattr(self.known, f.name)) for f in fields(self.known)}
        facts |= {"cache": self.known.cache, "cover": None}
        return Draft(replace(self.known, **facts), self.steps[:])

    def add(self, proposal: Attempt | list[Json] | None) -> "Draft":
        for step in proposal.steps if isinstance(proposal, Attempt) else proposal or ():
            if step["rule"] in ("cover", "refine") or step not in self.steps:
                extend(self.known, [step])
                self.steps.append(step)
        return self

    def accepts(self, step: Json) -> bool:
        try:
            self.add([step])
        except Rejected as reason:
            self.obstacle = str(reason)
            return False
        return True

    def first(self, candidates: Iterable[Json], budget: Budget) -> Json | None:
        """The first step that passes. The algebra may also give up while one is being made."""
        try:
            for step in candidates:
                if budget.spent:
                    self.obstacle = "time ran out"
                    break
                if self.accepts(step):
                    return step
        except Rejected as reason:
            self.obstacle = str(reason)
        return None

    def is_admissible(self, classes: Classes) -> bool:
        return bool({classes, "all"} & self.known.admissible)


def prefers_cover(draft: Draft) -> bool:
    """Whether a floor over a range of eps is sooner had from a cover than from a separable form."""
    classes, form = draft.problem.classes, draft.form
    few = has_cover(classes) and int(classes) <= (3 if form is None or form.total is None else 4)
    return few or (has_cover(classes) and form is None)
