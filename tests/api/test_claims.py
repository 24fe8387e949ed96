"""rc.prove, rc.curve, rc.risk_bound and rc.conditions."""

import csv
import io
import math
from fractions import Fraction

import pytest

import rigorous_calib as rc

BINARY = "delta_max >= delta_binary"
CORRECTED = "delta_max >= (2-eps)*delta_binary(eps/(2-eps))"


@pytest.mark.parametrize(
    ("claim", "loss", "classes", "eps", "verdict"),
    [
        (BINARY, "ww(squared_hinge)", 4, None, "refuted"),
        (BINARY, "llw(exp)", 3, "0.88..0.99", "proved"),
        (BINARY, "llw(exp)", 100, None, "refuted"),
        (BINARY, "ova(exp(3*t))", "all", None, "proved"),
        (BINARY, "7*softmax", 1000, None, "proved"),
        (BINARY, "ova(hinge)", "all", None, "refuted"),
        (f"{BINARY} - 1e-3", "ww(logistic)", 3, None, "proved"),
        (CORRECTED, "llw(logistic)", "all", None, "proved"),
        (CORRECTED, "llw(kink(1/2))", 3, None, "refuted"),
        ("delta_max >= eps", "llw(hinge)", 5, None, "proved"),
        ("delta_max >= eps", "llw(squared)", 2, None, "refuted"),
        ("delta_max >= eps + 1e-30", "llw(hinge)", 3, None, "refuted"),
        ("delta_max >= max(0, 1 - 1e12*abs(eps - 0.3137))", "softmax", 3, None, "refuted"),
        ("delta_max >= eps^2/(2K)", "softmax", "all", None, "proved"),
        ("delta_max >= K*eps^2/8", "softmax", "all", None, "refuted"),
        ("delta_max >= 0.0234", "llw(exp)", 3, "1/4", "proved"),
        ("delta_max >= 0.0235", "llw(exp)", 3, "1/4", "refuted"),
        ("calibrated", "ova(hinge)", 4, None, "refuted"),
        ("calibrated", "ww(hinge)", 100, None, "refuted"),
        ("calibrated", "ww(sigmoid)", 3, None, "proved"),
        ("calibrated", "brier", "all", None, "proved"),
        ("condition7", "llw((1-t)^2)", None, None, "refuted"),
        ("condition7", "llw(kink(1/2))", None, None, "refuted"),
        ("condition8", "ova(logistic)", None, None, "proved"),
        ("condition8", "ova(hinge)", None, None, "refuted"),
    ],
)
def test_verdict(claim, loss, classes, eps, verdict, recwarn):
    found = rc.prove(claim, loss, classes, eps)
    assert found.verdict == rc.verify(found.certificate, "mpfr").verdict == verdict
    assert bool(found) == (verdict == "proved")


def test_claim_that_fails_by_a_hair_is_not_proved():
    found = rc.prove(f"{BINARY} + 1e-30", "softmax", 2, "1/4..1/2")
    assert found.verdict == "undecided" and "meet" in found.reason
    assert found.instead.endswith("- 1/10000 for every eps in [1/4, 1/2] and K = 2")


def test_counterexample_is_in_small_fractions():
    found = rc.prove(BINARY, "llw(squared)", "all").counterexample
    half = Fraction(1, 2)
    assert (found.classes, found.eps, found.p, found.scores) == (
        3,
        half,
        (half, 0, half),
        (0, 0, 0),
    )
    assert (found.excess, found.claimed) == (Fraction(1, 5), Fraction(1, 4))
    assert found.relies_on == ("a tie", "a zero probability")
    assert "infinite scores" in rc.prove("calibrated", "zzh(exp)", 3).counterexample.relies_on


def test_no_time_leaves_a_claim_undecided():
    found = rc.prove(f"{BINARY} - 1e-4", "ww(logistic)", 4, timeout=0)
    assert (found.verdict, found.reason) == ("undecided", "time ran out")


@pytest.mark.parametrize(
    ("claim", "eps", "cause"),
    [
        ("delta_max >= log(eps - 1/2)", None, "defined"),
        ("delta_max >= delta_binary(2 eps)", None, "defined"),
        (BINARY, "1/2..1/4", "range"),
        (BINARY, "1/2..2", "eps"),
        ("calibrated", "1/2..1", "no range"),
    ],
)
def test_bad_claim(claim, eps, cause):
    with pytest.raises(rc.InputError, match=cause):
        rc.prove(claim, "softmax", 3, eps)


def test_loss_with_no_lower_bound_is_never_called_calibrated():
    for classes in (3, "all"):
        with pytest.raises(rc.InputError, match="no lower bound"):
            rc.prove("calibrated", "llw(identity)", classes)


@pytest.mark.parametrize(
    ("loss", "classes", "true"),
    [
        ("llw(squared)", 2, lambda e: e * e),
        ("ww(exp)", "all", lambda e: 1 - math.sqrt(1 - e * e)),
        ("ww(hinge)", 3, lambda e: max(6 * e - 1, 0) / 5),
        ("cs(squared)", 3, lambda e: max(2 * e - 1, 0) ** 2),
    ],
)
def test_curve_holds_between_its_knots(loss, classes, true):
    (curve,) = rc.curve(loss, classes)
    assert curve.shortfall is None and rc.verify(curve.certificate, "mpfr")
    for eps in (Fraction(n, 997) for n in range(1, 947, 5)):
        assert curve.minorant(eps) <= curve.lower(eps) <= true(eps) <= curve.upper(eps)
        assert curve.upper(eps) - curve.lower(eps) <= 1e-3


def test_tables_are_rounded_outward_and_keep_names_as_text():
    curves = rc.curve(["-log(q[y])", "llw((1+t)_+^2)"], 2, "1e-2")
    rows = list(csv.DictReader(io.StringIO(curves.to_csv())))
    for row, curve in zip(rows, [curves[0]] * 100 + [curves[1]] * 100, strict=True):
        assert Fraction(row["lower"]) <= curve.lower(row["eps"])
        assert Fraction(row["upper"]) >= curve.upper(row["eps"])
    assert rows[0]["loss"] == "(-log(q[y]))"
    assert r"\_+\textasciicircum{}2" in curves.to_latex()
    assert curves.plot()._repr_png_().startswith(b"\x89PNG")


def test_risk_bound_inverts_the_convex_minorant():
    assert rc.risk_bound("llw(hinge)", 3, "5/6").upper == Fraction(2, 3)
    assert 0.1 <= rc.risk_bound("llw(squared)", 2, "0.01").upper <= 0.101


def test_noise_condition_helps():
    plain, noisy = (rc.risk_bound("softmax", "all", "0.001", noise) for noise in (None, (1, "1/2")))
    assert noisy.upper < plain.upper / 2 and "provided that" in str(noisy)


def test_no_rule_at_large_k_gives_what_is_sound():
    assert rc.risk_bound("cs(logistic)", 100, "0.01").upper == 1
    bound = rc.delta_max("cs(logistic)", 100, "3/4")
    assert bound.lower == 0 and 0.13 < bound.upper < 0.14 and "cover reaches" in bound.shortfall


@pytest.mark.parametrize(("loss", "least"), [("llw(squared)", 0.95), ("gce(1/2)", 0.98)])
def test_bound_for_many_classes_is_nearly_tight(loss, least):
    bound = rc.delta_max(loss, 10, "1/4")
    assert bound.lower / bound.upper >= least


def test_table_of_conditions():
    table = rc.conditions("ova(squared)")
    verdicts = [row.verdict for row in table.rows.values()]
    assert verdicts == ["proved"] * 6 + ["not applicable"] * 2 + ["proved"] * 2
    assert table.values == {"zeta": (Fraction(1, 8),) * 2, "theorem_3_9": (1, 1)}
    assert rc.conditions("ww(hinge)").rows["condition1"].verdict == "undecided"
