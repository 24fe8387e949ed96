"""The steps of a certificate, each with the graphs that it rests on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from .._format.models import model_in
from .._trusted.checker.facts import Facts
from .._trusted.checker.steps import after
from .._trusted.pointwise.graphs import Graph, one_each
from .._trusted.pointwise.model import graph_for
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .errors import Unexportable
from .expansion import pieces
from .pointwise.admissible import admissible
from .pointwise.views import View
from .script import Script
from .theorems.choice import Theorems


class Step(NamedTuple):
    entries: Json
    before: Facts
    after: Facts


def replayed(problem: Problem, steps: list[Json]) -> list[Step]:
    found = []
    known = Facts(problem)
    for step in steps:
        found.append(Step(step, known, after(known, step)))
        known = found[-1].after
    return found


class Proof:
    """With `is_open`, the score set has no border."""

    def __init__(self, script: Script, steps: list[Step], is_open: bool) -> None:
        self.script = script
        self.steps = steps
        self.is_open = is_open
        self.problem = stated = steps[0].before.problem
        for step in takewhile(lambda x: x.entries["rule"] == "respell_pieces", steps):
            loss = pieces.respell(script, step.entries, step.before)
            self.problem = replace(stated, loss=loss, stated=stated.loss)
        self.admissible = cache(self._admissible)
        self.theorems = Theorems(script, self.problem, is_open)
        self._views: dict[Graph, View] = {}

    def each(self, *rules: str) -> Iterator[Step]:
        return (step for step in self.steps if step.entries["rule"] in rules)

    def view(self, step: Step, classes: int, name: str | None = None) -> View:
        """The step's own view, unless another is named."""
        name = name or step.entries.get("view", "scores")
        counts = tuple(step.entries["counts"]) if "counts" in step.entries else one_each(classes)
        graph = graph_for(step.before, counts, name)
        if graph not in self._views:
            source = next(x.entries for x in self.steps if graph in x.after.every(Graph))
            model = model_in(step.before, graph.counts, name)
            if source["rule"] == "curves":
                plain = self.view(step, classes, source["of"])
                return self._views.setdefault(graph, plain.with_curves(model, source))
            in_scores = None if name == "scores" else self.view(step, classes, "scores")
            self._views[graph] = View(self.script, model, source, self.is_open, in_scores)
        return self._views[graph]

    def _admissible(self, classes: int) -> str:
        """The lemma `admissible K`."""
        for step in self.each("admissible"):
            if step.entries["classes"] != classes:
                continue
            try:
                views = self.view(step, classes, "scores"), self.view(step, classes)
                return admissible(*views, step.entries)
            except Unexportable:
                with suppress(Unexportable):
                    return self.theorems.admissible(classes)
                raise
        return self.theorems.admissible(classes)
