"""Statements and comparisons that the given facts narrowly fail to support."""

import pytest
from gmpy2 import mpq
from proofs import SMALL, bound, ceiling, concluded, facts, refused

from rigorous_calib._trusted.checker.facts import Bound, Floor
from rigorous_calib._trusted.claims.bound import expand, read_bound
from rigorous_calib._trusted.claims.comparison import Comparison
from rigorous_calib._trusted.claims.definition import require_signs
from rigorous_calib._trusted.claims.facts import Property, Roof, properties
from rigorous_calib._trusted.claims.roofs import Above, require_roof
from rigorous_calib._trusted.claims.statements.risk import follows
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.ends import HALF, ONE, ZERO

QUARTER = mpq(1, 4)
LEVEL = ((ZERO, QUARTER), (ONE, QUARTER))
WHOLE = ["0", "1"]


def pinned(classes=3):
    """delta_max = 1/4 at every eps."""
    return facts("mae", classes).adding([Floor(LEVEL), ceiling(3, LEVEL)])


def node(text):
    return expand(read_bound(bound(text)), "all")[0]


@pytest.mark.parametrize("text", ["1/4 + eps/K", "1/4 + (1 - eps)/K"])
@pytest.mark.parametrize("piece", [(ZERO, ONE), (HALF, HALF)])
def test_floor_must_clear_the_top_of_a_band(text, piece):
    assert not Comparison(pinned()).holds(node(text), *piece)


@pytest.mark.parametrize("text", ["1/4 - eps/K", "1/4 - (1 - eps)/K"])
@pytest.mark.parametrize("piece", [(ZERO, ONE), (HALF, HALF)])
def test_ceiling_must_clear_the_bottom_of_a_band(text, piece):
    assert not Above(pinned()).holds(node(text), *piece)


@pytest.mark.parametrize(
    "text",
    ["1/(eps - eps)", "log(K - 2)", *(f"1/(eps - {n}/7)" for n in range(1, 7))],
)
def test_pole_is_found_wherever_it_lies(text):
    step = {"rule": "compare", "bound": bound(text), "eps": ["1/8", "1"], "cuts": []}
    refused("defined near", "mae", "all", step)
    refused("defined near", "mae", "all", step | {"eps": WHOLE})


def test_bisection_stays_inside_the_range():
    """The divisor has a root at -0.38, and comes near to 0 at 2/3."""
    formula = read_bound(bound("1/(eps^3 - eps^2 + 1/6)"))
    assert require_signs(pinned(), formula, 3, ZERO, ONE)


def test_only_calibration_that_holds_counts():
    found = [Property("calibrated"), Property("calibrated", False), Property("condition7")]
    assert [fact.is_calibration for fact in found] == [True, False, False]
    with pytest.raises(Rejected, match="contradict"):
        properties(facts("mae", 3).adding(found))


@pytest.mark.parametrize(
    "roofs",
    [[], [Roof(ONE, ZERO, ONE, 3)], [Roof("eps", HALF, ONE, 3)], [Roof("eps", ZERO, HALF, 3)]],
)
def test_roof_must_be_that_formula_on_the_whole_range(roofs):
    claim = {"kind": "claim", "claim": "upper_bound", "verdict": "proved", "bound": "eps"}
    known = facts("mae", 3).adding(roofs)
    with pytest.raises(Rejected, match="given bound"):
        require_roof(known, "eps", ZERO, ONE)
    with pytest.raises(Rejected, match="this upper bound"):
        concluded(known, **claim, eps=WHOLE)
    known = known.adding([Roof("eps", ZERO, ONE, 3)])
    require_roof(known, "eps", ZERO, ONE)
    assert concluded(known, **claim, eps=WHOLE).conclusion.startswith("Proved")


def test_proved_bound_needs_admissibility():
    known = facts("mae", 3, admissible=()).adding([Bound("eps", ZERO, ONE)])
    with pytest.raises(Rejected, match="bounded below"):
        concluded(known, kind="claim", claim="bound", verdict="proved", bound="eps", eps=WHOLE)


@pytest.mark.parametrize(
    ("reason", "claim", "text"),
    [("'upper' is missing", "bound", "0"), ("at most 0", "upper_bound", SMALL)],
)
def test_floor_refutes_only_an_upper_bound_under_it(rough, reason, claim, text):
    failure = {"eps": "1", "classes": 3, "lower": "1/10000", "claimed": "0"}
    statement = {"claim": claim, "bound": bound(text), "eps": WHOLE, "failure": failure}
    with pytest.raises(Rejected, match=reason):
        concluded(pinned(), kind="claim", verdict="refuted", **statement)


@pytest.mark.parametrize(
    ("reason", "knots"), [("2 to", [["0", "9"]]), ("do not rise", [["0", "0"], ["0", "9"]])]
)
def test_curve_has_a_segment(reason, knots):
    with pytest.raises(Rejected, match=reason):
        concluded(pinned(), kind="curve", lower=knots)


def rate(shape="eps", eps="1", classes=3, **changes):
    worst = {"eps": eps, "classes": classes}
    statement = {"shape": bound(shape), "lower": "0", "upper": "1000", "worst": worst}
    return {"kind": "rate"} | statement | changes


@pytest.mark.parametrize(
    ("reason", "statement"),
    [
        ("to be positive", rate("1 - eps")),
        ("to be positive", rate("-eps")),
        ("to be positive", rate(f"-{SMALL} eps")),
        ("positive multiple", rate(f"-{SMALL} eps", "0")),
        ("positive multiple", rate(f"max(0, -{SMALL}) eps", "0")),
        ("another class count", rate(classes=4)),
        ("out of range", rate(eps="2")),
        ("negative", rate(lower="-1")),
    ],
)
def test_best_constant(rough, reason, statement):
    known = pinned().adding([Roof(("^", "eps", mpq(2)), ZERO, ONE, 3)])
    assert "risk" not in concluded(known, **rate()).conclusion
    with pytest.raises(Rejected, match=reason):
        concluded(known, **statement)


def test_line_that_the_noise_cancels_bounds_no_risk():
    assert not follows(-ONE, ONE, ZERO, (ONE, ONE), HALF)
