"""Enclosures hold values that are known from elsewhere.

reference.csv has values from floating-point searches, polished in high precision or recognised as
fractions. They are not certified, and `error` says how far to trust each.
"""

import csv
from fractions import Fraction

import pytest
from mpmath import mp
from proofs import ROOT, real

import rigorous_calib as rc

pytestmark = pytest.mark.slow

with (ROOT / "tests/reference.csv").open() as file:
    ROWS = [
        row
        for row in csv.DictReader(file)
        if row["classes"] in ("2", "3") or (row["classes"] in ("4", "1000") and row["eps"] == "1/4")
    ]


@pytest.mark.parametrize(
    "row", ROWS, ids=lambda row: f"{row['loss']} {row['classes']} {row['eps']}"
)
def test_reference_row(row):
    is_slow = row["loss"].startswith("bskv(phi=logistic") or row["classes"] == "4"
    tol = "1e-3" if is_slow else "1e-6"
    bound = rc.delta_max(row["loss"], row["classes"], row["eps"], tol, scores=row["scores"] or None)
    value, error = Fraction(row["delta_max"]), Fraction(row["error"])
    assert bound.lower - error <= value <= bound.upper + error
    assert bound.stopped is None or row["classes"] == "1000"
    assert rc.verify(bound.certificate, "mpfr").statement == bound.certificate.statement


def entropy(e):
    return mp.log((1 + e) ** (1 + e) * (1 - e) ** (1 - e)) / 2


TABLE_2 = {
    "hinge": lambda e: e,
    "modulus": lambda e: e,
    "squared": lambda e: e * e,
    "squared_hinge": lambda e: e * e,
    "exp": lambda e: 1 - mp.sqrt(1 - e * e),
    "logistic": entropy,
    "zero_one": lambda e: e / 2,
    "sigmoid": lambda e: e / 2,
    "kink(1/2)": lambda e: max(e / 2, e - (1 - e) / 4),
    "kink(2)": lambda e: e,
    "kink(0)": lambda e: max(3 * e - 1, 0) / 2,
}


@pytest.mark.parametrize("phi", TABLE_2)
@pytest.mark.parametrize("eps", ["1/1000000", "1/2", "999/1000", "1"])
def test_table_2_as_corrected(phi, eps):
    bound, true = rc.delta_binary(f"ww({phi})", eps), TABLE_2[phi](real(Fraction(eps)))
    assert real(bound.lower) - mp.mpf(10) ** -90 <= true <= real(bound.upper) + mp.mpf(10) ** -90
    assert bound.stopped is None


@pytest.mark.parametrize("classes", [2, 3, 4, 5])
@pytest.mark.parametrize("eps", [Fraction(x) for x in ("1/100000000", "3/10", "7/11", "1")])
def test_piecewise_linear_losses_are_exact(classes, eps):
    llw = classes * min(max(eps / m, eps - Fraction(1, m)) for m in range(2, classes + 1))
    values = {
        "llw(hinge)": llw,
        "liu": min(llw, (classes - 2) * eps / 2),
        "ova(hinge)": 2 * eps if classes == 2 else max(4 * eps - 2, 0),
        "ww(hinge)": max(2 * classes * eps - classes + 2, 0) / Fraction(classes + 2),
    }
    for loss, value in values.items():
        bound = rc.delta_max(loss, classes, eps, tol=0)
        assert bound.lower == value == bound.upper


@pytest.mark.parametrize(
    ("loss", "scores", "classes", "eps"),
    [
        ("softmax", "[-1,1]", 17, "1/2"),
        ("ova(hinge)", None, 3, "1/4"),
        ("zhang(-t, exp(t))", "[-1,1]", 5, "1/4"),
        ("llw(hinge)", "sum-zero,[-1,1]", 4, "1/4"),
        ("ww(hinge)", None, 3, "1/6"),
    ],
)
def test_guard_on_which_a_careless_rule_finds_a_positive_bound(loss, scores, classes, eps):
    bound = rc.delta_max(loss, classes, eps, scores=scores)
    assert bound.lower == 0 and bound.upper < 1e-9


def test_bounded_scores_are_not_the_simplex():
    bound = rc.delta_max("mae", 2, "1/2", "1e-6", scores="[-1,1]")
    assert real(bound.lower) <= mp.tanh(1) / 4 <= real(bound.upper) < 0.2
