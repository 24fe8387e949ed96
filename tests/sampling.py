"""Excess risks by a plain random search in floats, to compare with what is certified."""

import json
import math
from itertools import product

from formula_values import value
from proofs import problem


def document(result):
    return json.loads(bytes(result.certificate))


def _descend(risk, starts, move, draw):
    """A risk that some scores do have."""
    best = min(map(move, starts), key=risk)
    least = risk(best)
    for turn in range(300):
        spread, common = 2 * 0.98**turn, draw.gauss(0, 1) * draw.randint(0, 1)
        steps = [common * draw.randint(0, 1) or draw.gauss(0, 1) * draw.randint(0, 1) for _ in best]
        trial = move([x + spread * step for x, step in zip(best, steps, strict=True)])
        if (found := risk(trial)) < least:
            best, least = trial, found
    return least


def risk_of(loss, p, scores):
    formula = problem(loss, len(p)).loss
    try:
        return sum(float(q) * value(formula, scores, y) for y, q in enumerate(p) if q)
    except (ArithmeticError, ValueError):
        return math.inf


def least_risk(loss, p, draw, predicted=None):
    """For scores with no fixed sum. The loss may end in ' on SCORES'."""
    allowed = problem(loss, len(p)).scores

    def move(s):
        s = [min(max(x, float(allowed.lo)), float(allowed.hi)) for x in s]
        return s if predicted is None else [min(x, s[predicted]) for x in s]

    starts = product([-9, -1, 0, 9], repeat=len(p))
    return _descend(lambda s: risk_of(loss, p, s), starts, move, draw)


def sampled_excess(loss, p, wrong, draw):
    """About the least G_j(p) - H(p) over the wrong classes."""
    return min(least_risk(loss, p, draw, j) for j in wrong) - least_risk(loss, p, draw)
