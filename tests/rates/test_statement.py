"""Each hypothesis of the statement `rate`, broken alone."""

import json

import pytest
from gmpy2 import mpq
from proofs import accepted, bound, ceiling, concluded, facts, rejected

import rigorous_calib as rc
from rigorous_calib._trusted.checker.facts import Bound
from rigorous_calib._trusted.claims.bound import expand, read_bound
from rigorous_calib._trusted.claims.powers import exponent
from rigorous_calib._trusted.errors import Rejected


@pytest.fixture(scope="module")
def hinge():
    return json.loads(bytes(rc.rate("llw(hinge)", 3, "eps", tol=0).certificate))


def test_the_whole_file_passes(hinge):
    assert accepted(hinge).conclusion.startswith("c = 1, for the best c")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ({"lower": "1/2"}, "does not give this bound"),
        ({"lower": "2", "upper": "2"}, "contradict"),
        ({"lower": "-1"}, "negative"),
        ({"upper": "99/100"}, "does not reach the stated upper"),
        ({"shape": bound("eps^2"), "upper": None}, "does not give this bound"),
        ({"shape": bound("log(eps - 1/10) + 9"), "lower": "0"}, "not shown to be defined"),
        ({"shape": bound("-eps"), "lower": "0"}, "not shown to be positive"),
        ({"worst": {"eps": "1/3", "classes": 4}}, "another class count"),
        ({"worst": {"eps": "2", "classes": 3}}, "out of range"),
        ({"worst": {"eps": "1", "classes": 3}}, "does not reach the stated upper"),
        ({"instead": {"bound": bound("2*eps"), "eps": ["0", "1"]}}, "does not give this bound"),
    ],
)
def test_a_damaged_statement_is_rejected(hinge, damage, reason):
    rejected(hinge | {"statement": hinge["statement"] | damage}, reason)


def test_an_upper_end_needs_its_place(hinge):
    statement = {key: x for key, x in hinge["statement"].items() if key != "worst"}
    rejected(hinge | {"statement": statement}, "does not reach the stated upper")


def test_the_lower_end_needs_every_eps():
    late = Bound(("*", mpq(1), "eps"), mpq(1, 100), mpq(1))
    known = facts("llw(hinge)", 3).adding([late])
    with pytest.raises(Rejected, match="on the whole range"):
        concluded(known, kind="rate", shape="eps", lower="1", upper=None)


def test_the_shape_is_taken_at_the_class_count_of_the_witness():
    known = facts("mae", "all").adding([ceiling(10, ((mpq(1), mpq(1, 10)),))])
    statement = {"kind": "rate", "shape": bound("eps/K"), "lower": "0"}
    assert concluded(known, **statement, upper="1", worst={"eps": "1", "classes": 10})
    with pytest.raises(Rejected, match="stated upper"):
        concluded(known, **statement, upper="1/2", worst={"eps": "1", "classes": 2})


@pytest.mark.parametrize(
    ("shape", "power"),
    [("eps", 1), ("3*eps^2/K", 2), ("sqrt(eps)", mpq(1, 2)), ("eps + 1", None), ("K", None)]
    + [(shape, None) for shape in ("eps + eps^2", "eps*log(1 + eps)", "(eps + K)^2", "exp(eps)")],
)
def test_exponent(shape, power):
    assert exponent(expand(read_bound(bound(shape)), "all")[0]) == power


def test_a_concave_shape_gives_no_risk_bound():
    root = read_bound(bound("sqrt(eps)"))
    known = facts("mae", 3).adding([Bound(("*", mpq(1), root), mpq(0), mpq(1))])
    checked = concluded(known, kind="rate", shape=bound("sqrt(eps)"), lower="1", upper=None)
    assert "risk" not in checked.conclusion
