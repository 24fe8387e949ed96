"""`rate`, in Python, on the command line and in a claims file."""

import json
from fractions import Fraction

import pytest

import rigorous_calib as rc
from rigorous_calib._api.regenerate import regenerate
from rigorous_calib._cli.main import main


@pytest.mark.parametrize(
    ("loss", "classes", "shape", "best"),
    [
        ("softmax", "all", "eps^2", Fraction(1, 2)),
        ("sparsemax", 100, "eps^2", Fraction(1, 4)),
        ("llw(hinge)", 3, "eps", 1),
    ],
)
def test_chooses_the_shape_and_encloses_the_known_constant(loss, classes, shape, best):
    found = rc.rate(loss, classes)
    assert found.shape == shape and found.shortfall is None and "chosen" in repr(found)
    assert found.upper * Fraction(9, 10) <= found.lower <= best <= found.upper
    assert max(found.witness.p) - found.witness.p[found.witness.predicted] >= found.eps
    assert "the excess 0-1 risk r has r <=" in rc.verify(found, "mpfr").conclusion


def test_a_loss_that_depends_on_the_class_count_has_its_constant_in_the_limit():
    found = rc.rate("label_smoothing(1/10)", "all")
    assert found.shortfall is None and found.lower <= Fraction(81, 200) <= found.upper


def test_a_ratio_that_falls_with_the_class_count_is_not_called_zero():
    found = rc.rate("softmax/K", "all")
    assert 0 < found.upper < 1e-6 and "only this upper end" in found.shortfall
    assert "eps^2/K" in found.instead


def test_a_piecewise_linear_loss_has_an_exact_constant():
    found = rc.rate("mae", 3, "eps", tol=0)
    assert found.lower == found.upper == Fraction(1, 3)


def test_a_loss_that_is_not_calibrated_has_the_constant_zero():
    found = rc.rate("ww(hinge)", 3)
    assert found.upper == 0 and found.shortfall is None and "not calibrated" in repr(found)


def test_a_shape_that_is_too_steep_gets_another():
    found = rc.rate("softmax", 3, "eps")
    assert found.lower == 0 and found.upper == 0 and found.shortfall is None
    assert found.instead == "delta_max >= eps^2/2"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"tol": 1}, "relative"),
        ({"shape": "delta_max >= eps"}, "only the right side"),
        ({"shape": "c*eps"}, "'c' has no meaning"),
        ({"shape": "-eps"}, "positive at no eps"),
        ({"shape": "log(eps - 1/2)"}, "defined"),
        ({"shape": 2}, "a shape is a formula"),
    ],
)
def test_bad_input(options, reason):
    with pytest.raises(rc.InputError, match=reason):
        rc.rate("llw(hinge)", 3, **options)


@pytest.mark.parametrize(("tol", "status"), [("1/10", 0), ("1e-20", 3)])
def test_the_exit_status_follows_the_relative_width(tol, status, capsys):
    assert main(["rate", "ova(logistic)", "-K", "all", "--tol", tol, "--json"]) == status
    printed = json.loads(capsys.readouterr().out)
    assert Fraction(printed["lower"]) <= 1 <= Fraction(printed["upper"])


@pytest.mark.parametrize(("expect", "passes"), [("1", True), ("[0.9, 1.1]", True), ("2", False)])
def test_an_entry_of_a_claims_file(expect, passes, tmp_path):
    keys = 'kind = "rate"\nloss = "llw(hinge)"\nclasses = 3\nshape = "eps"\ntol = 0'
    file = tmp_path / "claims.toml"
    file.write_text(f'[[entry]]\nname = "a"\nsource = "b"\n{keys}\nexpect = {expect}\n')
    assert (not regenerate(file, check=False)[0].faults) == passes
    assert (not regenerate(file, check=True)[0].faults) == passes
