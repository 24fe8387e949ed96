"""Curves that are convex, though not by composition."""

import math

import pytest
from gmpy2 import mpq
from proofs import problem

import rigorous_calib as rc
from rigorous_calib._trusted.calculus.curves import Curve
from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.expansion.expansion import Expansion
from rigorous_calib._trusted.intervals.ends import NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS
from rigorous_calib._trusted.rewrites.standard import STANDARD


def curve(text):
    formula = problem(text.replace("x", "s[y]")).loss
    return Curve(Expansion(STANDARD, {}, [T]).node(formula), REALS)


@pytest.mark.parametrize(("text", "bend"), [("x + sqrt(1 + x^2)", 1), ("-sqrt(1 + x^2)", -1)])
def test_one_bend_is_proved_on_the_whole_line(text, bend):
    assert [arc.bend for arc in curve(text).arcs] == [bend]


def test_a_slight_dent_is_not_called_convex():
    assert any(arc.bend != 1 for arc in curve("sqrt(1 + x^2) - x^2/10^9").arcs)


def test_the_floor_is_tight_between_two_points():
    near = mpq(-1 / math.sqrt(3))
    points = [near - mpq(1, 10**6), near + mpq(1, 10**6)]
    floor = curve("x + sqrt(1 + x^2)").floor(ONE, mpq(1, 2), REALS, points)
    assert mpq(3, 4) - mpq(1, 10**10) <= floor**2 <= mpq(3, 4)


def test_a_norm_cancels_a_slope_only_from_below():
    assert curve("x + sqrt(1 + x^2)").floor(ONE, ZERO, REALS, []) == 0
    assert curve("2*x + sqrt(1 + x^2)").floor(ONE, ZERO, REALS, []) is NEG_INF
    assert curve("x - sqrt(1 + x^2)").floor(ONE, ZERO, REALS, []) is NEG_INF


def test_such_a_loss_has_a_bound_at_many_classes():
    found = rc.delta_max("ova(t + sqrt(1 + t^2))", 100, "1/4", "1/20")
    assert found.shortfall is None
    assert found.lower <= 0.0635083269 <= found.upper + 1e-9
