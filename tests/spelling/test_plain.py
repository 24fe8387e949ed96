"""Losses as people write them get the answers of their plain spellings."""

from fractions import Fraction

import pytest
from proofs import problem

import rigorous_calib as rc
from rigorous_calib._search.spelling.plain import plainly

STABLE = "log(sum(exp(s - max(s)))) + max(s) - s[y]"


@pytest.mark.parametrize(
    ("written", "plain", "classes"),
    [
        (STABLE, "softmax", 1000),
        ("-log(exp(s[y] - max(s))/sum(exp(s - max(s))))", "softmax", 3),
        ("0.1*softmax + 9*mae", "9*(1 - q[y]) - log(q[y])/10", 3),
        ("1 - exp(s[y])/sum(exp(s))", "mae", 3),
        ("ova(max(t, 0) + log(1 + exp(-abs(t))))", "ova(logistic)", 100),
        ("ww(log(1 + exp(t)) if t < 0 else t + log(1 + exp(-t)))", "ww(logistic)", 3),
        ("ova((1 + t)_+^2 if t < 1 else 4*t)", "ova(modified_huber)", 100),
        ("llw(1 + t if t > -1 else 0)", "llw(hinge)", 3),
        ("ova(exp(t) if t < 0 else 1 + t + t*sqrt(t))", "ova(exp(min(t, 0)) + t_+ + t_+^1.5)", 3),
    ],
)
def test_both_spellings_reach_one_value(written, plain, classes):
    a, b = (rc.delta_max(x, classes, "1/4", "1e-3") for x in (written, plain))
    assert a.shortfall is None
    assert max(a.lower, b.lower) <= min(a.upper, b.upper)
    assert rc.verify(a, "mpfr").loss == a.certificate.checked.loss != b.certificate.checked.loss


@pytest.mark.parametrize(
    "loss", ["softmax", "ww(exp)", "ww(sigmoid)", "cs(hinge)", "ova([t >= 0])", "mae"]
)
def test_a_plain_loss_is_left_alone(loss):
    assert plainly(problem(loss)) == problem(loss)


def test_a_claim_is_proved_for_every_class_count():
    assert rc.prove("calibrated", STABLE, "all")
    assert rc.prove("delta_max >= eps^2/2", STABLE, "all")


def test_a_respelled_proof_resumes():
    first = rc.delta_max("softmax + mae", 3, "1/4", "1e-2")
    later = rc.delta_max("softmax + mae", 3, "1/4", "1e-4", resume=first.certificate)
    assert first.lower <= later.lower <= Fraction("0.0698210326") <= later.upper <= first.upper


def test_a_branch_that_is_undefined_where_it_is_taken_is_refused():
    with pytest.raises(rc.InputError, match="undefined"):
        rc.delta_max("ova(exp(t) if t < -1 else 1 + sqrt(t))", 3, "1/4")


def test_a_padded_log_has_a_floor_at_many_classes():
    assert rc.delta_max("-log(q[y] + 1e-7)", 100, "1/4", "1e-2").shortfall is None


def test_a_clipped_probability_is_never_0():
    assert rc.delta_max("-log(min(q[y], 0.9))", 3, "1/4", "1e-2").shortfall is None
    with pytest.raises(rc.InputError, match="undefined"):
        rc.delta_max("-log(min(q[y], s[y]^2 + [s[y] > 1]))", 3, "1/4", "1e-2")
