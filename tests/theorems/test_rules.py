"""For each hypothesis of an exact rule, a loss or a step that breaks only that one."""

import pytest
from proofs import (
    bound,
    facts,
    refused,
)
from steps import LINE, MARGIN, POWER, SOFTMAX, closed_form, decoupled, harmonic

from rigorous_calib._trusted.claims.facts import (
    properties,
)
from rigorous_calib._trusted.theorems.forms import margin


@pytest.mark.parametrize(
    ("loss", "proof"),
    [
        (SOFTMAX, decoupled()),
        ("ova(exp(3t))", decoupled(shape="valley", centre="0")),
        ("ova(squared_hinge)", decoupled(["-1", "1"])),
        ("5*softmax", decoupled(["0", "1"])),
    ],
)
def test_decoupled_loss_is_proved(loss, proof):
    known = facts(loss, "all", proof)
    assert known.bounds and all(
        properties(known)[x] for x in ("calibrated", "condition8", "condition4")
    )


@pytest.mark.parametrize(
    ("loss", "proof", "reason"),
    [
        ("llw(exp)", decoupled(), "sum of the scores"),
        ("ova(hinge)", decoupled(["-1", "1"]), "rise strictly"),
        ("zhang(t, -exp(t))", decoupled(), "fall strictly"),
        (f"{SOFTMAX} on [-1,1]", decoupled(["-1", "1"]), "from 0 to 1"),
        (f"{SOFTMAX} on [-inf,-1]", decoupled([None, "-1"]), "from 0 to 1"),
        (f"{SOFTMAX} on [-1,1]", decoupled(), "not a part"),
        (f"{SOFTMAX} on [-inf,-1]", decoupled([None, "1"]), "not a part"),
        ("zhang(-t + 9 max(0, t - 2), t^2)", decoupled(["0", "1"]), "non-increasing"),
        ("zhang(-t + 9 min(0, t + 2), t^2)", decoupled(["0", "1"]), "non-increasing"),
        ("zhang(-t, t^2 + 9 min(0, t + 2))", decoupled(["0", "1"]), "left of the core"),
        ("zhang(-t, t^2 - 9 max(0, t - 2))", decoupled(["0", "1"]), "right of the core"),
        ("zhang(-t, max(0, t)^(3/2))", decoupled(["0", None]), "non-increasing"),
        ("ova(exp)", decoupled(), "non-increasing"),
        ("ova(exp)", decoupled(shape="valley", centre="1"), "symmetric"),
        ("zhang(-t, t^2)", decoupled(["0", "1"], "valley", centre="1/4"), "symmetric"),
        ("zhang(-t, t^2)", decoupled(["0", "1"], "valley", centre="1/2"), "symmetric"),
        ("ova((1+t)^2 + t^4)", decoupled(["-3/5", "3/5"], "valley", centre="0"), None),
        ("zhang(-t, t^2 + t/2 + t^4)", decoupled(["-1", "1"], "valley", centre="0"), "grow away"),
    ],
)
def test_hypothesis_of_the_decoupled_rule(loss, proof, reason):
    refused(reason, loss, "all", proof)


def test_core_alone_gives_calibration_only():
    known = facts("zhang(-t, max(0, t)^(3/2))", "all", decoupled(["0", None], "any"))
    assert set(properties(known)) == {"calibrated", "order_preserving"} and not known.bounds


@pytest.mark.parametrize(
    ("loss", "proof"),
    [("ova(exp)/K", decoupled(shape="valley", centre="0")), ("llw(exp)/K", harmonic())]
    + [("zhang(-t/K, exp(t))", decoupled()), ("zhang(-t, exp(t)/K)", decoupled())],
)
def test_loss_that_depends_on_k_gets_no_bound_in_delta_binary(loss, proof):
    known = facts(loss, 3, proof)
    assert not known.bounds and "condition4" not in properties(known)


@pytest.mark.parametrize(
    ("loss", "start", "line"),
    [("llw(exp)", None, 0), ("llw(logistic)", None, 0), ("llw(squared)", "-1", 0)]
    + [
        ("llw((1 + t)_+^2 - (t - 1)_+^2)", "-1", 0),
        ("llw(hinge)", "-1", 1),
        ("llw(3 abs(2 + t))", "-2", 6),
    ],
)
def test_condition7_is_proved(loss, start, line):
    known = facts(loss, "all", harmonic(start))
    assert properties(known)["condition7"] and len(known.bounds) == (3 if line else 1)
    assert not line or known.bounds[-1][0] == ("*", line, "eps")
    assert properties(known).get("order_preserving") is (False if line else None)
    assert "order_preserving" not in properties(facts(loss, 2, harmonic(start)))


@pytest.mark.parametrize(
    ("loss", "start", "reason"),
    [
        ("ova(exp)", None, "LLW form"),
        ("llw(exp) on real", None, "sum zero"),
        ("llw(hinge) on sum-zero,[-1,1]", "-1", "sum zero"),
        ("llw(hinge) on sum-zero,[-inf,1]", "-1", "sum zero"),
        ("llw(sigmoid)", None, "convex"),
        ("llw(ramp)", "-1", "convex"),
        ("llw(hinge(t) - (-t - 2)_+^2)", "-1", "phi was not shown to be convex"),
        ("llw((1 - t)^2)", "1", "rise at 0"),
        ("llw(max(0, t))", "0", "rise at 0"),
        ("llw(kink(1/2))", "-1", "differentiable"),
        ("llw(kink(1/2))", "1/2", "may rise before"),
        ("llw((1+t)^2 + (2t-1)_+^2)", "-1", "at a join"),
        ("llw(e^t + e^(10t)/100)", None, "1/phi'"),
    ],
)
def test_hypothesis_of_the_harmonic_rule(loss, start, reason):
    refused(reason, loss, "all", harmonic(start))


@pytest.mark.parametrize("loss", ["ww(exp)", "3*ww(exp(2t))", "q[y]^(-1/2)", "1/s[y] on simplex"])
def test_power_is_proved(loss):
    assert facts(loss, "all", POWER).bounds


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        ("1/s[y] on positive", "simplex"),
        ("1/q[y] + sum(q^2)", "simplex"),
        ("-1/q[y]", "positive multiple"),
        ("1/q[y] - q[y]", "positive multiple"),
        ("q[y]^2", "negative power"),
        ("1/(1 + s[y]) on simplex", "negative power"),
        ("exp(q[y])", "negative power"),
        ("ww(exp)/K", "depends on K"),
    ],
)
def test_hypothesis_of_the_power_rule(loss, reason):
    refused(reason, loss, 3, POWER)


def test_margin_gives_calibration_only_with_a_core():
    assert not properties(facts("ww(hinge)", 2, MARGIN))
    assert properties(facts("ww(exp)", 2, MARGIN | {"core": LINE})) == {"calibrated": True}
    refused("rise strictly", "ww(hinge)", 2, MARGIN | {"core": ["-1/2", "1/2"]})


@pytest.mark.parametrize(
    ("loss", "classes", "reason"),
    [
        ("ww(hinge)", 3, "two classes"),
        ("ww(hinge)", "all", "for one K"),
        ("entry(y, 1, 2)*ww(hinge)", 2, "names a class"),
        ("ww(zero_one)", 2, "jump"),
        ("ww(hinge) on [-1,1]", 2, "bounded"),
        ("ova(hinge)", 2, "common shift"),
        ("ww(exp(-t))", 2, "lead"),
        ("llw(abs(1 + t) + 9 (-t - 2)_+)", 2, "lead"),
        ("llw(t - t^3 + t^4) on sum-zero,[-2,3]", 2, "lead"),
    ],
)
def test_hypothesis_of_the_margin_rule(loss, classes, reason):
    refused(reason, loss, classes, MARGIN)


@pytest.mark.parametrize(
    "text", ["eps^2/2", "eps^2/2 + eps^4/12", "eps^2/K", "2 delta_binary(eps/2)"]
)
def test_closed_form_proves_a_tight_bound(text):
    assert len(facts(SOFTMAX, "all", decoupled(), closed_form(text)).bounds) == 2


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (closed_form("eps^2/2 + eps^3/100"), "does not follow"),
        (closed_form("(1/2 + 1e-30) eps^2"), "does not follow"),
        (closed_form("K eps^2/100"), "no exact form"),
        (closed_form("step(eps - 1)"), "jump"),
        (closed_form("0/(1 - eps)"), "defined"),
        (closed_form("delta_binary(1)/2"), "may reach 1|too close|not shown"),
        (closed_form(given=bound("2 delta_binary")), "given bound"),
        (closed_form(score=["*", "2", ["log", "t"]]), "be best"),
        (closed_form(score="0"), "to rise"),
        (closed_form(cuts=["1/2", "1/4"]), "empty"),
        (closed_form(form="margin"), "common shift"),
    ],
)
def test_hypothesis_of_the_closed_form(proof, reason):
    refused(reason, SOFTMAX, "all", decoupled(), proof)


def test_closed_form_uses_a_bound_on_its_own_range_only():
    first = closed_form(eps=["1/4", "1/2"])
    for ends in (["0", "1/2"], ["1/4", "1"]):
        refused(
            "given bound",
            SOFTMAX,
            3,
            decoupled(),
            first,
            closed_form(given=first["bound"], eps=ends),
        )


def test_closed_form_of_a_margin_loss_is_not_doubled():
    form = {"form": "margin", "score": ["+", ["*", "2", "t"], "-1"]}
    assert facts("llw(squared)", 2, MARGIN, closed_form("eps^2", **form)).bounds
    refused("does not follow", "llw(squared)", 2, MARGIN, closed_form("1.01 eps^2", **form))


def test_power_needs_admissibility_at_both_class_counts():
    for admissible in ([2], [3]):
        refused("bounded below", "ww(exp)", 3, POWER, admissible=admissible)


@pytest.mark.parametrize(
    ("scores", "reach"),
    [
        ("sum-zero,[-1,5]", 1),
        ("sum-zero,[-5,1]", 1),
        ("simplex", 0.5),
        ('{"max": "1", "sum": "1"}', 0.5),
    ],
)
def test_margin_ranges_over_the_score_set_only(scores, reach):
    assert margin(facts(f"ww(exp) on {scores}", 2)).interval.hi == reach
