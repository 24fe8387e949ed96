"""Scores well inside a polyhedron, by an exact linear program."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.formulas.graph import Node
from ..._trusted.intervals.ends import HALF, ONE, ZERO, is_finite
from ..._trusted.pointwise.model import Model
from .constrained import affine
from .linear import LinearProgram, Row

_HAIR = mpq(1, 2**30)


class Inside(NamedTuple):
    scores: list[mpq]
    depth: mpq  # above 0 if there is an interior, and below 0 if the polyhedron is empty


def _walls_of_set(model: Model) -> list[Row]:
    region = model.graph.region
    rows = [({b: ONE, a: -ONE}, ZERO) for a, b in model.box().pairs]
    for sign, end in ((ONE, region.lo), (-ONE, region.hi)):
        rows += [({k: sign}, sign * end) for k in range(model.dim)] if is_finite(end) else []
    return rows


def _deepest(model: Model, constraints: Sequence[Node], share: mpq) -> Inside:
    """The constraints are cleared by this share of the depth, and the set's own walls by all."""
    dim, total = model.dim, model.graph.region.total
    start = [(total or ZERO) / dim] * dim
    rows = [(row | {dim: -ONE}, level) for row, level in _walls_of_set(model)]
    for weights, offset in (affine(node, dim) for node in constraints):
        length = max(map(abs, weights)) or ONE
        rows.append(({k: -w for k, w in enumerate(weights) if w} | {dim: -share * length}, offset))
    rows.append(({dim: -ONE}, -HALF))
    depth = min(
        (level - sum(a * start[k] for k, a in row.items() if k < dim)) / row[dim]
        for row, level in rows
    )
    if total is not None:
        rows += [(dict.fromkeys(range(dim), sign), sign * total) for sign in (ONE, -ONE)]
    program = LinearProgram(rows, [*start, depth])
    program.minimise([ZERO] * dim + [-ONE])
    return Inside(program.x[:dim], program.x[dim])


def inside(model: Model, constraints: Sequence[Node]) -> Inside:
    """Of the score set's part where each affine constraint is at most 0."""
    found = _deepest(model, constraints, ONE)
    if found.depth == 0:  # stay off the border of the score set at least, where logs have poles
        return Inside(_deepest(model, constraints, _HAIR**2).scores, ZERO)
    return found
