"""The parts of the rule `gain`, against values worked out by hand from docs/rules/gain.md."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import SMALL, facts, function, real, refused

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS, Interval, point
from rigorous_calib._trusted.separable.form import Separable
from rigorous_calib._trusted.separable.terms import Terms
from rigorous_calib._trusted.theorems.gain.aims import Parabola, Polygon
from rigorous_calib._trusted.theorems.gain.bends import Bends
from rigorous_calib._trusted.theorems.gain.links import Link
from rigorous_calib._trusted.theorems.gain.planes import March, leap
from rigorous_calib._trusted.theorems.gain.tails import Tail
from rigorous_calib._trusted.theorems.gain.ties import Ties

UNIT = Interval(ZERO, ONE)
QUARTER = mpq(1, 4)
TAIL = {"to": "1/64", "reach": "1/8", "drag": "1/2", "constant": "1/100", "proofs": []}
PARABOLA = {"rule": "gain", "constant": "1/100", "end": "1", "strips": []}


def form(psi, phi, inside=REALS):
    return Separable(function(psi), function(phi), inside, None, None)


def bends(psi, phi, inside=REALS):
    return Bends(form(psi, phi, inside))


@pytest.mark.parametrize(
    ("reason", "loss", "step"),
    [
        ("does not rise", "mae", PARABOLA | {"end": "0"}),
        ("no knots", "mae", {"rule": "gain", "floor": [], "strips": []}),
        ("a mean is not", "mae", PARABOLA | {"near": TAIL | {"mean": "0"}}),
        ("convex", "gce(2)", PARABOLA | {"near": TAIL}),
        ("out of range", "mae", PARABOLA | {"near": TAIL | {"drag": "0"}}),
        ("out of range", "mae", PARABOLA | {"near": TAIL | {"constant": "-1"}}),
    ],
)
def test_number_or_shape_out_of_range(reason, loss, step):
    refused(reason, loss, "all", step)


def test_floor_that_starts_at_the_last_gap_is_tested_there():
    assert not Polygon(((HALF, ONE),)).is_under_parabola(ONE, HALF)
    assert Polygon(((HALF, ONE),)).is_under_parabola(ONE, QUARTER)


@pytest.mark.parametrize(
    ("psi", "phi", "corners"),
    [
        ("max(0, T)", "0", [0]),
        ("-max(0, T)", "max(0, T)", [0]),
        ("-T", f"{SMALL} max(0, T)", [0]),
        ("-T", "-max(0, T)", []),
    ],
)
def test_slope_of_either_term_may_jump_up(rough, psi, phi, corners):
    assert bends(psi, phi).corners == corners


def test_fall_and_kinks_are_sought_on_the_whole_stretch():
    assert bends("-T^2", "0").least_fall(Interval(ONE, mpq(2))) == 2
    with pytest.raises(Rejected, match="kink"):
        bends("-T", "abs(T)").most_bend(Interval(-ONE, ONE), 0)


def test_link_adds_up_the_largest_values():
    shape, ties = bends("-T", "T^2", UNIT), Interval(QUARTER, HALF)
    proof = {"leverage": "1/4", "line": ["1", "2"], "proofs": [[0], [0]]}
    link = Link.read(proof, shape, 3, QUARTER)
    assert link == (QUARTER, 3 * 1 + 2)
    assert link.raised(shape, ties).leverage == HALF
    assert link.pull(shape, ties) == QUARTER + 5 + 1


def test_stretches_integrate_a_quadratic_exactly():
    march = March()
    for step in (1, 2, 5):
        march = march.advanced(bends("-T", "T^2"), point(ZERO), mpq(step))
    assert march.plane == (5, (50, 50))


@pytest.mark.parametrize("ties", [("1/4", "1/2"), ("1/2", "3/4")])
def test_stretch_may_not_touch_an_end(ties):
    with pytest.raises(Rejected, match="leaves"):
        March().advanced(bends("-T", "0", UNIT), Interval(*map(mpq, ties)), QUARTER)


def test_leap_is_under_the_gain_at_each_end_of_the_strip(rough):
    planes = leap(Terms(form("-e T", "e^T")), Interval(ZERO, ONE), ONE)
    for x, plane in zip((0, 1), planes, strict=True):
        assert real(plane.odd) <= mp.e
        assert real(min(plane.even)) >= mp.exp(x + 1) + mp.exp(x - 1) - 2 * mp.exp(x)
    (plane, _) = leap(Terms(form("-T", "e T^2")), point(ZERO), ONE)
    assert real(min(plane.even)) >= 2 * mp.e


@pytest.mark.parametrize(
    ("kind", "numbers", "scores", "slow", "fast", "mean"),
    [
        ("far", ["1"], (HALF, INF), "1/2", "1/2", "1/2"),
        ("low", ["1"], (NEG_INF, mpq(3, 2)), "1/2", "1/2", "1/2"),
        ("pole", ["1/4", "1/3"], (0, mpq(3, 8)), "1/8", "3/8", "1/3"),
        ("root", ["1/4"], (0, mpq(3, 8)), "1/4", "1/4", "1/2"),
    ],
)
def test_inequalities_of_a_tail(kind, numbers, scores, slow, fast, mean):
    """At t = 1/4, where A = 3/2, psi'' = 2 and phi'' = 0."""
    tail = Tail(reach=HALF, drag=QUARTER, constant=ONE)
    goals = getattr(tail, f"{kind}_goals")(bends("(1 - T)^2", "T"), *map(mpq, numbers))
    fall = mpq(3, 2)
    wanted = [3 * mpq(slow) * fall / 4 - 1, fall / 4, fall / 4 - mpq(fast) * mpq(mean) * 2]
    assert [span(goal.cases[0][0].node, QUARTER).lo for goal in goals[:3]] == wanted
    assert {side[:2] for goal in goals for side in goal.box.values()} == {scores}


@pytest.mark.parametrize(
    ("reason", "kind", "phi", "inside"),
    [
        ("kink in a tail", "far", "abs(T - 5)", REALS),
        ("leaves", "far", "0", Interval(-ONE, INF)),
        ("leaves", "low", "0", Interval(NEG_INF, ONE)),
    ],
)
def test_tail_lies_inside_one_piece(reason, kind, phi, inside):
    with pytest.raises(Rejected, match=reason):
        getattr(Tail(ONE, HALF, ONE), f"{kind}_goals")(bends("-T", phi, inside), ZERO)


def test_least_mean_turns_where_the_second_class_has_nothing():
    ties = Ties(facts("mae", 4))
    gaps = ties.gaps(ZERO, ONE)
    assert gaps == [0, mpq(1, 3), 1]
    assert list(map(ties.least_mean, gaps)) == [QUARTER, mpq(1, 6), HALF]


def test_both_terms_must_be_convex_up_to_the_level():
    assert not Ties(facts("gce(2)", 3), mpq(3, 4)).convex


def test_swap_that_falls_short_by_a_hair(rough):
    ties = Ties(facts("softmax", 3), mpq(3, 4))  # a swap gains g log 3
    assert ties.swap_reaches(Parabola(mpq("1.09"), ONE))
    assert not ties.swap_reaches(Parabola(mpq("1.0987"), ONE))


@pytest.mark.parametrize(
    ("loss", "step", "aim", "most"),
    [
        # The plane is 11 g/64 - m/32, so the largest mean is worst.
        ("(1 - q[y])^2", "1/8", lambda c: Parabola(c, ONE), "10/64"),
        ("(1 - q[y])^2", "1/8", lambda c: Polygon(((mpq(1, 8), c),)), "3/512"),
        # The plane is (7 g - 4 + 2 m)/256, so the least mean is.
        ("1 - q[y]^2 + 2*sum(q[k]^2 for k)", "1/16", lambda c: Parabola(c, ONE), "3/256"),
    ],
)
def test_plane_must_reach_the_aim_at_every_mean(loss, step, aim, most):
    ties, proof = Ties(facts(loss, "all")), {"stretches": [[step, "1"]], "leaps": []}
    ties.check_strip(point(QUARTER), HALF, proof, aim(mpq(most)))
    with pytest.raises(Rejected, match="falls short"):
        ties.check_strip(point(QUARTER), HALF, proof, aim(mpq(most) + mpq(1, 10**6)))
