"""Models for code that reads a proof. The checker keeps its own, with their caches, to itself."""

from .._trusted.checker.facts import Facts
from .._trusted.pointwise.graphs import Counts
from .._trusted.pointwise.model import Model, graph_for, new_model


def model_in(known: Facts, counts: Counts, view: str) -> Model:
    graphs = (graph_for(known, counts, name) for name in ("scores", view))
    return new_model(known.problem, *graphs)
