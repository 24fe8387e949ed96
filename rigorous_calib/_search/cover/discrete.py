"""Cells where H is piecewise linear: cut where two minimisers tie. That ends, and exactly."""

import math

import numpy as np
from gmpy2 import mpq

from ..._trusted.checker.facts import Witness
from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.intervals.ends import ZERO, End, finite, is_finite
from ..._trusted.pointwise.model import expected
from ..._trusted.problem.target import Point
from ..fractions import nearest
from ..pointwise import placing
from ..pointwise.oracles import Minimum, floats
from .grower import Grower
from .tree import Cell


def _best(grower: Grower, p: Point, least: Minimum) -> tuple[Witness, list[End]]:
    witness = grower.oracle.witness(least.x, None, p, grower.slack / 10)
    return witness, grower.oracle.model.costs(witness)


def _tie(costs: list[End], others: list[End]) -> list[HalfSpace]:
    """The cut on which two witnesses have the same risk, with a normal of small integers."""
    if not all(map(is_finite, costs + others)):
        return []
    normal = [finite(a - b) for a, b in zip(costs, others, strict=True)]
    normal = [a if a.denominator < 10**30 else nearest(a, 10**4) for a in normal]
    scale = mpq(
        math.lcm(*(int(a.denominator) for a in normal)),
        math.gcd(*(int(a.numerator) for a in normal)) or 1,
    )
    return [HalfSpace([a * scale for a in normal], mpq(0))]


def treat(grower: Grower, cell: Cell) -> None:
    """The witness is the best at the centre. Where it falls short, a cut parts it from a better."""
    columns = zip(*(v.p for v in cell.vertices), strict=True)
    centre = tuple(sum(column, ZERO) / len(cell.vertices) for column in columns)
    witness, costs = _best(grower, centre, _minimum(grower, centre))
    risks = [expected(costs, v.p) for v in cell.vertices]
    # Float estimates are snapped, so that a claim can be proved with no slack.
    wrong = [v.wrong.level for v in cell.vertices]
    cuts = _examine_vertices(grower, cell, costs, risks, wrong)
    bump, at_bump = grower.targets.bump(cell)
    floor = grower.targets.under(cell)
    needed = [risk + level + bump for risk, level in zip(risks, floor, strict=True)]
    cell.margin = min(value - level for value, level in zip(wrong, needed, strict=True))
    cell.entry = placing.to_json(witness) if all(map(is_finite, risks)) else {}
    if cell.margin < 0:
        if grower.cut(cell, cuts or ([at_bump] if at_bump else [])):
            return
        grower.gave_up = "the excess risk falls below the floor"
    grower.close(cell, needed)


def _minimum(grower: Grower, p: Point) -> Minimum:
    return grower.oracle.minimise([p], None, grower.slack / 10)[0]


def _examine_vertices(
    grower: Grower, cell: Cell, costs: list[End], risks: list[End], wrong: list[End]
) -> list[HalfSpace]:
    """Show the goal the failing vertices, worst first, until one has a better witness."""

    def fails(i: int) -> bool:
        return wrong[i] - risks[i] < grower.targets.under(cell)[i]  # the floor may have sunk

    for i in filter(fails, sorted(range(len(risks)), key=lambda i: wrong[i] - risks[i])):
        vertex = cell.vertices[i]
        vertex.right = vertex.right or _minimum(grower, vertex.p)
        least = vertex.right.level
        grower.observe(cell.root, vertex.p, finite(wrong[i] - least))
        if fails(i) and risks[i] > least + mpq(grower.slack):
            _, better = _best(grower, vertex.p, vertex.right)
            return [*_tie(costs, better), _halving(cell)]
    return []


def _halving(cell: Cell) -> HalfSpace:
    """Across the probability that varies most."""
    spans = np.ptp(floats([v.p for v in cell.vertices]), axis=0)
    k = int(spans.argmax())
    column = [v.p[k] for v in cell.vertices]
    return HalfSpace([int(i == k) for i in range(len(spans))], (min(column) + max(column)) / 2)
