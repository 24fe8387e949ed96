"""Both ends from roots in one variable: against closed forms, and where they must give way."""

import math
from fractions import Fraction

import pytest
from gmpy2 import mpq
from proofs import problem

import rigorous_calib as rc
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.pointwise.oracles.base import Oracle
from rigorous_calib._search.theorems.two_classes import add_binary, add_tie

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def entropy_gap(eps):
    return ((1 + eps) * math.log1p(eps) + (1 - eps) * math.log1p(-eps)) / 2


def root_gap(eps):
    return 1 - math.sqrt(1 - eps**2)


@pytest.mark.parametrize(
    ("loss", "classes", "scores", "gap"),
    [
        ("softmax", 4, None, entropy_gap),
        ("ww(logistic)", 3, None, entropy_gap),
        ("ww(softplus(t/1000))", 1000, "sum-zero", entropy_gap),
        ("ww(exp(1000 t)) + K", 5, None, root_gap),
        ("ova(exp)", 100_000, None, lambda eps: 2 * root_gap(eps)),
    ],
)
@pytest.mark.parametrize("eps", [Fraction(1, 4), Fraction(999, 1000)])
def test_no_oracle_is_needed(monkeypatch, loss, classes, scores, gap, eps):
    monkeypatch.delattr(Oracle, "__init__")
    found = rc.delta_max(loss, classes, eps, "1e-12", scores=scores)
    assert found.stopped is None
    assert found.lower - 1e-14 <= gap(eps) <= found.upper + 1e-14


def test_a_rational_value_is_met_exactly():
    found = rc.delta_max("ova(squared)", 4, "1/3", 0)
    assert found.lower == found.upper == Fraction(2, 9)


@pytest.mark.parametrize(
    "loss",
    [
        "ww(hinge)",  # a kink
        "ww(sigmoid)",  # not convex
        "ova(exp) + exp(s[y] - sum(s[k] for k != y))",  # the lines are not all at their best
        "ova(exp) + sum(s[k] for k)^2",  # no line
    ],
)
def test_a_step_that_is_not_tight_is_not_kept(loss):
    draft = Draft.of(problem(loss, 3)).add([{"rule": "termwise"}])
    add_binary(draft, mpq(1, 4), mpq(1, 10**6))
    add_tie(draft, mpq(1, 4), mpq(1, 10**6))
    assert draft.steps == [{"rule": "termwise"}]
