"""Planes that bound each node on a box of scores. Floats suggest slopes; the levels are exact."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.intervals.ends import ZERO, End, is_finite
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.pointwise.slopes import Risk
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array, significant


class Plane(NamedTuple):
    """sign * node - slopes . arguments >= level. A tangent touches at `where`."""

    node: Node
    sign: int
    slopes: Sequence[mpq]
    level: mpq
    where: mpq = ZERO


def maximum_planes(node: Node) -> list[Plane]:
    """A maximum is at least each of its arguments."""
    size = len(node.args)
    return [Plane(node, 1, [mpq(i == k) for k in range(size)], ZERO) for i in range(size)]


def with_hints(node: Node, slopes: Sequence[mpq], points: Sequence[mpq]) -> list[mpq]:
    """As many numbers as the checker takes for the node: its slopes, then points to cut at."""
    count = node.atom.slope_count(node)
    return [*slopes, *points, *[ZERO] * count][:count]


def needed_signs(model: Model) -> dict[Node, set[int]]:
    """Whether each node needs bounds from below (1), from above (-1) or both."""
    whole = model.box()
    signs: dict[Node, set[int]] = {x: set() for x in walk(model.risk.losses)}
    for loss in model.risk.losses:
        signs[loss].add(1)
    for x in reversed(signs):
        for i, argument in enumerate(x.args):
            if x.is_linear:
                way = 1 if x.parts[1][i][0] > 0 else -1
            else:
                way = x.atom.direction(whole[argument]) if x.variables else 0
            signs[argument] |= {way * sign for sign in signs[x]} if way else {1, -1}
    return signs


def planes(risk: Risk, node: Node, sign: int, box: Box, focus: Array) -> list[Plane]:
    """Planes below sign * node, which are tightest where its arguments are near the focus."""
    found = []
    tried = {(ZERO,) * len(node.args): 0.0}  # where each set of slopes touches
    if isinstance(node.atom, Max) and sign > 0:
        found += maximum_planes(node)
    elif node.atom.slope_count(node):
        for slopes, where in _trial_slopes(node, sign, box, focus):
            if np.all(np.abs(slopes) < 1e9):
                tried.setdefault(tuple(sign * a for a in _exact(node, slopes)), where)
    for exact, where in tried.items():
        at = mpq(float(significant(np.array(where), 16)))
        level = risk.paid((node, mpq(sign), with_hints(node, exact, [at, at])), box)
        if is_finite(level) and abs(level) < 1e15:
            short = level if level.denominator < 2**50 else mpq(float(level))
            found.append(Plane(node, sign, exact, short, at))
    return found


def clipped(end: End, reach: float = 1e12) -> float:
    return float(max(min(end, mpq(reach)), mpq(-reach)))


def _trial_slopes(node: Node, sign: int, box: Box, focus: Array) -> list[tuple[Array, float]]:
    """Slopes, each with where it touches: tangents if sign * node bends up, else the chord."""
    lo = np.array([clipped(box[a].lo, 1e6) for a in node.args])
    hi = np.array([clipped(box[a].hi, 1e6) for a in node.args])
    near = np.clip(focus, lo, hi)
    left, right = np.maximum(lo, near - 40), np.minimum(hi, near + 40)
    centre = (np.maximum(lo, near - 2) + np.minimum(hi, near + 2)) / 2
    places = np.array([left, right, centre, near, (left + centre) / 2, (right + centre) / 2])
    floats = floats_of(node.atom)
    if not floats.is_unary:
        return [(slopes, 0.0) for slopes in floats.trial_slopes(places, lo, hi)]
    values, derivatives, _ = floats.jet(places[:, 0])
    tangents = list(zip(derivatives[:, None], places[:, 0], strict=True))
    u = box[node.args[0]]
    bend = sign * node.atom.curvature(u)
    if bend < 0:  # with an infinite end there is no chord, and the outer tangents stand in
        tangents = [] if u.is_bounded else tangents[:2]
    if bend <= 0 and u.is_bounded and right[0] > left[0]:
        return [*tangents, ((values[1] - values[0]) / (right - left), near[0])]
    return tangents


def _exact(node: Node, slopes: Array) -> list[mpq]:
    exact = list(map(mpq, significant(np.round(slopes * 2**30) / 2**30, 16)))
    # The chord of a maximum is no gradient, and is left as it is.
    if floats_of(node.atom).slopes_sum_to_one and not isinstance(node.atom, Max):
        exact[int(np.argmax(slopes))] += 1 - sum(exact)
    return exact
