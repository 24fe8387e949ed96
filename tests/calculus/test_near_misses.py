"""Functions that are nearly convex, nearly smooth or nearly bounded, and must not pass as such."""

import pytest
from gmpy2 import mpq
from proofs import SMALL, function, problem

from rigorous_calib._trusted.calculus.convexity import composes, is_convex
from rigorous_calib._trusted.calculus.curves import Arc, Curve, _arc_floor
from rigorous_calib._trusted.calculus.gradients import limit_gradient
from rigorous_calib._trusted.calculus.univariate import T, derivative, sign_pieces, smooth_pieces
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.atoms.power import Power
from rigorous_calib._trusted.formulas.graph import make
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.intervals.ends import NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import HALF_LINE, REALS, Interval
from rigorous_calib._trusted.rewrites.atoms.norm import Norm


@pytest.mark.parametrize(
    "loss",
    [
        "max(s[y], -1)^2",
        "max(s[y], [y == 0] - 1)^2",
        f"max(s[y], -{SMALL})^2",
        "([y == 0] - 1/2)*(1 - s[y]^2)",
        "([y == 0] - 1)*s[y]^2",
        "log(exp(s[y]) + log(1/2))",
        f"s[y]^2 + log(-{SMALL})",
        "s[y]^0 - s[y]^2",
    ],
)
def test_loss_that_is_not_convex_everywhere(rough, loss):
    assert not is_convex(problem(loss).loss, 3)


def test_square_of_a_convex_function_need_not_be_convex():
    assert not composes(Power.of(mpq(2)), REALS, 1, lambda sign: sign > 0)


def test_sign_of_a_part_holds_throughout():
    parts = sign_pieces(function("T - 1/3"), ZERO, ONE)
    assert [sign for _, _, sign in parts if sign] == [-1, 1]
    assert all(sign * (t - mpq(1, 3)) >= 0 for *ends, sign in parts for t in ends)


def test_branch_where_a_switch_only_tends_to_zero():
    (piece,) = smooth_pieces(function("(exp(T)/2 + sigmoid(T))^(3/2)"), REALS)
    assert span(piece.formula, ZERO).lo == 1


@pytest.mark.parametrize(
    ("text", "slope", "within", "least"),
    [
        ("T^4 - 2 T^2 + T", 1, Interval(mpq(-2), mpq(2)), -1),
        ("sigmoid(T)", "1/2", HALF_LINE, NEG_INF),
        ("-sqrt(1 + T^2)", "-1/2", HALF_LINE, NEG_INF),
        ("sqrt(1 + T^2)", 2, HALF_LINE, NEG_INF),
    ],
)
def test_floor_of_a_curve_is_under_its_infimum(text, slope, within, least):
    assert Curve(function(text), REALS).floor(ONE, mpq(slope), within, ()) <= least


@pytest.mark.parametrize(("text", "least"), [("T^2", 0), ("-T^2", -1)])
def test_arc_of_unknown_bend_is_neither_convex_nor_concave(text, least):
    f = function(text)
    arc = Arc(-ONE, ONE, f, derivative(f), 0)
    assert all(_arc_floor(arc, ONE, ZERO, a, ONE) <= least for a in (-ONE, ZERO))


@pytest.mark.parametrize(
    ("reason", "node"),
    [
        ("shown to lead", function(f"max(0, -{SMALL} T)")),
        ("leave 0", make(Norm(mpq(2)), [function(f"{SMALL} T")] * 2)),
        ("division by zero", make(Norm(mpq(2)), [T, function(SMALL)])),
    ],
)
def test_gradient_at_a_kink_that_is_lost_in_rounding(rough, reason, node):
    with pytest.raises(Rejected, match=reason):
        limit_gradient(node, [ZERO], [ONE])


def test_floor_of_a_tilted_parabola_is_exact():
    assert Curve(function("T^2"), REALS).floor(ONE, mpq(2), REALS, [ONE]) == -1
