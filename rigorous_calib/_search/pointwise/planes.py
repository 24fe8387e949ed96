"""Planes that bound each node on a box of scores. Their levels may be off by rounding."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.intervals.ends import ZERO, End, is_finite
from ..._trusted.intervals.interval import REALS, Interval
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.pointwise.slopes import Risk
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array
from ..fractions import short

_FAR = 1e6
_STEEPEST = 1e9
_HIGHEST = 1e15
_MOST_CORNER_ARGUMENTS = 8  # as in the checker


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


def clipped(end: End, reach: float = 1e12) -> float:
    return reach if end > reach else -reach if end < -reach else float(end)


def planes(risk: Risk, node: Node, sign: int, box: Box, focus: Array) -> list[Plane]:
    """Planes below sign * node, which are tightest where its arguments are near the focus."""
    found = _checked(risk, node, sign, box, [ZERO] * len(node.args))
    if isinstance(node.atom, Max) and sign > 0:
        return maximum_planes(node) + found
    if not node.atom.slope_count(node):
        return found
    if floats_of(node.atom).is_unary:
        return found + _lines(risk, node, sign, box, float(focus[0]))
    ranges = [box[a] for a in node.args]
    places = np.array(list(map(_places, ranges, focus.tolist()))).T
    lo, hi = np.array([(clipped(u.lo, _FAR), clipped(u.hi, _FAR)) for u in ranges]).T
    trials = [x.tolist() for x in floats_of(node.atom).trial_slopes(places, lo, hi)]
    usable = [x for x in trials if all(abs(a) < _STEEPEST for a in x)]
    rows = [[sign * a for a in x] for x in dict.fromkeys(_exact(node, x) for x in usable) if any(x)]
    is_concave = isinstance(node.atom, Product) or sign * node.atom.curvature(REALS) < 0
    if rows and is_concave and len(lo) <= _MOST_CORNER_ARGUMENTS and np.abs([lo, hi]).max() < _FAR:
        corners = np.array(list(product(*zip(lo, hi, strict=True))))
        heights = sign * floats_of(node.atom).values(corners) - np.array(rows, float) @ corners.T
        levels = zip(rows, heights.min(1).tolist(), strict=True)
        return found + [Plane(node, sign, x, mpq(y)) for x, y in levels if abs(y) < _HIGHEST]
    return found + [plane for x in rows for plane in _checked(risk, node, sign, box, x)]


def _checked(
    risk: Risk, node: Node, sign: int, box: Box, slopes: list[mpq], where: mpq = ZERO
) -> list[Plane]:
    """The plane with these slopes at the level that the checker gives it, if it has one."""
    level = risk.paid((node, mpq(sign), with_hints(node, slopes, [where, where])), box)
    if not (is_finite(level) and abs(level) < _HIGHEST):
        return []
    kept = level if level.denominator < 2**50 else mpq(float(level))
    return [Plane(node, sign, slopes, kept, where)]


def _places(u: Interval, focus: float) -> list[float]:
    """Where an argument is tried: first its two ends, as far as they are in sight."""
    lo = clipped(u.lo, _FAR)
    hi = clipped(u.hi, _FAR)
    near = min(max(focus, lo), hi)
    left = max(lo, near - 40)
    right = min(hi, near + 40)
    centre = (max(lo, near - 2) + min(hi, near + 2)) / 2
    return [left, right, centre, near, (left + centre) / 2, (right + centre) / 2]


def _lines(risk: Risk, node: Node, sign: int, box: Box, focus: float) -> list[Plane]:
    """For one argument: tangents if sign * node bends up, and else the chord."""
    u = box[node.args[0]]
    places = _places(u, focus)
    left, right, _, near, *_ = places
    values, slopes, _ = (x.tolist() for x in floats_of(node.atom).jet(np.array(places)))
    bend = sign * node.atom.curvature(u)
    trials = list(zip(slopes, places, strict=True))
    if bend < 0:  # with an infinite end there is no chord, and the outer tangents stand in
        trials = [] if u.is_bounded else trials[:2]
    if bend <= 0 and u.is_bounded and right > left:
        trials.append(((values[1] - values[0]) / (right - left), near))
    usable = {sign * _rounded(a): t for a, t in reversed(trials) if abs(a) < _STEEPEST}
    is_in_sight = clipped(u.lo) == left and clipped(u.hi) == right
    lowest, highest = sorted(sign * a for a in slopes[:2])
    found = []
    for a in filter(None, usable):
        # Where the curvature has one sign, the line touches at one of the places.
        level = min([sign * value - a * t for value, t in zip(values, places, strict=True)])
        is_sure = (bend and is_in_sight) or (bend > 0 and lowest < a < highest)
        if is_sure and abs(level) < _HIGHEST:
            found.append(Plane(node, sign, [mpq(a)], mpq(level)))
        else:
            found += _checked(risk, node, sign, box, [mpq(a)], mpq(short(usable[a], 16)))
    return found


def _rounded(slope: float) -> float:
    return short(round(slope * 2**30) / 2**30, 16)


def _exact(node: Node, slopes: list[float]) -> tuple[mpq, ...]:
    exact = [mpq(_rounded(a)) for a in slopes]
    # The chord of a maximum is no gradient, and is left as it is.
    if floats_of(node.atom).slopes_sum_to_one and not isinstance(node.atom, Max):
        exact[slopes.index(max(slopes))] += 1 - sum(exact)
    return tuple(exact)
