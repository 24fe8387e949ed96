"""What is false by less than the rounding error must not pass either."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import (
    HAIR,
    SMALL,
    bound,
    ceiling,
    concluded,
    conjugate,
    derived,
    extend,
    facts,
    function,
    holds,
    listed,
    problem,
    real,
    refused,
    step,
    upgraded,
)

from rigorous_calib._trusted.calculus.convexity import is_convex
from rigorous_calib._trusted.checker.facts import Bound, Floor
from rigorous_calib._trusted.claims.facts import (
    properties,
    values,
)
from rigorous_calib._trusted.claims.statements.risk import follows
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.graph import make, variable
from rigorous_calib._trusted.formulas.ranges import Ranges
from rigorous_calib._trusted.inequalities.signs import pieces
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.intervals.interval import REALS, Interval
from rigorous_calib._trusted.rewrites.atoms.norm import Norm
from rigorous_calib._trusted.rewrites.rules.simplex import Wall, in_probabilities
from rigorous_calib._trusted.rewrites.standard import STANDARD
from rigorous_calib._trusted.separable.form import separable
from rigorous_calib._trusted.separable.terms import Terms

NOISE = mp.mpf(10) ** -90


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        (f"1/4 + {HAIR}", ["1/2", "1/2"]),
        (f"1/4 + eps {HAIR}", ["0", "1"]),
        (f"1/4 + (1 - eps) {HAIR}", ["1/2", "1"]),
        (f"max(0, 1/4 + eps {HAIR})", ["0", "1"]),
    ],
)
def test_bound_above_the_floor_by_a_hair(text, ends):
    floor = Floor(((mpq(0), mpq(1, 4)),))
    known = facts("softmax", 3).adding([floor, Bound(mpq(1, 4), mpq(0), mpq(1))])
    with pytest.raises(Rejected, match="does not follow"):
        extend(known, [{"rule": "compare", "bound": bound(text), "eps": ends, "cuts": []}])


def test_claim_that_holds_by_a_hair_is_not_refuted():
    known = facts("softmax", 3).adding([ceiling(3, ((mpq(1), mpq(1)),))])
    failure = {"eps": "1", "classes": 3, "upper": "1", "claimed": str(1 + mpq(1, 10**45))}
    claim = {"kind": "claim", "claim": "bound", "bound": bound(f"1 - {HAIR}"), "eps": ["0", "1"]}
    with pytest.raises(Rejected, match="at least"):
        concluded(known, **claim, verdict="refuted", failure=failure)


def test_noise_bound(rough):
    offset, upper = mpq(-1), mpq(1, 2)
    assert not follows(offset, mpq(2), mpq(2929, 10000), (mpq(1), mpq(1, 2)), upper)


@pytest.mark.parametrize(
    ("loss", "proof", "reason"),
    [
        (f"llw(t^2 - {SMALL} t)", {"rule": "lemma", "form": "rising llw"}, "rise at 0"),
        (f"llw((1 + t)^2 + {SMALL} t)", {"rule": "harmonic", "from": "-1"}, "may rise"),
        (
            f"llw((1 + t)^2 + {SMALL} t_+)",
            {"rule": "harmonic", "from": "-1"},
            "convex|differentiable",
        ),
        (f"llw((1 + t)^2 + {SMALL} t_+^2)", {"rule": "harmonic", "from": "-1"}, "convex"),
        (f"llw((1 + t)^2 - {SMALL} t_+)", {"rule": "lemma", "form": "convex llw"}, "convex"),
        (
            f"zhang(-t, t^2/2 + {SMALL} t)",
            {"rule": "decoupled", "core": ["0", "2"], "shape": "any"},
            "0 to 1",
        ),
        (
            f"zhang(-t, t^2/2 - {SMALL} t)",
            {"rule": "decoupled", "core": ["-1", "1"], "shape": "any"},
            "0 to 1",
        ),
    ],
)
def test_hypothesis_that_fails_by_a_hair(rough, loss, proof, reason):
    refused(reason, loss, 3, proof)


def test_shapes_that_fail_by_a_hair(rough):
    assert not Terms(separable(problem(f"llw(t^2 - {SMALL} t_+)"))).convex
    assert not is_convex(problem(f"max(s[y], -{SMALL})^2").loss, 3)
    assert not is_convex(problem(f"s[y]^2 + log(-{SMALL})").loss, 3)
    assert pieces.corners(function(f"T^2 + {SMALL} max(0, T)"), NEG_INF, INF) == [0]
    known = facts(
        f"llw((1 + t)^2 + {SMALL} t + (t - 1)_+)", 3, {"rule": "lemma", "form": "rising llw"}
    )
    assert "conjecture_5_15_hypotheses" not in properties(known)


def test_line_of_a_hinge_with_an_irrational_slope():
    (_, slope, _), _ = facts("llw(e*hinge(t))", 3, {"rule": "harmonic", "from": "-1"}).bounds[-1]
    assert 2.7 < real(slope) <= mp.e


def test_terms_pay_from_the_safe_end(rough):
    ranges = Ranges([Interval(mpq(0), INF)] * 2)
    paid = conjugate(function("log(T)"), mpq(-1), [mpq(-2)], ranges)
    assert real(paid) <= 1 + mp.log(2)
    norm = make(Norm(mpq(3)), [variable(0), variable(1)])
    assert conjugate(norm, mpq(1), [mpq(63, 100)] * 2, ranges) is NEG_INF


@pytest.mark.parametrize(
    ("t", "reach"), [("1/100", "1/2"), ("-1/5", "1/2"), ("1/5", "1/2"), ("1/90", "1/9")]
)
@pytest.mark.parametrize("slopes", [(1, 1), (9, 1), (1, 9)])
def test_bracketed_minimum(rough, t, reach, slopes):
    node = function(f"e + max(-{slopes[0]} T, {slopes[1]} T)")
    t, reach = mpq(t), mpq(reach)
    left, middle, right = (max(-slopes[0] * x, slopes[1] * x) for x in (t - reach, t, t + reach))
    if middle >= min(left, right):  # a tie is lost in the rounding
        with pytest.raises(Rejected, match="no minimum"):
            pieces.least(node, REALS, t, reach)
    else:
        found = pieces.least(node, REALS, t, reach)
        assert holds(found, mp.e)
        assert found.hi - found.lo <= max(left, right) - middle + mpq(1, 20)


@pytest.mark.parametrize("way", [1, -1])
def test_slope_lost_in_rounding_is_no_bracket(rough, way):
    with pytest.raises(Rejected, match="no minimum"):
        pieces.least(function(f"e + max({way} T, {way} T/1000)"), REALS, mpq(0), mpq(1))


@pytest.mark.parametrize("scores", [("1", "1"), ("-1", "1")])
@pytest.mark.parametrize("loss", ["1 - q[y]", "1 + q[y]"])
def test_witness_on_the_simplex(rough, loss, scores):
    points = [{"p": ["1", "0"], "least": {"multiplier": "0", "points": [[], []]}}]
    head = {"rule": "separable_witness", "classes": 2, "best": 0, "predicted": 1, "counts": [1, 1]}
    known = facts(loss, 2, head | {"scores": list(scores), "points": points})
    q = mp.sigmoid(int(scores[0]) - int(scores[1]))
    assert real(known.upper(mpq(1))) >= (1 - q if "-" in loss else q) - NOISE


def test_subgradient_with_an_irrational_regret(rough):
    head = {"rule": "subgradient", "classes": 2, "best": 0, "predicted": 1}
    points = [{"p": ["1", "0"], "subgradient": {}}]
    known = facts("exp(s[y])", 2, head | {"scores": ["1", "1"], "points": points})
    assert real(known.upper(mpq(1))) >= mp.e


def test_quantities_of_a_decoupled_loss(rough):
    known = derived(upgraded("decoupled"))
    gap = mp.log(mp.mpf(5) ** 5 * 27 / 4**8) / 4
    assert holds(values(known)["zeta", mpq(1, 4)], gap) and properties(known)["condition4"]
    proof = step(upgraded("decoupled"), "concavity") | {"at": "1/1000"}
    (c,) = values(facts("ova(logistic)", 3, proof)).values()
    assert holds(c, mp.sqrt(mp.mpf(1) / 2))


def test_equal_values_refute_nothing(rough):
    binary = {
        "rule": "binary",
        "view": "scores",
        "centre": {"scores": ["0", "0"], "least": [listed("llw(hinge)", 2, "0 1/2 0 1/2 1/2")]},
    }
    points = [{"eps": "1", "scores": ["1", "-1"], "least": [{}]}]
    gaps = {"rule": "llw_gaps", "eps": "1/4", "at": ["5/8", "3/8"]}
    for least in (binary["centre"]["least"], [{}]):
        centre = binary["centre"] | {"least": least}
        assert not properties(
            facts("llw(hinge)", 3, binary | {"centre": centre, "points": points}, gaps)
        )


def test_wall_that_is_too_near_by_a_hair(rough):
    wall = Wall(mpq("2.718"), mpq(1))
    with pytest.raises(Rejected, match="cuts off"):
        in_probabilities(problem("mae on [0,1]"), 3, STANDARD, wall)
