"""A tree of cells that covers the simplex: a floor under delta_max."""

from itertools import pairwise

from ... import limits, reading
from ...checker.facts import Knots, Knowledge
from ...errors import require
from ...formulas import tree
from ...pointwise.model import model_for
from ...reading import Json
from ..cells import Cover, Leaf
from ..polytopes import root, wrong_predictions


def _floor(value: Json) -> Knots:
    knots = tuple((e, v) for e, v in (reading.rationals(knot, 2) for knot in reading.array(value)))
    require(len(knots) <= limits.KNOTS, f"a floor has over {limits.KNOTS} knots")
    require(bool(knots) and knots[0][0] >= 0 and knots[-1][0] <= 1, "a floor leaves [0, 1]")
    rises = all(a[0] < b[0] and a[1] <= b[1] for a, b in pairwise(knots))
    require(rises, "a floor must not decrease")
    return knots


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule view floor roots")
    size = reading.integer(known.problem.classes, 2, limits.COVER_CLASSES)
    known.require_admissible(size)
    cover = Cover(model_for(known, [1] * size, step["view"]), _floor(step["floor"]))
    symmetric = tree.is_symmetric(known.problem.loss)
    pairs = wrong_predictions(size, symmetric)
    for (i, j), part in zip(pairs, reading.array(step["roots"], len(pairs)), strict=True):
        whole = Leaf(root(size, i, j, cover.floor[0][0], symmetric), i, j)
        cover.divide([whole], reading.record(part, "cells vertices"))
    known.cover = cover, len(known.floors)
    known.floors.append(cover.proved_floor())
