"""Each hypothesis of `rescaled`, and the identity that it rests on."""

import pytest
from gmpy2 import mpq
from proofs import rejected

from rigorous_calib._language import read_loss
from rigorous_calib._trusted.checker.facts import Bound, Facts
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.claims.facts import properties
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.expansion import Expansion
from rigorous_calib._trusted.families.rules.rescaled import without_parameters
from rigorous_calib._trusted.formulas.graph import constant
from rigorous_calib._trusted.formulas.ranges import Ranges
from rigorous_calib._trusted.formulas.tree import from_json
from rigorous_calib._trusted.rewrites.standard import STANDARD
from rigorous_calib._trusted.words.formulas import show

from .helpers import document, family

INVERSE = ["^", "m", "-1"]


def taken_apart(problem, stretch):
    return without_parameters(problem, from_json(stretch, "", problem.leaves))


def value(formula, scores):
    node = Expansion(STANDARD, {"K": constant(3)}, list(map(constant, scores))).node(formula)
    return float(Ranges(())[node].lo)


@pytest.mark.parametrize(
    ("loss", "stretch", "b", "w"),
    [
        ("ww((m + t)_+)", "m", 3, 3),
        ("llw((2*m + t)_+^2)", "m", 3, 36),
        ("ova(softplus(m*t)/m)", INVERSE, mpq(1, 3), 1 / 3),
        ("cs(abs(m + t))/K", "m", 3, 3),
        ("-m*log(q[y])", "1", 1, 3),
        ("(-m)^3*(q[y] - 1)", "1", 1, 27),
    ],
)
def test_loss_is_its_weight_times_the_plain_one(loss, stretch, b, w):
    _, plain = taken_apart(family(loss, m=[1, 4]), stretch)
    at_three = read_loss(loss.replace("m", "3"))
    for scores in ([mpq(1), mpq(-3), mpq(2)], [mpq(-1, 3), mpq(1, 2), mpq(0)]):
        stretched = value(at_three.formula, [b * x for x in scores])
        assert stretched == pytest.approx(w * value(plain.loss, scores))


@pytest.mark.parametrize(
    ("loss", "scores", "ends", "stretch", "reason"),
    [
        ("ww((m + t)_+)", None, [0, 1], "m", "may be 0"),
        ("ww((m + t)_+)", None, [-2, -1], "m", "not positive"),  # it would reverse the order
        ("ww(hinge)*m", None, [1, 2], "-1", "not positive"),
        ("ww((m + t)_+)", "[-1,1]", [1, 2], "m", "changes the score set"),
        ("(m - s[y])_+", "simplex", [1, 2], "m", "changes the score set"),
        ("(m - s[y])_+ - m*q[y]", None, [1, 2], "m", "changes q"),
        ("ww((m + t)_+) + ww(exp)", None, [1, 2], "m", "do more than rescale"),
        ("softmax + m*mae", None, [1, 2], "1", "do more than rescale"),
        ("1 - q[y]^m", None, [1, 2], "1", "do more than rescale"),
        ("m*softmax", None, [-1, 1], "1", "may be 0"),
    ],
)
def test_each_hypothesis_is_needed(loss, scores, ends, stretch, reason):
    with pytest.raises(Rejected, match=reason):
        taken_apart(family(loss, scores=scores, m=ends), stretch)


def test_stretch_is_in_the_parameters_alone():
    with pytest.raises(Rejected, match="not a fraction"):
        after(
            Facts(family("ww((m + t)_+)", m=[1, 2])),
            {"rule": "rescaled", "stretch": "K", "steps": []},
        )


def test_plain_loss_must_be_admissible():
    damaged = document("delta_max >= eps/2", "ww((m + t)_+)", 2, "m in [1/2,2]")
    damaged["proof"][0]["steps"][0]["steps"] = []
    rejected(damaged, "bounded below")


def test_bound_takes_the_weight():
    """At m = 1/4 the claim is false, though it is true of the plain loss."""
    damaged = document("delta_max >= eps/2", "ww((m + t)_+)", 2, "m in [1/2,2]")
    damaged["statement"]["parameters"] = damaged["proof"][0]["parameters"] = {"m": ["1/4", "2"]}
    rejected(damaged, "does not follow")


def test_only_what_the_plain_loss_has_carries_over():
    inner = [{"rule": "termwise"}]
    step = {"rule": "rescaled", "stretch": "m", "steps": inner}
    known = after(Facts(family("ww((m + t)_+)", m=[1, 2])), step)
    assert known.is_admissible(3) and not properties(known) and not known.bounds


def test_delta_binary_scales_with_the_loss():
    proof = document("delta_max >= delta_binary", "m*softmax", "all", "m in [1/2,2]")["proof"]
    (step,) = proof[0]["steps"]
    bound = {"rule": "compare", "bound": ["*", "1/2", ["delta_binary", "eps"]], "eps": ["0", "1"]}
    step["steps"].append(bound | {"cuts": []})
    known = after(Facts(family("m*softmax", "all", m=["1/2", 2])), step)
    assert [show(x.formula) for x in known.every(Bound)] == ["delta_binary(eps)"]
