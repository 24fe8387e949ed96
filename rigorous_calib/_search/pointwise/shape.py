"""Picks the view of a loss in which it is easiest to minimise. No proof depends on the choice."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ..._format.graphs import VIEWS
from ..._format.walls import has_wall
from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.calculus.convexity import composes
from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Linear, Node, Variable, walk
from ..._trusted.formulas.tree import mentions
from ..._trusted.intervals.ends import is_finite
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.scores import ScoreSet
from ..formulas.evaluation import floats_of
from ..fractions import as_float
from .models import model_of


def _losses(model: Model) -> Sequence[Node]:
    return model.graph.losses[: model.size]


def _is_smoothly_convex(node: Node, box: Box) -> bool:
    """By sampling. A guess will do, and it takes in curves that the checker cannot show convex."""
    u = box[node.args[0]]
    lo, hi = max(as_float(u.lo), -30.0), min(as_float(u.hi), 30.0)
    t = np.linspace(lo, hi, 2001)[1:-1]
    with np.errstate(all="ignore"):
        value, slope, bend = floats_of(node.atom).jet(t)
        chords = np.diff(value) / np.diff(t)
        noise = 1e-7 * (1 + np.abs(chords))
        ordered = (slope[:-1] <= chords + noise) & (chords <= slope[1:] + noise)
        jumps = np.diff(slope) > 4 * (bend[:-1] + bend[1:]) * np.diff(t) + 10 * noise
    return bool(ordered.all() and not jumps.any())


def is_convex(model: Model) -> bool:
    """By the checker's rule of composition, here on the graph and within the score set."""
    box = model.box()
    known: dict[tuple[Node, int], bool] = {}

    def bends(node: Node, sign: int) -> bool:
        if (node, sign) not in known:
            known[node, sign] = not node.variables or node.is_affine or nonlinear(node, sign)
        return known[node, sign]

    def nonlinear(node: Node, sign: int) -> bool:
        if node.is_linear:
            return all(bends(x, sign if weight > 0 else -sign) for weight, x in node.parts[1])
        if isinstance(node.atom, Composed):
            return sign > 0 and _is_smoothly_convex(node, box)
        return all(composes(node.atom, box[u], sign, partial(bends, u)) for u in node.args)

    # The risk is built last, as its curves are slow to split. It may be refused.
    return all(bends(loss, 1) for loss in _losses(model)) and bool(model.risk)


def is_piecewise_linear(model: Model) -> bool:
    return all(isinstance(x.atom, Variable | Linear | Max) for x in walk(model.risk.losses))


def sees_simplex(scores: ScoreSet) -> bool:
    return scores.ignores_shifts or has_wall(scores)


def _is_chain(function: Node) -> bool:
    """Whether its variable occurs once, so that intervals enclose it exactly."""
    return all(sum(bool(u.variables) for u in x.args) <= 1 for x in walk([function]))


def _awkwardness(model: Model) -> tuple[bool, int]:
    """A product is bounded poorly, so the view with the fewest nested or multiplied nodes wins.

    But a curve is slow to bound, and gains little if it is only a chain of atoms, unless
    its growth must outweigh a term that falls without bound.
    """
    nodes = [x for x in walk(_losses(model)) if not x.is_linear]
    curves = [x.atom.function for x in nodes if isinstance(x.atom, Composed)]
    is_wasteful = bool(curves) and all(map(_is_chain, curves))
    is_wasteful = is_wasteful and all(is_finite(model.box()[x].lo) for x in _losses(model))
    return is_wasteful, sum(not all(a.is_affine for a in x.args) for x in nodes)


def plainest(models: Sequence[Model]) -> Model:
    """The least awkward one whose risk is not refused."""
    for model in sorted(models, key=_awkwardness):
        with suppress(Rejected):
            if model.risk:
                return model
    return models[0]


def best_view(problem: Problem, counts: tuple[int, ...]) -> tuple[Model, bool]:
    """A model of the loss, and whether it is convex."""
    on_simplex = mentions(problem.loss, "q") and not mentions(problem.loss, "s")
    on_simplex = on_simplex and sees_simplex(problem.scores) and max(counts) == 1
    models = []
    for view in VIEWS if on_simplex else VIEWS[:2]:
        try:
            model = model_of(problem, counts, view)
            if is_convex(model):
                return model, True
        except Rejected:  # a kink at an irrational point, so there is no curve
            continue
        if problem.scores.ignores_shifts or "simplex" not in view:  # a wall is hard to branch on
            models.append(model)
    return plainest(models or [model_of(problem, counts)]), False
