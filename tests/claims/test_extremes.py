"""Bounds that fail only at a tiny eps, or only at a huge class count."""

from fractions import Fraction

import pytest

import rigorous_calib as rc


@pytest.mark.parametrize(
    ("bound", "loss", "classes", "below"),
    [
        ("eps^(3/2)/100", "softmax", 3, "4e-4"),
        ("eps/10^9", "softmax", 1000, "2e-9"),
        ("eps^(3/2)/200", "ww(squared_hinge)", 3, "1e-4"),
    ],
)
def test_fails_only_at_a_tiny_eps(bound, loss, classes, below):
    found = rc.prove(f"delta_max >= {bound}", loss, classes).counterexample
    assert found.eps < Fraction(below) and found.excess < found.claimed


def test_fails_only_at_a_huge_class_count():
    verdict = rc.prove("delta_max >= eps/10^4", "mae", "all")
    assert verdict.counterexample.classes > 10**4 and rc.verify(verdict.certificate, "mpfr")


def test_fails_only_at_many_classes_without_a_separable_form():
    found = rc.prove("delta_max >= eps^2/10^4", "ww(squared_hinge)/K", "all").counterexample
    assert found.classes >= 1000


def test_the_range_of_the_claim_is_kept():
    assert rc.prove("delta_max >= eps^(3/2)/100", "softmax", 3, "1/100..1")
