"""The hints of a curve: two short numbers between which the tangent of a given slope touches.

The checker takes tangents at both. Where they bracket the point, floats can foresee its bound.
"""

from typing import NamedTuple

import numpy as np

from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.calculus.curves import defined_curve
from ..._trusted.formulas.graph import Node
from ..._trusted.pointwise.boxes import Box
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array, significant
from ..fractions import as_float
from .arrays import tamed

_NEWTON_STEPS = 2
_SIDES = np.array([-1, 1])
_WIDEST = 4e-6  # of a bracket on each side, as a share of the point


class Hints(NamedTuple):
    points: Array  # a row of two for each slope
    loss: Array  # about how far the checker's bound falls short of the term, or inf if unknown


def _around(u: Array, most: Array | float = np.inf) -> Array:
    """Numbers on both sides of u, no further than that. They have few digits unless it is tiny."""
    size = np.abs(u) + 1e-3
    reach = np.fmax(np.fmin(_WIDEST * size, most), 1e-5 * _WIDEST * size)
    bits = np.ceil(np.log2(tamed(size / reach, 1))).astype(int) + 8
    return significant(u[:, None] + reach[:, None] * _SIDES, bits[:, None])


def _is_one_convex_arc(node: Node, box: Box) -> bool:
    """As the checker sees it."""
    if not isinstance(node.atom, Composed):
        return False
    u = box[node.args[0]]
    curve = defined_curve(node.atom.function, u.lo, u.hi)
    return [arc.bend for arc in curve.arcs] == [1] and not curve.jumps


def hints(node: Node, box: Box, u: Array, weight: Array, slope: Array, accuracy: float) -> Hints:
    """For the terms weight * f(t) - slope * t, which were least at u until they were rounded."""
    jet, reach = floats_of(node.atom).jet, box[node.args[0]]
    with np.errstate(all="ignore"):
        ratio, t = slope / weight, u
        first = at = jet(u)
        for _ in range(_NEWTON_STEPS):
            t = t + (ratio - at[1]) / at[2]
            at = jet(t)
        points = _around(t, np.sqrt(accuracy / (weight * at[2])) / 10)
        a, b = points.T
        below, above = (jet(points)[1] - ratio[:, None]).T
        noise = 1e-13 * (1 + np.abs(ratio))
        is_inside = (as_float(reach.lo) < a) & (b < as_float(reach.hi))
        brackets = is_inside & (weight > 0) & (below < -noise) & (above > noise)
        loss = weight * (np.abs(first[0] - at[0] - ratio * (u - t)) + (above - below) * (b - a))
        points = np.where(brackets[:, None], points, _around(u))
    loss = np.where(brackets & _is_one_convex_arc(node, box), loss, np.inf)
    loss[(weight == 0) & (slope == 0)] = 0
    return Hints(points, loss)
