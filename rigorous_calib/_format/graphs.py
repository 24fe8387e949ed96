"""Writes a loss out as a graph, with the step that shows the checker that it is the loss."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._trusted import reading
from .._trusted.calculus.atoms.curve import Composed
from .._trusted.calculus.rules.curves import in_curves
from .._trusted.expansion.listing import in_scores
from .._trusted.formulas.graph import Node
from .._trusted.formulas.tree import mentions
from .._trusted.pointwise.graphs import Counts, Graph, Obligation, counts_of
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.rewrites.rules.simplex import SIMPLEX, in_probabilities
from .._trusted.rewrites.standard import Choice, Standard
from .._trusted.targets.rules import probabilities
from .._trusted.work import cached
from .walls import wall_for

# A loss is seen in s or in q = softmax(s), and by atoms or by whole functions of one variable.
VIEWS = ("scores", "scores, curves", "simplex", "simplex, curves")


class Recorder(Standard):
    """Rewrites as the standard form does, and notes each identity that it uses."""

    def __init__(self) -> None:
        self.used: dict[Node, Choice] = {}
        self._results: dict[Node, Node] = {}

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        if node not in self._results:
            self._results[node], choice = self.first_fit(node, args)
            if choice:
                self.used[node] = choice
        return self._results[node]


class Written(NamedTuple):
    graph: Graph
    step: Json


class _Table:
    """Numbers nodes as a step lists them, each after those that it refers to."""

    def __init__(self, algebra: Recorder) -> None:
        self.algebra = algebra
        self.numbers: dict[Node, int] = {}
        self.entries: list[Json] = []

    def number(self, node: Node) -> int:
        if node not in self.numbers:
            atom = node.atom
            parameters: Json = list(map(str, atom.parameters))
            if isinstance(atom, Composed):
                parameters = [self.number(atom.function)]
            args = node.args if node.is_linear else self.algebra.ordered(node.args)
            self.entries.append([atom.name, parameters, list(map(self.number, args))])
            self.numbers[node] = len(self.numbers)
        return self.numbers[node]

    def listing(self, losses: Sequence[Node]) -> dict[str, Json]:
        found = {"nodes": self.entries, "losses": list(map(self.number, losses))}
        used = self.algebra.used.items()
        rewrites = [[name, *map(self.number, (node, *hints))] for node, (name, hints) in used]
        return found | {"rewrites": rewrites}


@cached
def written(
    problem: Problem, counts: Counts, view: str, recorder: Callable[[], Recorder]
) -> Written:
    """Raises Rejected if the loss has no such view."""
    algebra = recorder()
    region = problem.scores
    obligations: tuple[Obligation, ...] = ()
    step: Json = {"rule": "rewrite", "classes": sum(counts)}
    if max(counts) > 1:
        step["counts"] = list(counts)
    if view == "scores":
        losses, obligations = in_scores(problem, counts, algebra)
    elif view == "simplex" and not problem.is_zero_one:
        losses = probabilities.in_probabilities(problem, algebra)
        region = SIMPLEX
        step = {"rule": "probabilities"}
    elif view == "simplex":
        wall = wall_for(problem, len(counts))
        losses = in_probabilities(problem, len(counts), algebra, wall)
        region = SIMPLEX
        step |= {"rule": "simplex"} | ({"wall": list(map(str, wall))} if wall else {})
    else:
        source = written(problem, counts, view.removesuffix(", curves"), recorder).graph
        losses = in_curves(source.losses, algebra)
        region = source.region
        step |= {"rule": "curves", "of": source.view}
    table = _Table(algebra)
    step |= table.listing(losses)
    has_rare_atom = any(mentions(problem.loss, name) for name in ("sparsemax", "entmax"))
    if step["rule"] == "rewrite" and not (algebra.used or has_rare_atom):
        step["rule"] = "graph"
        del step["rewrites"]
    nodes = tuple(table.numbers)
    return Written(Graph(view, counts, region, nodes, (*losses,), (*losses,), obligations), step)


def counts_in(step: Json, problem: Problem) -> Counts:
    """The classes, or groups of classes, that a step is about."""
    classes = 2 if step["rule"] == "binary" else step.get("classes", problem.classes)
    return counts_of(
        {"classes": classes} | ({"counts": step["counts"]} if "counts" in step else {})
    )


def views_in(step: Json) -> list[str]:
    """The graphs that a step needs, each after the one that it is made from."""
    in_scores = step["rule"] in ("subgradient", "unbounded", "shift", "direction")
    view = step.get("view", "scores" if in_scores else None)
    if view is None:
        return []
    source = reading.choice(view, VIEWS).removesuffix(", curves")
    return list(dict.fromkeys(["scores", source, view]))
