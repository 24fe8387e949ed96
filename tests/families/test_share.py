"""Each hypothesis of `share`, and its constant against the certified truth."""

import pytest
from proofs import rejected

import rigorous_calib as rc
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.theorems.move.proofs import Unmet, proofs_of
from rigorous_calib._trusted.checker.facts import Facts
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.families.rules.share import hypotheses

from .helpers import document, family, granted

STEP = {"rule": "share", "sharpness": "1", "constant": "1/100"}
PLAIN_MOVE = ["1", "1", "1", "1"]


def failing(loss, ends, classes="all", **keys):
    """The names of the hypotheses that are not proved."""
    names = set()
    for hypothesis in hypotheses(granted(family(loss, classes, a=ends)), STEP | keys):
        try:
            proofs_of([hypothesis], {}, Budget(), 150, "move" not in keys)
        except Unmet:
            names.add(hypothesis.name)
    return names


def test_pinsker_is_reached_and_not_passed():
    assert not failing("softmax + a*mae", [0, 10], constant="1/2")
    assert failing("softmax + a*mae", [0, 10], constant="501/1000") == {"gain"}
    assert failing("softmax + a*mae", [0, 1], constant="51/100", move=PLAIN_MOVE) == {"gain"}
    assert not failing("softmax + a*mae", [0, 1], constant="2/5", move=PLAIN_MOVE)


def test_smoothing_costs_its_square():
    assert failing("label_smoothing(a)", ["1/4", "1/2"], constant="13/100") == {"gain"}
    assert not failing("label_smoothing(a)", ["1/4", "1/2"], constant="12/100")


@pytest.mark.parametrize(
    ("name", "loss", "ends", "keys"),
    [
        ("defined", "softmax + 0*log(q[y] - a)", ["1/4", "1/2"], {}),
        ("prior", "softmax + a*sum(log(q[k]) for k)/K", ["1/10", "1/5"], {}),
        ("smooth", "softmax + (a - q[y])_+", ["1/4", "1/3"], {}),
        ("falls", "softmax - a*mae", ["11/10", "6/5"], {"move": ["1/4", "4", "1", "1/2"]}),
        ("convex", "softmax + a*(1 - q[y]^2)", [1, 2], {}),
        ("link", "a*softmax + (1 - q[y])^2", [1, 2], {"move": ["1/2", "11/10", "1", "1"]}),
        ("link", "a*softmax", [1, 2], {"move": ["1/2", "2", "1", "3/2"]}),
        ("link", "softmax - a*mae", ["1/10", "1/5"], {}),
        ("swap", "a*softmax", [1, 2], {"move": ["1/500", "1", "501/1000", "1"]}),
        ("lowest", "softmax + a*(1 - q[y]^2)", ["1/4", "1/2"], {}),
    ],
)
def test_each_hypothesis_is_needed(name, loss, ends, keys):
    also = {"convex": {"lowest"}, "swap": {"gain"}}.get(name, set())
    assert failing(loss, ends, **keys) - also == {name}


def test_shorter_step_does_not_pass_the_best_constant():
    """That of focal(2) is under 0.1115."""
    move = {"move": ["3/8", "3/2", "15/16", "9/10"]}
    assert not failing("focal(a)", ["199/100", 2], constant="1/10", **move)
    assert failing("focal(a)", ["199/100", 2], constant="14/125", **move) == {"gain"}


def test_k_must_be_convex():
    assert "mean" in failing("softmax + a*(q[y]^3/12 - q[y])", [40, 41])


@pytest.mark.parametrize(
    ("loss", "keys", "reason"),
    [
        ("softmax + a*sum(q[k]*log(q[k]) for k)", {}, "not a multiple of psi"),
        ("softmax*(a + sum(q[k]^2 for k))", {}, "not linear in its sums"),
        ("softmax + a*sqrt(sum(q[k]^2 for k))", {}, "not linear in its sums"),
        ("softmax + a*s[y]^2", {}, "common shift"),
        ("softmax + a*sum(softplus(s[k]) for k)", {}, "common shift"),
        ("a*softmax", {"constant": "eps"}, "depends on eps"),
        ("a*softmax", {"constant": ["delta_binary", "1"]}, "not explicit"),
        ("a*softmax", {"constant": ["log", ["+", "a", "-1"]]}, "not shown to be defined"),
        ("a*softmax", {"move": ["1", "1", "3/4", "1"]}, "out of range"),
        ("a*softmax", {"move": ["1", "1/2", "1", "1"]}, "out of range"),
        ("a*softmax", {"move": ["0", "1", "1", "1"]}, "out of range"),
        ("a*softmax", {"move": ["2", "1", "3/2", "1"]}, "out of range"),
    ],
)
def test_form_is_needed(loss, keys, reason):
    step = STEP | keys | {"proofs": {}}
    with pytest.raises(Rejected, match=reason):
        after(granted(family(loss, a=[1, 2])), step)


@pytest.mark.parametrize("scores", ["[0,1]", "positive"])
def test_coordinates_must_fill_the_simplex(scores):
    step = {"rule": "share", "constant": "1/100", "proofs": {}}
    with pytest.raises(Rejected, match="fill the simplex"):
        after(granted(family("a*exp(-s[y])", scores=scores, a=[1, 2])), step)


def test_admissibility_is_needed():
    with pytest.raises(Rejected, match="bounded below"):
        after(Facts(family("a*softmax", a=[1, 2])), STEP | {"proofs": {}})


def test_overstated_constant_is_rejected():
    damaged = document("delta_max >= eps^2/2", "softmax + a*mae", "all", "a in [0,10]")
    damaged["proof"][0]["steps"][1]["constant"] = "3/5"
    rejected(damaged, "two tied classes gain enough")


def test_loss_that_is_not_convex_throughout_gets_a_shorter_step():
    found = rc.prove("delta_max >= eps^2/5", "focal(g)", "all", parameters={"g": [0.5, 0.6]})
    assert found and "move" in found.certificate.proof[0]["steps"][1]
