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
    oracle, vertices, root = grower.oracle, cell.vertices, cell.root
    centre = tuple(
        sum(column, ZERO) / len(vertices) for column in zip(*(v.p for v in vertices), strict=True)
    )
    witness, costs = _best(grower, centre, oracle.minimise([centre], None, grower.slack / 10)[0])
    risks = [expected(costs, v.p) for v in vertices]
    # Float estimates are snapped, so that a claim can be proved with no slack.
    wrong = [v.wrong.level for v in vertices]
    cuts: list[HalfSpace] = []
    for i in sorted(range(len(vertices)), key=lambda i: wrong[i] - risks[i]):
        vertex = vertices[i]
        if wrong[i] - risks[i] >= grower.targets.under(cell)[i]:
            continue
        right = vertex.right = (
            vertex.right or oracle.minimise([vertex.p], None, grower.slack / 10)[0]
        )
        least = right.level
        grower.observe(root, vertex.p, finite(wrong[i] - least))
        if wrong[i] - risks[i] < grower.targets.under(cell)[i] and risks[i] > least + mpq(
            grower.slack
        ):
            cuts = _tie(costs, _best(grower, vertex.p, right)[1]) + _halving(cell)
            break
    bump, at_bump = grower.targets.bump(cell)
    needed = [
        risk + target + bump for risk, target in zip(risks, grower.targets.under(cell), strict=True)
    ]
    cell.margin = min(value - level for value, level in zip(wrong, needed, strict=True))
    cell.entry = placing.to_json(witness) if all(map(is_finite, risks)) else {}
    if cell.margin < 0 and grower.cut(cell, cuts or [at_bump] * bool(at_bump)):  # type: ignore[list-item]
        return
    if cell.margin < 0:
        grower.gave_up = "the excess risk falls below the floor"
    grower.close(cell, [min(pair) for pair in zip(needed, wrong, strict=True)])


def _halving(cell: Cell) -> list[HalfSpace]:
    k = int(np.ptp(floats([v.p for v in cell.vertices]), axis=0).argmax())
    column = [v.p[k] for v in cell.vertices]
    return [
        HalfSpace(
            [int(i == k) for i in range(len(cell.vertices[0].p))], (min(column) + max(column)) / 2
        )
    ]
