"""The parts of the separable rules, where an end, a border or a name could go wrong."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import SMALL, function, holds, problem, real, refused

from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS, Interval
from rigorous_calib._trusted.rewrites.standard import STANDARD
from rigorous_calib._trusted.separable.fences import Strip
from rigorous_calib._trusted.separable.form import Separable, separable
from rigorous_calib._trusted.separable.reductions import weighted_reductions
from rigorous_calib._trusted.separable.rules.separable_floor import _vertices
from rigorous_calib._trusted.separable.rules.separable_tie import _is_least
from rigorous_calib._trusted.separable.rules.separable_witness import _coordinates
from rigorous_calib._trusted.separable.sums import COUNT, Sums, Y, split
from rigorous_calib._trusted.separable.terms import Terms

POINT = {"p": ["1", "0"], "least": {"multiplier": "0", "points": [[], []]}}
WITNESS = {"rule": "separable_witness", "classes": 2, "best": 0, "predicted": 1}
WITNESS |= {"scores": ["0", "0"], "counts": [1, 1], "points": [POINT]}
TIE = {"rule": "separable_tie", "classes": 2, "counts": [1, 1], "p": ["2", "-1"]}


def terms(psi, phi, inside=REALS):
    return Terms(Separable(function(psi), function(phi), inside, None, None))


@pytest.mark.parametrize(
    ("reason", "step"),
    [
        ("must increase", WITNESS | {"points": [POINT, POINT]}),
        ("from 0 to 1", WITNESS | {"best": 2}),
        ("not a distribution", TIE | {"coordinates": ["0", "0"], "multiplier": "0"}),
    ],
)
def test_damaged_step(reason, step):
    refused(reason, "llw(hinge)", 2, step)


def test_probabilities_of_a_witness_are_enclosed(rough):
    found = _coordinates(Terms(separable(problem("mae"))), [ONE, ZERO], [1, 2])
    assert holds(found[0], mp.e / (mp.e + 2)) and holds(found[1], 1 / (mp.e + 2))


@pytest.mark.parametrize(("psi", "phi"), [("exp(-T)", "0"), ("0", "exp(-T)")])
@pytest.mark.parametrize("scores", [(0, 1), (1, 0)])
def test_risk_of_a_witness_in_a_strip_is_rounded_up(rough, psi, phi, scores):
    corner = HALF, mpq(1, 4)
    proof = {"to": "1", "witnesses": [list(map(str, scores))]}
    ((_, found),) = _vertices(Strip(terms(psi, phi), 3, [corner]), proof, {(mpq(3, 8), 0): ZERO})
    weights = (1, 1) if psi == "0" else map(real, corner)
    assert real(-found) >= sum(w * mp.exp(-t) for w, t in zip(weights, scores, strict=True))


@pytest.mark.parametrize(
    "term",
    ["T^2 - 9 max(0, T - 1)", "log(6) - log(2) - log(3) - min(1, abs(T))/10000"],
)
def test_term_that_is_lower_elsewhere(rough, term):
    assert not _is_least(function(term), NEG_INF, ZERO, INF)


@pytest.mark.parametrize("weight", [f"-{SMALL}", f"max(0, -{SMALL})"])
def test_sparsemax_needs_a_positive_weight(rough, weight):
    assert separable(problem(f"{weight}*sparsemax")) is None


def test_scores_with_a_sum_keep_their_upper_end():
    form = separable(problem('-s[y] on {"min": "0", "max": "1/2", "sum": "1"}'))
    assert form.interval.hi == HALF


def test_each_reduction_has_a_variable_of_its_own():
    loss = problem("K + sum(exp(s)) + 2*sum(s^2) + 3*sum(s^4)").loss
    rest, weights = weighted_reductions(loss, "all")
    assert rest is COUNT and [w.rational for w in weights.values()] == [1, 2, 3]
    assert len(Sums("all", None).loss(loss).variables) == 4


def test_exponential_of_a_product_does_not_split():
    with pytest.raises(Rejected, match="couples two scores"):
        split(STANDARD.exp(STANDARD.multiply(T, Y)), T)


@pytest.mark.parametrize(("way", "convex"), [("+", True), ("-", False)])
def test_kink_of_a_norm_is_judged_exactly(way, convex):
    assert terms("-T", f"T^2 {way} sqrt((T - 1)^2 + (T*sqrt(2) - sqrt(2))^2)").convex == convex


@pytest.mark.parametrize(("reason", "t"), [("not inside", 0), ("not inside", 2), ("enclosed", 1)])
def test_score_at_which_a_term_has_no_value(reason, t):
    with pytest.raises(Rejected, match=reason):
        terms("-T", "exp(9000 T)", Interval(ZERO, mpq(2))).values(mpq(t))


def test_terms_on_another_interval_are_other_terms():
    each = [terms("-T", "T^2", Interval(lo, hi)) for lo in (-ONE, ZERO) for hi in (ONE, INF)]
    assert [each.count(x) for x in each] == [1] * 4
