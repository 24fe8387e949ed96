"""rc.delta_max, rc.delta_binary and their results."""

import math
import os
from fractions import Fraction

import mpmath
import pytest

import rigorous_calib as rc


def test_smooth_enclosure_with_its_witness(tmp_path):
    bound = rc.delta_max("llw(exp)", classes=3, eps=0.25)
    assert bound.lower <= Fraction("0.02343856074") <= bound.upper <= bound.lower + Fraction("1e-9")
    assert bound.stopped is None
    worst = bound.witness
    assert sum(worst.p) == 1 and max(worst.p) - worst.p[worst.predicted] >= Fraction(1, 4)
    assert sum(worst.scores) == 0 and worst.scores[worst.predicted] == max(worst.scores)
    bound.certificate.save(tmp_path / "llw.json")
    assert Fraction(rc.verify(tmp_path / "llw.json").statement["lower"]) == bound.lower
    assert rc.verify(bound.certificate, "mpfr").conclusion in repr(bound)


def test_piecewise_linear_loss_is_exact():
    bound = rc.delta_max("llw(hinge)", 3, Fraction(1, 7), tol=0)
    assert (bound.lower, bound.upper, bound.stopped) == (Fraction(1, 7), Fraction(1, 7), None)
    assert bound.to_json()["lower"] == "1/7"


def test_width_zero_is_not_claimed_for_an_irrational_value():
    bound = rc.delta_binary("llw(exp)", "1/4", tol=0)
    assert bound.lower < bound.upper and bound.stopped == "stalled"


def test_binary_encloses_the_closed_form():
    bound = rc.delta_binary("llw(exp)", "1/2", tol="1e-12")
    with mpmath.workdps(40):
        truth = Fraction(str(1 - mpmath.sqrt(3) / 2))
    assert bound.lower <= truth <= bound.upper <= bound.lower + Fraction("1e-12")


def test_binary_warns_when_the_class_count_matters():
    with pytest.warns(UserWarning, match="K = 2"):
        assert rc.delta_binary("liu", "1/4").upper == 0


def test_no_wrong_class_makes_the_value_infinite():
    bound = rc.delta_max("llw(exp)", 3, "1/2", at=["1/3"] * 3)
    assert bound.lower == bound.upper == math.inf and bound.stopped is None
    assert bound.to_json()["upper"] is None
    assert "= inf" in str(rc.verify(bound.certificate))


def test_same_call_gives_the_same_file():
    first, second = (rc.delta_max("ww(exp)", 3, "1/4", "1e-4").certificate for _ in range(2))
    assert bytes(first) == bytes(second)


def test_html_keeps_formulas_as_text():
    html = rc.delta_binary("llw(exp)", "1/4")._repr_html_()
    assert "&lt;= delta_binary(1/4) &lt;=" in html and "<=" not in html


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"tol": -1}, "tol"),
        ({"tol": "1e-31"}, "tol"),
        ({"timeout": math.nan}, "timeout"),
        ({"timeout": "soon"}, "timeout"),
        ({"jobs": 0}, "jobs"),
        ({"executor": object(), "scheduler": "unused"}, "not both"),
        ({"resume": "no-such-file.json"}, "cannot read"),
    ],
)
def test_bad_option(options, cause):
    with pytest.raises(rc.InputError, match=cause):
        rc.delta_max("llw(exp)", 3, "1/4", **options)


def test_unknown_arithmetic_is_bad_input(tmp_path):
    with pytest.raises(rc.InputError, match="arb or mpfr"):
        rc.verify(tmp_path / "unused.json", "double")


def test_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    certificate, file = rc.delta_binary("llw(hinge)", "1/4").certificate, tmp_path / "old.json"
    file.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(rc.InputError, match="No space"):
        certificate.save(file)
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]


def test_shortfall_for_every_count_names_the_obstacle():
    assert "no K in psi or phi" in rc.delta_max("keras.SquaredHinge", "all", "1/4").shortfall
