"""The quantities of the paper's theorems stay enclosed when little is known."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import SMALL, extend, facts, holds, real, refused

from rigorous_calib._trusted.claims.facts import (
    BinaryLine,
    BinaryPoint,
    Property,
    properties,
    values,
)
from rigorous_calib._trusted.paper.readings import SHIFTED, readings_of

# Its curvature is 2.63, which the fixture `rough` knows to within 1.
FOGGY = f"zhang(-t, (2 + 1000 {SMALL}) t^2/2)"
CURVATURE = 2 + 1000 * mp.log(mp.log(mp.mpf("2.72")))
CONCAVITY = {"rule": "concavity", "core": ["-1", "2"], "least": "1/4"}
AGAINST = {"rule": "against_condition7", "p": "1/2", "shift": "1/5", "level": "1/5"}
AGAINST |= {"bracket": ["1/7", "1/50"]}
RAY = {"rule": "unbounded", "classes": 3, "label": 0, "scores": ["0"] * 3}
RAY |= {"direction": ["1", "0", "0"]}


@pytest.mark.parametrize(
    ("reason", "loss", "step"),
    [
        ("any probability", f"zhang(-t, t^2/2 - {SMALL} t)", CONCAVITY | {"at": "0"}),
        ("any probability", f"zhang(-t, t^2/2 + {SMALL} t)", CONCAVITY | {"at": "1"}),
        ("cost less", "llw((1+t)^2 + 10 t^4 + 0.032582*e*max(0, -t))", AGAINST),
        ("stays finite", "sigmoid(s[y]) - exp(9000)", RAY),
        ("from 0 to 2", "-s[y]", RAY | {"label": 3}),
    ],
)
def test_near_miss(rough, reason, loss, step):
    refused(reason, loss, 3, step)


def test_constant_of_theorem_3_9(rough):
    step = CONCAVITY | {"core": ["-1", "2000"], "at": "1"}
    (c,) = values(facts(f"zhang(-t, ({SMALL} + 1/100) t^2/2)", 3, step)).values()
    assert holds(c, mp.sqrt(1000 / (8 * (CURVATURE + 8))))


def zeta(loss, eps, means, guess, *given):
    """`guess` gives the witness for a probability, and its distance from the mean."""
    eps = mpq(eps)
    witnesses = [[guess(m + u, u) for u in (0, eps / 2, -eps / 2)] for m in map(mpq, means)]
    scores = [[[str(t - 1), str(t), str(t + 1)] for t in each] for each in witnesses]
    step = {"rule": "pairs", "eps": str(eps), "means": means, "scores": scores}
    (found,) = values(extend(facts(loss, 3).adding(given), [step])).values()
    return found


@pytest.mark.parametrize("given", [(), (Property("condition8"),)])
@pytest.mark.parametrize(
    "guess",
    [lambda q, u: q, lambda q, u: q + (u == 0), lambda q, u: q + (u != 0)],
    ids=["best", "poor tie", "poor pair"],
)
@pytest.mark.parametrize(("eps", "means"), [("1/2", ["1/4", "1/2"]), ("1", ["1/2"])])
def test_zeta_with_poor_witnesses(given, guess, eps, means):
    """J = eps^2/4 at every mean."""
    found = zeta("zhang(-t, t^2/2)", eps, means, guess, *given)
    assert found.lo <= mpq(eps) ** 2 / 4 <= found.hi


def test_zeta_with_a_poorly_known_loss(rough):
    found = zeta(FOGGY, "1", ["1/2"], lambda q, u: q * mpq(3, 5), Property("condition8"))
    assert holds(found, 1 / (4 * CURVATURE))


def test_zeta_takes_the_upper_end_of_the_risk_of_a_witness(rough):
    """Only the best score for the probability 1 lies where the loss is poorly known."""
    loss = f"zhang(-t, t^2/2 + max(0, t - 3/4)^2 + 1000*{SMALL}*max(0, t - 3/4)^2)"
    best = mpq("0.8087")
    found = zeta(loss, "1", ["1/2"], lambda q, u: min(q, best), Property("condition8"))
    t = real(best)
    assert real(found.lo) <= -1 / 4 + t - t * t / 2 - (CURVATURE - 1) * (t - 3 / 4) ** 2


def test_means_that_leave_a_part_out_give_no_lower_end():
    assert zeta("zhang(-t, t^2/2)", "1/2", ["2/5", "1/2"], lambda q, u: q).lo == 0


def test_gaps_of_llw_with_a_loose_delta_binary():
    loose = [
        BinaryLine(mpq(0), mpq(0)),
        BinaryPoint(mpq(1, 3), mpq(1, 9)),
        BinaryPoint(mpq(1), mpq(9)),
    ]
    known = facts("llw(squared)", 3).adding([*loose, Property("condition7")])
    known = extend(known, [{"rule": "llw_gaps", "eps": "1/2", "at": ["1/2", "1/2", "0"]}])
    assert [(x.lo, x.hi) for x in values(known).values()] == [(0, mpq(1, 6))] * 2
    assert "condition4" not in properties(known)


def test_conditions_of_sparsemax_are_about_its_shifts():
    known = facts("sparsemax", 3).adding([Property("condition1")])
    assert readings_of({"condition1"}, known) == [SHIFTED]
