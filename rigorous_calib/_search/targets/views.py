"""Picks a view in which the decoder's walls are piecewise linear, and the oracle for it."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from gmpy2 import mpq

from ..._format.graphs import VIEWS
from ..._trusted.checker.facts import Witness
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Linear, Node, Variable, walk
from ..._trusted.targets.model import TargetModel
from ..._trusted.targets.problem import TargetProblem
from ..._trusted.targets.regions import is_behind
from ..pointwise import shape
from ..pointwise.models import graph_of
from .oracles import ConvexRegions, GeneralRegions, Regional
from .piecewise import PiecewiseLinear

_CURVED_DECODER = (
    "the decoder must be piecewise linear in the scores s, or in q if the loss depends on the "
    "scores through q alone. For sigmoid(s[k]) > 3/4, write s[k] - log(3)"
)


def _is_piecewise_linear(nodes: list[Node]) -> bool:
    return all(isinstance(x.atom, Variable | Linear | Max) for x in walk(nodes) if x.variables)


def _keeps_regions(model: TargetModel) -> bool:
    """On the simplex, a decoder in s keeps only its walls between two scores. Do those suffice?"""
    if len(model.graph.losses) > model.size:
        return True
    samples = (
        np.random.default_rng(0).normal(size=(60, model.dim)) * np.logspace(-1, 2, 60)[:, None]
    )
    return all(
        model.predicts(x, action) == all(is_behind(x, wall) for wall in model.walls(action))
        for x in (Witness(tuple(map(mpq, scores))) for scores in samples)
        for action in model.problem.target.actions(model.size)
    )


def _usable_model(problem: TargetProblem, view: str) -> TargetModel | None:
    with suppress(Rejected):  # the loss has no such view
        graphs = (graph_of(problem, (1,) * problem.classes, x).graph for x in ("scores", view))
        model = TargetModel(problem, *graphs)
        walls = [x for a in problem.target.actions(model.size) for x in model.walls(a)]
        if _is_piecewise_linear(walls) and _keeps_regions(model):
            return model
    return None


def usable_models(problem: TargetProblem) -> Iterator[TargetModel]:
    return filter(None, (_usable_model(problem, view) for view in VIEWS))


def regional_oracle(problem: TargetProblem) -> Regional:
    models = []
    for model in usable_models(problem):
        if shape.is_piecewise_linear(model):
            return PiecewiseLinear(model)
        if shape.is_convex(model):
            return ConvexRegions(model)
        models.append(model)
    if not models:
        raise InputError(_CURVED_DECODER)
    return GeneralRegions(shape.plainest(models))
