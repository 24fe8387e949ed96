"""A proof under construction. The exact rules are quick, so the search simply tries them."""

from collections.abc import Iterable
from contextlib import suppress

from ..._trusted import limits
from ..._trusted.checker.knowledge import Knowledge
from ..._trusted.checker.proof import extend
from ..._trusted.checker.separable.form import Separable
from ..._trusted.checker.separable.terms import recognised
from ..._trusted.errors import InputError, Rejected
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..admissible import admissible_step
from ..budget import Budget
from ..large import admissible_separable


class Draft:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.known = Knowledge(problem)
        self.steps: list[Json] = []
        self.obstacle = "no exact rule applies to this loss"  # why the last step was refused

    def accepts(self, step: Json) -> bool:
        try:
            extend(self.known, [step])
        except Rejected as reason:
            self.obstacle = str(reason)
            return False
        self.steps.append(step)
        return True

    def first(self, candidates: Iterable[Json]) -> Json | None:
        """The first step that passes. The algebra may also give up while one is being made."""
        try:
            for step in candidates:
                if self.budget.spent:
                    self.obstacle = "time ran out"
                    break
                if self.accepts(step):
                    return step
        except Rejected as reason:
            self.obstacle = str(reason)
        return None

    @property
    def form(self) -> Separable | None:
        try:
            return recognised(self.known, self.problem.classes).form
        except Rejected:
            return None

    def admits(self, classes: Classes) -> bool:
        """Show that the loss is defined and bounded below with these classes."""
        if self.known.admissible & {"all", classes} or self.accepts({"rule": "termwise"}):
            return True
        problem = self.problem.with_classes(classes)
        if (steps := admissible_separable(problem)) and all(map(self.accepts, steps)):
            return True
        self.obstacle = "the loss was not shown to be defined and bounded below"
        if classes != "all" and classes <= limits.COVER_CLASSES:
            with suppress(InputError):
                return self.accepts(admissible_step(problem))
        return False
