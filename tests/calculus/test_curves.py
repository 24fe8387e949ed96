"""The pieces, derivatives and floors of a function of one variable."""

import random

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import (
    function,
    holds,
    model,
    real,
)

from rigorous_calib._trusted.calculus.curves import Curve, Stretch, curve_of, floor_of
from rigorous_calib._trusted.calculus.univariate import derivative, smooth_pieces
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import Ranges, span
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.intervals.interval import REALS, Interval

CURVES = {
    "max(0, 1 + T)^2 + abs(T - 1)": lambda t: max(0, 1 + t) ** 2 + abs(t - 1),
    "min(1, max(0, 1 + T))": lambda t: min(1, max(0, 1 + t)),
    "T^4 - 3 T^2": lambda t: t**4 - 3 * t**2,
    "sigmoid(T) + softplus(-T)": lambda t: 1 / (1 + mp.exp(-t)) + mp.log1p(mp.exp(-t)),
    "T e^T": lambda t: t * mp.exp(t),
    "log(1 + T^2)": lambda t: mp.log(1 + t * t),
    "(1 + T^2) log(1 + T^2)": lambda t: (1 + t * t) * mp.log(1 + t * t),
    "sqrt(1 + T^2) + abs(T)^(3/2)": lambda t: mp.sqrt(1 + t * t) + abs(t) ** 1.5,
    "sqrt(max(0, T - 5)^2 + T^2)": lambda t: mp.hypot(max(0, t - 5), t),
    "(1 + abs(T)^3)^(1/3)": lambda t: mp.cbrt(1 + abs(t) ** 3),
    "log(1 + e^T + e^(2T))": lambda t: mp.log(1 + mp.exp(t) + mp.exp(2 * t)),
    "step(T) + step(-T) - 3 step(T - 1) step(1 - T)": lambda t: (t >= 0) + (t <= 0) - 3 * (t == 1),
}


PLACES = [mpq(n, 4) for n in range(-12, 13)]


@pytest.mark.parametrize("text", CURVES)
def test_pieces_and_their_derivatives(text):
    for lo, hi, formula in smooth_pieces(function(text), REALS):
        for t in (t for t in PLACES[::3] if lo < t < hi):
            assert holds(span(formula, t), CURVES[text](real(t)))
            slope = span(derivative(formula), t)
            assert abs(real(slope.lo) - mp.diff(CURVES[text], real(t))) < 1e-25


@pytest.mark.parametrize("text", CURVES)
def test_floor_of_a_curve_lies_under_it(text):
    curve, draw = Curve(function(text), REALS), random.Random(text)
    values = {t: CURVES[text](real(t)) for t in PLACES}
    for _ in range(40):
        lo, hi = sorted(
            draw.choices([NEG_INF, *PLACES[::2]], k=1) + draw.choices([*PLACES[::2], INF])
        )
        weight, slope = mpq(draw.choice([-2, 1])), mpq(draw.randint(-6, 6), 2)
        floor = curve.floor(weight, slope, Interval(lo, hi), draw.sample(PLACES, 2))
        least = min(real(weight) * values[t] - real(slope * t) for t in PLACES if lo <= t <= hi)
        assert real(floor) <= least + mp.mpf(10) ** -90


@pytest.mark.parametrize(
    "text",
    ["max(e^T, 2)", "abs(T^2 - 2)", "step(T^3 - 2)", "abs(T^2 - 2)^3", "max(0, T^2)", "step(-T^2)"],
)
def test_kink_at_an_unknown_point_is_refused(text):
    with pytest.raises(Rejected, match="kink"):
        smooth_pieces(function(text), REALS)


def test_unknown_bend_is_not_taken_for_concave():
    curve = Curve(function("T^2"), REALS)
    arc = curve.stretches[0].whole._replace(bend=0)
    curve.stretches = [Stretch(arc, [arc], [])]
    assert curve.floor(mpq(1), mpq(0), Interval(mpq(-1), mpq(1)), []) <= 0


def test_curve_is_enclosed_on_its_whole_interval():
    curves = model("ww(squared)", [1, 1], "scores, curves")
    found = Ranges([Interval(mpq(0), mpq(1))] * 2)[curves.risk.losses[0]]
    assert (found.lo, found.hi) == (0, 4)


@pytest.mark.parametrize("text", ["T + sqrt(1 + T^2)", "log(1 + T^2) + e^T/9", "sigmoid(T) + T^2"])
@pytest.mark.parametrize("points", [(), ("-1/2", "1/3"), ("-3/4", "1/8"), ("5", "6")])
def test_floor_that_may_spare_the_exact_prover_is_the_same(text, points):
    node, within, near = function(text), Interval(mpq(-8), mpq(8)), list(map(mpq, points))
    whole = curve_of(node, within.lo, within.hi, False)
    for slope in (mpq(0), mpq(1, 2)):
        assert floor_of(node, within, slope, near) == whole.floor(mpq(1), slope, within, near)
