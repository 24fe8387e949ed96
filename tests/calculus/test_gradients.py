"""Limits of gradients along a ray, against differences of the formula's own values."""

import random

import pytest
from formula_values import value
from gmpy2 import mpq
from proofs import model, problem

from rigorous_calib._trusted.calculus.convexity import is_convex
from rigorous_calib._trusted.calculus.gradients import limit_gradient
from rigorous_calib._trusted.errors import Rejected

NORM = "sum(abs(s)^3)^(1/3)"


@pytest.mark.parametrize(
    "loss",
    [
        "cs(logistic)",
        "focal(2) + max(q)",
        "ww(squared_hinge)",
        "sqrt(sum(s^2))",
        NORM,
        "abs(s[y])*e^s[y]",
    ],
)
def test_limit_is_near_the_gradient_on_the_ray(loss):
    draw, node, formula = random.Random(loss), model(loss, [1, 1, 1]).losses[0], problem(loss).loss
    for x in ([0, 0, 0], [1, 0, 0], [0, 1, 1]):
        ray = draw.sample([-5, -2, 1, 3, 4], 3)
        found = limit_gradient(node, list(map(mpq, x)), list(map(mpq, ray)))
        for k, entry in enumerate(found):
            near = [
                [a + 1e-5 * d + h * (i == k) for i, (a, d) in enumerate(zip(x, ray, strict=True))]
                for h in (1e-8, -1e-8)
            ]
            slope = (value(formula, near[0], 0) - value(formula, near[1], 0)) / 2e-8
            assert entry.lo <= entry.hi and abs(float(entry.lo) - slope) < 1e-3


@pytest.mark.parametrize(
    ("reason", "loss", "ray"),
    [
        ("shown to lead", "max(s)", (1, 1)),
        ("leave 0", "sqrt(sum(s^2))", (0, 0)),
        ("division by zero", "abs(s[y])^(1/2)", (1, 0)),
        ("not finite", "max(0, s[y])*log(max(0, s[y]))", (1, 0)),
        ("no derivative", "[s[y] >= 0]", (1, 0)),
    ],
)
def test_no_limit(reason, loss, ray):
    with pytest.raises(Rejected, match=reason):
        limit_gradient(model(loss, [1, 1]).losses[0], [mpq(0)] * 2, list(map(mpq, ray)))


@pytest.mark.parametrize(
    ("loss", "convex"),
    [
        ("sqrt(sum(s^2))", True),
        (NORM, True),
        ("sum(s^2)^(1/3)", False),
        ("sum(abs(s[k])^3 + (-[k == y])^3 for k)^(1/3)", False),
        ("sum(s^3)^(1/3)", False),
        ("sqrt(sum((s^2 - 1)^2))", False),
        ("sqrt(sum(s^2) - s[y]^2 - 1)", False),
    ],
)
def test_a_norm_is_convex(loss, convex):
    assert is_convex(problem(loss).loss, 3) == convex
