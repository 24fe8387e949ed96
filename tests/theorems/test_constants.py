"""The rules `smooth_gain`, `reciprocal`, `homogeneous` and `dominated`, and their claims."""

import json
import random
from functools import cache
from pathlib import Path

import jsonschema
import pytest
from gmpy2 import mpq
from proofs import bound, facts, problem, refused
from sampling import document, sampled_excess

import rigorous_calib as rc
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.inequalities.boxes import Unproved, prove
from rigorous_calib._search.method import Width
from rigorous_calib._search.pointwise.admissible import admit
from rigorous_calib._search.theorems.constants import POSITIVE
from rigorous_calib._search.theorems.parabolas import best_parabola
from rigorous_calib._search.theorems.sources import SmoothGain
from rigorous_calib._trusted.claims.bands import Bands, Binary
from rigorous_calib._trusted.claims.bound import expand
from rigorous_calib._trusted.theorems.slices import slice_goals

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/certificate.schema.json").read_bytes())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
RECIPROCAL = {"rule": "reciprocal"}


def homogeneous(exponent):
    return {"rule": "homogeneous", "exponent": exponent}


@pytest.mark.parametrize(
    ("claim", "loss", "classes", "rule"),
    [
        ("eps^2/(2*K^0.7)", "gce(0.7)", "all", "gain"),
        ("eps^2/4 + eps^4/3", "softmax + 2*mae", 1000, "dominated"),
        ("eps/10", "mae + gce(2)", 10, "gain"),
        ("eps/K", "mae", "all", "homogeneous"),
        ("eps/(2*K^2)", "(1 - q[y]^2)/2", "all", "homogeneous"),
        ("eps/(3*K^3)", "gce(3)", "all", "dominated"),
        ("2*(sqrt(1 + eps^2) - 1)/sqrt(K)", "gce(1/2)", "all", "homogeneous"),
        ("delta_binary", "1/q[y] - log(q[y])", "all", "reciprocal"),
        ("eps^2/2", "ww(squared_hinge)", 3, "smooth_gain"),
        ("eps^2/3", "ova(softplus(t) + exp(t))", "all", "concavity"),
    ],
)
def test_claim_is_proved_down_to_zero(claim, loss, classes, rule):
    verdict = rc.prove(f"delta_max >= {claim}", loss, classes)
    assert verdict.verdict == "proved"
    assert rule in verdict.to_json()["rules"]
    VALIDATOR.validate(document(verdict))


def test_undecided_bound_says_why_and_what_holds():
    verdict = rc.prove("delta_max >= eps^2/2", "ww(squared)", 4)
    assert verdict.verdict == "undecided"
    assert "does not favour the one that rises" in verdict.reason
    assert "unchecked: the search believes the bound" in verdict.reason
    assert "[1/10, 1]" in verdict.instead


def test_llw_of_logistic_is_enclosed_closely_at_many_classes():
    found = rc.delta_max("llw(logistic)", 1000, "1/4", tol="1/1000")
    assert found.lower >= 0.95 * found.upper


@pytest.mark.parametrize(
    ("loss", "classes", "eps"), [("mae + gce(2)", 10, "1/4"), ("gce(2)", 1000, "1/1000000")]
)
def test_separable_loss_that_is_not_convex_gets_a_positive_lower_bound(loss, classes, eps):
    draft = Draft.of(problem(loss, classes))
    POSITIVE.enclosure(draft, Width(mpq(eps), mpq(0)), Budget())
    assert draft.known.lower(mpq(eps)) > 0


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        ("mae", "never to rise"),  # 1/|psi'| is convex, yet delta_max = eps/K
        ("gce(1/2)", "never to rise"),
        ("-2*log(q[y]) + 2*q[y] - q[y]^2/2", "convex"),
        ("q[y]", "to fall"),
        ("1/q[y] + max(1/2 - q[y], 0)", "kink"),
        ("1/q[y] + sum(q[k]^2 for k)", "not psi"),
        ("1/q[y]/K", "depends on K"),
        ("ww(exp) on [-1,1]", "not of the form"),
        ("zzh(exp)", "not psi"),
    ],
)
def test_hypothesis_of_the_reciprocal_rule(loss, reason):
    refused(reason, loss, 3, RECIPROCAL)


@pytest.mark.parametrize("granted", [(2,), (3,)])
def test_reciprocal_rule_needs_both_counts_admissible(granted):
    refused("bounded below", "1/q[y]", 3, RECIPROCAL, admissible=granted)


@pytest.mark.parametrize(
    ("loss", "exponent", "reason"),
    [
        ("gce(1/2)", "1/3", "not that power"),
        ("gce(1/2) + mae", "1", "not that power"),
        ("mae", "0", "not that power"),
        ("q[y]^2", "2", "does not fall"),
        ("mae + sum(q[k]^3 for k)", "1", "not psi"),
        ("-s[y] on [0,1]", "1", "not psi"),
    ],
)
def test_hypothesis_of_the_homogeneous_rule(loss, exponent, reason):
    refused(reason, loss, 3, homogeneous(exponent))


@pytest.mark.parametrize("r", ["-1/2", "7/10", "1", "3"])
def test_homogeneous_bound_is_delta_binary_at_two_classes_and_holds_at_three(r):
    loss, draw, eps = f"-q[y]^({r})/({r})", random.Random(0), mpq(1, 5)
    for p in [(0.6, 0.4), (0.4, 0.2, 0.4)]:
        known = facts(loss, len(p), homogeneous(r))
        sampled = sampled_excess(loss, p, [1], draw)
        for formula, _ in known.bounds:
            value = float(Bands(Binary(known), eps, eps)[expand(formula, len(p))[0]].whole.lo)
            assert value <= sampled + 1e-3
            assert len(p) > 2 or mpq(r) > 1 or value == pytest.approx(sampled, abs=1e-3)


def dominated(claim, eps=("0", "1"), given=None):
    formula = given or ["*", "1", ["^", "2", "0"], ["^", "K", "-1"], "eps"]
    proof = [["times", 1, "1"], ["exact"]]
    step = {"given": formula, "bound": bound(claim), "eps": list(eps), "proof": proof}
    return {"rule": "dominated", **step}


def test_dominated_bound_may_touch_the_given_one():
    assert len(facts("mae", "all", homogeneous("1"), dominated("log(1 + eps)/K")).bounds) == 2


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (dominated("(exp(eps) - 1)/K"), "it fails"),
        (dominated("eps/2"), "it fails"),
        (dominated("eps/K", given=bound("eps")), "was not shown on the range"),
        (dominated("delta_binary/K"), "not explicit"),
        (dominated("(eps + [eps >= 1])/K"), "may jump"),
        (dominated("1/K", eps=("1/2", "1/2")), "one point"),
        (dominated("eps/K*(eps - 1/2)/(eps - 1/2)"), "defined"),
    ],
)
def test_hypothesis_of_the_dominated_rule(step, reason):
    refused(reason, "mae", "all", homogeneous("1"), step)


def smooth(**changes):
    numbers = {"constant": "1/2", "end": "1", "reach": "3/10"}
    return {
        "rule": "smooth_gain",
        "coordinates": "scores",
        **numbers,
        "proofs": _proofs(),
    } | changes


@cache
def _proofs():
    goals = slice_goals(problem("ww(squared_hinge)", 3), False, mpq(1, 2), mpq(1), mpq(3, 10))
    return [prove(goal, Budget()) for goal in goals]


def test_smooth_gain_gives_its_parabola():
    ((formula, on),) = facts("ww(squared_hinge)", 3, smooth()).bounds
    assert (formula[1], on.lo, on.hi) == (mpq(1, 2), 0, 1)


@pytest.mark.parametrize(
    ("loss", "classes", "changes", "reason"),
    [
        ("ww(hinge)", 3, {}, "kink"),
        ("softmax + max(q)/10", 3, {}, "kink"),
        ("softmax + sqrt(sum(s[k]^2 for k))/10", 3, {}, "kink"),
        ("ww(squared_hinge) + sum(abs(s[k])^(3/2) for k)", 3, {}, "curvature"),
        ("entry(y,1,2,5)*ww(squared_hinge)", 3, {}, "names a class"),
        ("ww(squared_hinge) on [-1,1]", 3, {}, "bounded"),
        ("ww(squared_hinge)", "all", {}, "for one K"),
        ("ww(squared_hinge)", 13, {}, "at most"),
        ("ww(squared_hinge)", 3, {"constant": "0"}, "does not rise"),
        ("ww(squared_hinge)", 3, {"end": "2"}, "does not rise"),
        ("ww(squared_hinge)", 3, {"reach": "0"}, "not positive"),
        ("ww(squared_hinge)", 3, {"constant": "2", "end": "1/4"}, "it fails"),
        ("ww(squared_hinge)", 3, {"proofs": []}, "entries"),
        ("ww(squared_hinge)", 3, {"coordinates": "simplex", "reach": "1/7"}, "more than q"),
        ("mae", 3, {"coordinates": "simplex", "reach": "1/6"}, "leaves the simplex"),
        ("mae", 2, {"coordinates": "simplex", "reach": "1/6"}, "two classes"),
    ],
)
def test_hypothesis_of_the_smooth_rule(loss, classes, changes, reason):
    refused(reason, loss, classes, smooth(**changes))


def test_smooth_rule_needs_admissibility():
    refused("bounded below", "ww(squared_hinge)", 3, smooth(), admissible=())


@pytest.mark.parametrize(
    ("loss", "failing"),
    [
        ("q[y]*(q[y] - 3/5)^2 - q[y]/20 + 9*max(q[y] - 2/3, 0)^2", 0),
        ("sum(q[k]^2 for k)/100 - (q[y] - 1/3)^3", 1),
        ("mae + 1000*sum(q[k]^2 for k)", 2),
        ("mae + 1000*sum(q[k]^2 for k)", 3),
    ],
)
def test_each_inequality_of_the_smooth_rule_can_fail(loss, failing):
    goals = slice_goals(problem(loss, 3), True, mpq(1, 100), mpq(1, 10), mpq(1, 20))
    with pytest.raises(Unproved):
        prove(goals[failing], Budget(), 200, rewrites=False)


@pytest.mark.parametrize("seed", (1, 2))
def test_smooth_parabola_is_under_sampled_excess_risks(seed):
    draw = random.Random(seed)
    a, b = draw.randint(1, 8), draw.randint(1, 8)
    loss = [
        f"ww(max(0, {a}/4 + t)^2 + {b}/4*softplus(t))",
        f"1 - q[y]/({a}/2 + sum(q[k]^2 for k)) + {b}/8*mae",
    ][seed % 2]
    draft = Draft.of(problem(loss, 3))
    assert admit(draft, 3)
    _, claim = best_parabola(draft, SmoothGain(draft, Budget()), mpq(1, 5), Budget())
    for p in [(0.6, 0.4, 0), (0.4, 0.2, 0.4)]:
        assert claim.bound[1] * 0.2**2 <= sampled_excess(loss, p, [1], draw) + 1e-4
