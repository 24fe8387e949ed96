"""Convexity that is seen from the form of a loss."""

import pytest
from proofs import (
    problem,
)

from rigorous_calib._trusted.calculus.convexity import is_convex


@pytest.mark.parametrize(
    "loss", ["softmax", "ww(squared_hinge)", "cs(modulus)", "llw(squared)", "bskv(exp, log(1+t))"]
)
def test_convex_by_form(loss):
    assert is_convex(problem(loss).loss, 5)


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "ww(sigmoid)",
            "ww(ramp)",
            "mae",
            "-softmax",
            "s[y]^3",
            "(s[y]^2 - 1)^2",
            "abs(e^s[y] - 2)",
        ),
        *("exp(-s[y]^2)", "max(0, -s[y]^2)", "s[y]*sum(s)", "log(1 + s[y]^2)", "abs(s[y])^(1/2)"),
        *("(3 - K)*exp(s[y])", "log(e^s[y] - 1)", "log(1 + e^(-s[y]^2))", "s[y]^2 - e^s[y]"),
        *(
            "max(s[y], -1)^2",
            "(-2*(1 - e^s[y]))^2",
            "1/(3 - K) + s[y]^2",
            "(1 - e)*s[y]^2",
            "s[y]^2 + log(K - 5)",
        ),
    ],
)
def test_not_convex_by_form(loss):
    assert not is_convex(problem(loss).loss, 5)
