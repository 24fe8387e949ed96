"""The search's own models of a loss. They share their graphs with the steps that it proposes."""

from ..._format.graphs import Recorder, Written, written
from ..._trusted.pointwise.graphs import Counts
from ..._trusted.pointwise.model import Model, new_model
from ..._trusted.problem.problem import Problem


def graph_of(problem: Problem, counts: Counts, view: str) -> Written:
    # A witness for one K serves the problem of every K, so the graph must not tell them apart.
    return written(problem.with_classes(sum(counts)), counts, view, Recorder)


def model_of(problem: Problem, counts: Counts, view: str = "scores") -> Model:
    graphs = (graph_of(problem, counts, name).graph for name in ("scores", view))
    return new_model(problem, *graphs)
