"""Bands, comparisons and the statements that rest on them."""

import random

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import (
    accepted,
    bound,
    ceiling,
    concluded,
    derived,
    extend,
    facts,
    holds,
    problem,
    real,
    refused,
    rejected,
    step,
    upgraded,
)

from rigorous_calib._trusted.checker.conclusion import conclude
from rigorous_calib._trusted.checker.facts import Admissible, Bound, Facts, Floor
from rigorous_calib._trusted.claims.bands import Bands, Binary
from rigorous_calib._trusted.claims.bound import expand, read_bound
from rigorous_calib._trusted.claims.facts import BinaryLine, BinaryPoint
from rigorous_calib._trusted.errors import Rejected


def knots(text):
    return tuple(tuple(map(mpq, knot.split())) for knot in text.split(","))


def squared():
    """What might be known of a loss whose delta_binary is eps^2."""
    known, places = facts("llw(squared)", "all"), [mpq(n, 5) for n in range(1, 6)]
    known = known.adding(BinaryPoint(e, e * e) for e in places)
    return known.adding(BinaryLine(-e * e, 2 * e) for e in places)


BOUNDS = {
    "eps^2/2 - eps^3": lambda e, k: e**2 / 2 - e**3,
    "eps (1 - eps) (2 + eps)": lambda e, k: e * (1 - e) * (2 + e),
    "(1 - eps) (eps - 3)": lambda e, k: (1 - e) * (e - 3),
    "(1 - 2 eps) (1 + eps)": lambda e, k: (1 - 2 * e) * (1 + e),
    "max(eps^2, 1/9)": lambda e, k: max(e * e, mp.mpf(1) / 9),
    "eps exp(-3 eps)": lambda e, k: e * mp.exp(-3 * e),
    "1 - sqrt(1 - eps^2)": lambda e, k: 1 - mp.sqrt(1 - e * e),
    "(1-eps) log(1-eps) + 2 eps log(eps)": lambda e, k: mp.log((1 - e) ** (1 - e) * e ** (2 * e)),
    "max(eps/2, 3 eps - 1, 1/4 - eps)": lambda e, k: max(e / 2, 3 * e - 1, 0.25 - e),
    "min(eps, 1/2) + step(eps - 1/2)": lambda e, k: min(e, 0.5) + (e >= 0.5),
    "sqrt(eps^2 + 1) - sigmoid(9 eps - 4)": lambda e, k: mp.hypot(e, 1) - mp.sigmoid(9 * e - 4),
    "eps/K - eps^2 (K - 1)/K": lambda e, k: e / k - e * e * (k - 1) / k,
    "(eps - 1/2)/K + delta_binary/K^2": lambda e, k: (e - 0.5) / k + e * e / k**2,
    "(2 - eps) delta_binary(eps/(2 - eps))": lambda e, k: e * e / (2 - e),
    "delta_binary(1 - eps) - delta_binary": lambda e, k: (1 - e) ** 2 - e * e,
}


@pytest.mark.parametrize("text", BOUNDS)
def test_band_holds_the_bound_between_its_ends(text):
    node, draw = expand(read_bound(bound(text)), "all")[0], random.Random(text)
    binary = Binary(squared())
    for _ in range(15):
        a, b = sorted(mpq(n, 20) for n in draw.sample(range(21), 2))
        bands = Bands(binary, a, b)
        left, right, whole = bands[node]
        for t, k in ((mpq(1, 100), 2), (mpq(1, 3), 3), (mpq(1, 2), 1000), (mpq(99, 100), 2)):
            eps = a + t * (b - a)
            true = BOUNDS[text](real(eps), k)
            assert holds(left * (1 - t) + right * t, true) and holds(whole, true)
            above = Bands(binary, eps, eps)[bands.majorant(node)].whole.hi
            assert real(above) >= true - mp.mpf(10) ** -90


def compare(text, lo="0", hi="1", cuts=()):
    return {"rule": "compare", "bound": bound(text), "eps": [lo, hi], "cuts": list(cuts)}


def with_floor(text="0 0, 1/2 1/4, 1 1"):
    return squared().adding([Floor(knots(text))])


def without(kind, known):
    return Facts(known.problem, tuple(x for x in known.facts if not isinstance(x, kind)))


@pytest.mark.parametrize(
    "steps",
    [
        [compare("eps/2")],
        [compare("delta_binary - 1/10", cuts=["1/2"])],
        [compare("eps/2"), compare("eps/K")],
        [compare("1/4", "1/2", "1/2")],
    ],
)
def test_comparison_that_follows(steps):
    assert len(extend(with_floor(), steps).bounds) == len(steps)


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (compare("eps"), "does not follow"),
        (compare("eps/2 + 1e-30"), "does not follow"),
        (compare("1/4 + 1e-30", "1/2", "1/2"), "does not follow"),
        (compare("max(0, 1 - 1e20 abs(eps - 1/3))"), "does not follow"),
        (compare("K eps/100"), "does not follow"),
        (compare("eps/2", cuts=["1/2", "1/4"]), "do not increase"),
        (compare("eps/2", "1/2", cuts=["1/4"]), "do not increase"),
        (compare("eps/2", "1/2", "1/4"), "range of eps"),
        (compare("0", "0", "2"), "range of eps"),
        (compare("0", "-1", "1"), "range of eps"),
        (compare("0", "0", "0"), "range of eps"),
        (compare("0*log(eps - 1/2)"), "defined"),
        (compare("0/(eps - 1/2)"), "defined"),
        (compare("0/(1 - eps)"), "defined"),
        (compare("0/(eps - 1)"), "defined"),
        (compare("0*sqrt(1/2 - eps)"), "defined"),
        (compare("-((eps - 1/2) log(eps - 1/2))^2"), "defined"),
        (compare("0*delta_binary(2 eps)"), "defined"),
        (compare("0*delta_binary(eps - 1/2)"), "defined"),
        (compare("0/delta_binary"), "defined"),
        (compare("0/(K - 2)"), "defined"),
        (compare("0/(eps - 1/2)", "1/2"), "defined"),
    ],
)
def test_comparison_that_does_not(damaged, reason):
    with pytest.raises(Rejected, match=reason):
        extend(with_floor(), [damaged])


def test_floor_and_bound_serve_only_their_own_range():
    known = extend(with_floor("1/2 1/4"), [compare("1/4", "1/2", "3/4")])
    known = without(Floor, known)
    assert [known.lower(mpq(n, 8)) for n in (3, 4, 7)] == [0, mpq(1, 4), 0]
    for target in (with_floor("1/2 1/4"), known):
        with pytest.raises(Rejected, match="does not follow"):
            extend(target, [compare("1/4", "1/4", "3/4")])
    with pytest.raises(Rejected, match="does not follow"):
        extend(known, [compare("1/4", "1/2", "1")])


def test_comparison_needs_admissibility_at_two_classes_too():
    refused("K = 3", "softmax", 3, compare("0"), admissible=[2])
    refused("K = 2", "softmax", 3, compare("0*delta_binary"), admissible=[3])


def test_delta_binary_may_be_negative_if_the_loss_names_a_class():
    assert facts("softmax", 2, compare("-delta_binary")).bounds
    refused("does not follow", "entry(y, 1, 9)*softmax", 2, compare("-delta_binary"))


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("claim", {"eps": ["1/2", "19/20"]}, "whole range"),
        ("claim", {"eps": ["9/10", "1"]}, "whole range"),
        ("claim", {"bound": bound("delta_binary + 1")}, "whole range"),
        ("claim", {"verdict": "refuted"}, "missing"),
        ("undecided", {"instead": {"bound": "1", "eps": ["1/2", "1"]}}, "whole range"),
        ("undecided", {"verdict": "proved"}, "unknown"),
        ("refuted", {"eps": ["0", "1/4"]}, "outside the range"),
        ("refuted", {"eps": ["3/4", "1"]}, "outside the range"),
        ("refuted", {"bound": bound("delta_binary/2")}, "at least"),
        ("refuted", {"classes": 2}, "another class count"),
        ("subgradient", {"failure": {"eps": "3/4", "classes": 3}}, "shown to be 0"),
        ("subgradient", {"failure": {"eps": "0", "classes": 3}}, "not at an eps"),
        ("subgradient", {"failure": {"eps": "1/4", "classes": 2}}, "another class count"),
        ("risk", {"upper": "1/10"}, "no line"),
        ("risk", {"excess": "1/50"}, "no line"),
        ("risk", {"noise": ["20", "1/2"]}, "no line"),
        ("risk", {"noise": ["0", "1/2"]}, "noise condition"),
        ("risk", {"noise": ["1", "2"]}, "noise condition"),
        ("risk", {"excess": "-1"}, "negative"),
        ("curve", {"lower": [["0", "0"], ["1", "3/2"]]}, "lower curve"),
        ("curve", {"lower": [["0", "0"], ["9/10", "0"], ["1", "2"]]}, "lower curve"),
        ("curve", {"upper": [["0", "0"], ["1", "1"]]}, "upper curve"),
        ("curve", {"lower": [["1/2", "0"], ["1", "0"]]}, "from eps = 0"),
        ("curve", {"lower": [["0", "0"], ["1", "0"], ["1/2", "0"]]}, "from eps = 0"),
        ("harmonic", {"verdicts": {"condition7": "refuted"}}, "was not refuted"),
        ("harmonic", {"verdicts": {"condition8": "proved"}}, "was not proved"),
        ("harmonic", {"values": {"zeta": {"lower": "1", "upper": None}}}, "lower bound"),
        ("harmonic", {"eps": "1/2"}, "does not reach"),
        ("unbounded", {"verdicts": {"assumption2": "proved"}}, "was not proved"),
    ],
)
def test_statement_that_the_proof_does_not_give(name, changes, reason):
    rejected(upgraded(name, **changes), reason)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"upper": "1/10"}, "was not shown"),
        ({"claimed": "1/5"}, "at least"),
        ({"upper": "1/8", "claimed": "1/8"}, "do not contradict"),
        ({"classes": 2}, "was not shown"),
    ],
)
def test_damaged_failure(changes, reason):
    document = upgraded("refuted")
    document["statement"]["failure"] |= changes
    rejected(document, reason)


def states(known, **statement):
    try:
        return concluded(known, **statement).conclusion
    except Rejected:
        return None


@pytest.mark.parametrize(
    ("floor", "calibrated"),
    [("0 0, 1 1", True), ("1/100 1", False), ("0 0, 1/2 0, 1 1", False), ("0 -1, 1 1", False)],
)
def test_calibration_needs_a_floor_that_rises_from_zero(floor, calibrated):
    known = with_floor(floor)
    assert bool(states(known, kind="claim", claim="calibrated", verdict="proved")) == calibrated
    assert bool(states(known, kind="risk", excess="0", upper="0")) == calibrated
    assert not states(known, kind="risk", excess="1/100", upper="0")


@pytest.mark.parametrize(
    ("text", "ends", "upper"),
    [
        ("eps", (0, 1), "1/11"),
        ("eps + 1/20", (0, 1), "1/11"),
        ("eps", (0, "1/2"), "1/2"),
        ("eps", ("1/2", 1), "1/2"),
        ("eps^2", (0, 1), "1/10"),
    ],
)
def test_risk_bound_needs_a_line_under_all_of_delta_max(text, ends, upper):
    known = squared().adding([Bound(read_bound(bound(text)), *map(mpq, ends))])
    assert not states(known, kind="risk", excess="1/10", upper=upper)
    assert states(known, kind="risk", excess="1/10", upper="1")


def test_no_statement_but_a_trivial_one_does_without_admissibility():
    known = without(Admissible, with_floor()).adding([ceiling(3, knots("1/4 0"))])
    ends = {"kind": "delta_max", "eps": "1/2", "upper": None}
    assert "provided that" in states(known, **ends, lower="0")
    assert not states(known, **ends, lower="1/4")
    assert not states(known, kind="claim", claim="calibrated", verdict="proved")
    failure = {"eps": "1/4", "classes": 3}
    assert not states(known, kind="claim", claim="calibrated", verdict="refuted", failure=failure)
    assert not states(known, kind="risk", excess="1", upper="1")
    assert not states(known, kind="curve", lower=[["0", "0"], ["1", "0"]])


def test_upper_curve_needs_a_ceiling_that_reaches_its_end():
    known, lower = squared(), [["0", "0"], ["1", "0"]]
    known = known.adding([ceiling(3, knots("0 0, 1/4 1, 1/2 1"))])
    assert states(known, kind="curve", lower=lower, upper=[["0", "1"], ["1/2", "1"]])
    assert not states(known, kind="curve", lower=lower, upper=[["0", "1"], ["1", "1"]])
    assert not states(known, kind="curve", lower=lower, upper=[["0", "0"], ["1/2", "1"]])


@pytest.mark.parametrize("verdict", ["proved", "refuted", "undecided"])
def test_condition_has_only_the_verdict_that_was_shown(verdict):
    known, claim = derived(upgraded("conjecture")), {"kind": "claim", "verdict": verdict}
    assert bool(states(known, **claim, claim="condition7")) == (verdict == "refuted")
    assert not states(known, **claim, claim="condition8")


def test_conjecture_is_called_false_only_with_its_hypotheses():
    document = upgraded("conjecture", verdicts={}, values={})
    assert "Conjecture" in accepted(document).conclusion
    document["proof"].remove(step(document, "lemma"))
    assert "Conjecture" not in accepted(document).conclusion
    assert "Conjecture" not in accepted(upgraded("harmonic")).conclusion


def test_facts_about_one_problem_state_nothing_about_another():
    statement = problem("softmax").to_json() | {"kind": "risk", "excess": "1", "upper": "1"}
    with pytest.raises(Rejected, match="another problem"):
        conclude(statement, squared(), ())
