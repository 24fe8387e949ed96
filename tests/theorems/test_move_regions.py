"""The readings of a loss agree with its formula, and real scores lie in the boxes of the goals."""

import math
import random

import pytest
from formula_values import softmax, value
from gmpy2 import mpq
from proofs import function, problem

from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.inequalities.derivatives import SMOOTH, switches
from rigorous_calib._trusted.inequalities.goals import Above
from rigorous_calib._trusted.inequalities.spans import Enclosures, Span
from rigorous_calib._trusted.separable.sums import COUNT, SHIFT, Y
from rigorous_calib._trusted.theorems.move.coupled import coupled
from rigorous_calib._trusted.theorems.move.differences import pairwise
from rigorous_calib._trusted.theorems.move.regions import exponent, others, share, vectors
from rigorous_calib._trusted.theorems.move.tails import is_coercive

Q = {"sharpness": "1"}
READINGS = [
    ("focal(2)/sum(-(1-q[k])^2*log(q[k]) for k) + label_smoothing(1/3)", Q),
    ("(q[y] - 1/9)^3/sum((q[k] - 1/9)^3 for k) + sum(log(q[k]) + q[k] for k)", Q),
    ("q[y]^2/sum(q[k]^2 for k)^2 + sum(q[k]*(1 - q[k])^4 for k != y)^2", Q),
    ("sum(q[k]/(1-q[y])*log(q[k]/(1-q[y])) for k != y) + sum(s[k]^2 for k != y)/K", Q),
    ("log(-q[y]/(q[y] - 2)) + log(exp(s[y] - 1) + sum(exp(s[k]) for k != y))", Q),
    ("logsumexp(2*(s[k] - [k==y]) for k) - 2*s[y] + q[y]", {"sharpness": "2"}),
    ("softmax + sum(s[k] + max(0, 1/K + s[k]) for k != y) + log(sum(exp(-s[k]) for k))", {}),
    ("sum(s[k]*s[y] + exp(s[k] + 1/K) for k != y) on sum-zero", {"origin": ["^", "K", "-1"]}),
]


def at(node, values):
    return float(Enclosures({x: Span(mpq(v), mpq(v)) for x, v in values.items()})[node].lo)


def scores(rng):
    s = [rng.gauss(0, rng.choice([0.1, 3])) for _ in range(rng.choice([2, 3, 6]))]
    return [x - sum(s) / len(s) for x in s]


def coordinates(s, keys):
    if "sharpness" not in keys:
        return [x - ("origin" in keys) / len(s) for x in s], 0
    b = int(keys["sharpness"])
    t = softmax([b * x for x in s])
    return t, s[0] - math.log(t[0]) / b


def variables(form, t, own, shift):
    values = {COUNT: len(t), SHIFT: shift, Y: own}
    for total, term in form.sums.items():
        whole, part = (sum(at(term, values | {T: x}) for x in xs) for xs in (t, [own]))
        rest = math.log(whole / part) if exponent(form, total) else whole - part
        values |= {total: whole, others(total): rest, share(total): part / (whole or 1)}
    return values


@pytest.mark.parametrize(("loss", "keys"), READINGS)
def test_each_spelling_is_the_loss_and_its_box_holds_the_scores(loss, keys):
    rng, form = random.Random(0), coupled(problem(loss, "all"), keys)
    region, case = vectors(form), [Above(form.loss)]
    for _ in range(8):
        s = scores(rng)
        t, shift = coordinates(s, keys)
        wanted = pytest.approx(value(form.problem.loss, s, 0), rel=1e-6, abs=1e-6)
        for goal, own in ((region.at_classes, t[0]), (region.between, (t[0] + t[1]) / 2)):
            (box, cases), values = goal(region.each, case), variables(form, t, own, shift)
            for (claim,) in cases:
                assert own != t[0] or at(claim.node, values) == wanted
                for x in (x for x in values if x.variables <= claim.node.variables):
                    assert box[x].lo <= values[x] + 1e-9 and values[x] - 1e-9 <= box[x].hi


def test_others_have_no_range_between_two_scores_if_their_term_is_not_monotone():
    form = coupled(problem("sum(q[k]*(1 - q[k]) for k != y)^2"), Q)
    region, (total,) = vectors(form), form.sums
    assert region.box(region.each, is_between=False)[others(total)].lo >= 0
    assert region.box(region.each, is_between=True)[others(total)].lo < -(10**9)


@pytest.mark.parametrize(
    "loss", ["ww(logistic)/K + softmax", "sum(3 - sigmoid(s[y] - s[k]) for k)^2 + ww(exp)"]
)
def test_pairwise_terms_add_up_to_the_loss_but_for_a_constant(loss):
    rng, asked = random.Random(0), problem(loss, "all")
    terms, _ = pairwise(asked)

    def difference(s):
        found = value(asked.loss, s, 0)
        for outer, total, phi in terms:
            whole = sum(at(phi, {COUNT: 4, T: x - s[0]}) for x in s[1:])
            found -= at(outer, {COUNT: 4, total: whole})
        return found

    first, *rest = (difference([rng.gauss(0, 1) for _ in range(4)]) for _ in range(4))
    assert rest == pytest.approx([first] * 3, abs=1e-9)


@pytest.mark.parametrize(
    ("phi", "grows"),
    [
        ("max(0, t)*sigmoid(t)", True),
        ("softplus(t)*(-sigmoid(t) - 1)*(-2 + sigmoid(t))", True),
        ("exp(t)*sigmoid(-t)", False),
        ("exp(t) - 2*sinh(t)", False),
        ("max(0, -t)", False),
        ("-log(1 + t^2)", False),
    ],
)
def test_growth_is_shown_only_where_it_holds(phi, grows):
    assert is_coercive(coupled(problem(f"llw({phi})"), {}), 1) == grows


@pytest.mark.parametrize(
    ("text", "is_smooth"),
    [
        ("max(0, T)^2*exp(max(0, T))", True),
        ("T*exp(max(0, T - 1))^2", False),
        ("max(0, T)^2*exp(max(0, T)) + max(0, T)", False),
        ("max(0, T)^(3/2)*log(abs(T))", False),
        ("max(0, T)^2*exp(1/T + max(0, T))", False),
    ],
)
def test_a_flat_factor_irons_out_only_its_own_kink(text, is_smooth):
    assert (not switches(function(text), T.variables, SMOOTH)) == is_smooth
