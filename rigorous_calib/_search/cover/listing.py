"""Chooses the vertices whose proofs are listed. The others make do with the chord of their edge."""

from math import inf

import numpy as np

from .grower import Grower
from .tree import Cell, Corner, Root, Vertex

_ROUNDING = 1e-15  # the relative error of one chord in floats
_GRID = 1e-60  # the checker rounds a long chord down by less than this

Needs = dict[Corner, float]


def list_vertices(grower: Grower) -> None:
    """An open cell keeps its parent's witness, if that gives more than 0."""
    floor = float(grower.goal.floor[-1][1])
    for root in grower.roots:
        cells = [cell for _, _, cell in grower.open if cell.root is root and cell.entry]
        for cell in cells:
            if floor + float(cell.margin) <= 0:
                cell.entry = {}
        cells = [cell for cell in cells if cell.entry]
        if grower.defers:
            bounds = _prove_few(grower, root, _needs(grower, root, cells))
            cells += [claim.cell for claim in grower.closed if claim.cell.root is root]
        else:
            grower.solve(cells)
            bounds = _list_all(root)
        for cell in cells:
            if not all(bounds[corner] > -1e300 for corner in cell.corners):
                cell.entry = {}


def _list_all(root: Root) -> Needs:
    for corner in root.corners:
        vertex = corner.vertex
        vertex.is_listed |= vertex.wrong is not None and vertex.wrong.bound > corner.given
    return {x: max(float(x.given), _proved(x.vertex)) for x in root.corners}


def _proved(vertex: Vertex) -> float:
    return float(vertex.wrong.bound) if vertex.is_listed else -inf


def _needs(grower: Grower, root: Root, unclosed: list[Cell]) -> Needs:
    """No leaf need do better than the worst, and none should do worse for want of a proof."""
    goal, needs = grower.goal, Needs()
    for cell, needed, level in grower.closed:
        if cell.root is root and cell.entry:
            sunk = float(level - goal.floor[0][1]) * goal.keeps_shape
            for corner, x in zip(cell.corners, needed, strict=True):
                lowered = float(x) - sunk
                needs[corner] = max(needs.get(corner, -inf), lowered)
    most = {x: float(grower.provable(x.vertex)) for x in needs}
    surplus = max(min((most[x] - needs[x] for x in needs), default=0), 0) * (not grower.open)
    needs = {x: min(most[x], needed + surplus) for x, needed in needs.items()}
    for cell in unclosed:
        p = np.array([v.floats for v in cell.vertices])
        floor = np.interp(p @ root.floats, *grower.targets.floats)
        as_parent = p @ cell.losses + floor + 1.2 * float(cell.margin)
        for corner, x in zip(cell.corners, np.nan_to_num(as_parent).tolist(), strict=True):
            needs[corner] = max(needs.get(corner, -inf), x)
    return needs


def _prove_few(grower: Grower, root: Root, needs: Needs) -> Needs:
    """Lists vertices until each corner has what it needs, or a proof. Returns their bounds."""
    oracle, accuracy = grower.oracle, grower.slack / 5
    while True:
        bounds, chosen = _bounds(root, needs)
        if not chosen:
            return bounds
        grower.estimate({v: accuracy for v in chosen if v.wrong is None})
        oracle.justify([v.p for v in chosen], root.predicted, [v.wrong for v in chosen])
        for vertex, needed in chosen.items():
            least = vertex.wrong
            level = min(needed, float(grower.provable(vertex)))
            oracle.prove(vertex.p, root.predicted, least, level, grower.budget, 40)
            if least.bound < level:
                grower.gave_up = "the least risk of a wrong prediction could not be bounded tightly"
            vertex.is_listed = True


def _bounds(root: Root, needs: Needs) -> tuple[Needs, dict[Vertex, float]]:
    """The bound at each corner, once some more vertices are proved to reach these levels."""
    bounds = Needs()
    chosen: dict[Vertex, float] = {}
    for corner in root.corners:
        vertex = corner.vertex
        if corner.ends:
            a, b = bounds[corner.ends[0]], bounds[corner.ends[1]]
            bound = a + corner.share * (b - a) - _ROUNDING * (abs(a) + abs(b)) - _GRID
            bound = bound if bound > -inf else -inf  # not NaN
        else:
            bound = float(corner.given)
        needed = needs.get(corner, -inf)
        if vertex.is_listed:
            bound = max(bound, _proved(vertex))
        elif bound < needed or vertex in chosen:
            chosen[vertex] = max(needed, chosen.get(vertex, needed))
            hoped = needed if vertex.wrong is None else float(vertex.wrong.value) - vertex.accuracy
            bound = max(bound, hoped)
        bounds[corner] = bound
    return bounds, chosen
