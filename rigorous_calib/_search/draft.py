"""A proof under construction. Each step is checked as it is added, so facts guide the search."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .._format.allowance import is_out_of_work
from .._format.graphs import counts_in, views_in
from .._trusted.checker.checker import Checker, compact
from .._trusted.checker.facts import Facts, Poolable, Respelled
from .._trusted.cover.cells import Cover
from .._trusted.errors import Rejected
from .._trusted.pointwise.graphs import Graph
from .._trusted.problem.problem import Classes, Problem
from .._trusted.reading import Json
from .._trusted.separable.form import Separable
from .._trusted.separable.terms import recognised
from .budget import Attempt, Budget
from .pointwise.models import graph_of
from .spelling.plain import blank, plainly, respelled

FEW_CLASSES = 8  # with more, the cover of a smooth loss outgrows any memory


def has_cover(classes: Classes) -> bool:
    return classes != "all" and classes <= FEW_CLASSES


def _with_graphs(checker: Checker, step: Json) -> Checker:
    """The checker with all that a step needs to name the nodes of the search's graphs."""
    problem = checker.facts.problem
    for view in views_in(step):
        counts = counts_in(step, problem)
        if max(counts) > 1 and Poolable(sum(counts)) not in checker.facts.every(Poolable):
            checker = checker.after(compact({"rule": "convex", "classes": sum(counts)}))
        graph, graph_step = graph_of(problem, counts, view)
        given = [x for x in checker.facts.every(Graph) if (x.counts, x.view) == (counts, view)]
        if given[-1:] != [graph]:
            checker = checker.after(compact(graph_step))
    return checker


@dataclass
class Draft:
    """A checker that moves on as steps pass. The search reads its facts, and cannot change them."""

    checker: Checker
    obstacle: str = "no exact rule applies to this loss"  # why the last step was refused
    overrun: Rejected | None = None  # the last refusal for want of work, which is no fault

    @staticmethod
    def of(problem: Problem) -> "Draft":
        if problem.stated is not None and plainly(problem.as_stated) == problem:
            return Draft(respelled(problem.as_stated))
        return Draft(blank(replace(problem, stated=None)))

    @property
    def known(self) -> Facts:
        return self.checker.facts

    @property
    def problem(self) -> Problem:
        return self.known.problem

    @property
    def steps(self) -> list[Json]:
        """Copies of the steps so far, after those that respell the loss."""
        return list(map(json.loads, self.checker.steps[len(self.known.every(Respelled)) :]))

    @property
    def is_empty(self) -> bool:
        return all(isinstance(fact, Respelled) for fact in self.known.facts)

    @property
    def cover(self) -> Cover | None:
        return next(iter(self.known.every(Cover)), None)

    @property
    def form(self) -> Separable | None:
        if not self.problem.is_zero_one:
            return None
        try:
            return recognised(self.known, self.problem.classes).form
        except Rejected:
            return None

    def fork(self) -> "Draft":
        """For an attempt that may be thrown away."""
        return Draft(self.checker)

    def add(self, proposal: Attempt | list[Json] | None) -> "Draft":
        for step in proposal.steps if isinstance(proposal, Attempt) else proposal or ():
            text = compact(step)
            if step["rule"] in ("cover", "refine") or text not in self.checker.steps:
                self._take(step, text)
        return self

    def _take(self, step: Json, text: str) -> None:
        try:
            self.checker = _with_graphs(self.checker, step).after(text)
        except Rejected as reason:
            self.overrun = reason if is_out_of_work(reason) else self.overrun
            raise

    def prepared_for(self, step: Json) -> Json:
        """Adds the graphs that a step needs, which a worker will then check."""
        self.checker = _with_graphs(self.checker, step)
        return step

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
        return self.known.is_admissible(classes)
