"""Containment and tightness of intervals and primitives, against mpmath."""

import pickle
from itertools import product

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from proofs import holds, real

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.atoms.exp import Exp
from rigorous_calib._trusted.formulas.atoms.log import Log
from rigorous_calib._trusted.formulas.atoms.power import Power
from rigorous_calib._trusted.formulas.atoms.sigmoid import Sigmoid
from rigorous_calib._trusted.formulas.atoms.softplus import Softplus
from rigorous_calib._trusted.intervals import elementary
from rigorous_calib._trusted.intervals.arithmetic import enclose, using
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.intervals.interval import REALS, Interval
from rigorous_calib._trusted.rewrites.atoms.xlogx import XLogX

rationals = st.fractions(-40, 40, max_denominator=1000).map(mpq)
triples = st.lists(rationals, min_size=3, max_size=3).map(sorted)


def power(p, left):
    p = mpq(p)
    return Power(p, left), lambda t: t ** real(p) if t >= 0 else left * (-t) ** real(p)


PRIMITIVES = {
    "exp": (Exp(), mp.exp),
    "log": (Log(), mp.log),
    "xlogx": (XLogX(), lambda t: t * mp.log(t)),
    "softplus": (Softplus(), lambda t: mp.log1p(mp.exp(t))),
    "sigmoid": (Sigmoid(), lambda t: 1 / (1 + mp.exp(-t))),
    **{
        f"power {p} {left}": power(p, left)
        for p, left in product((2, 3, "3/2", "1/2", -1, "-2/3"), (-1, 0, 1))
    },
}
each_primitive = pytest.mark.parametrize("name", PRIMITIVES)
POINTS = [mpq(x) for x in ("-9", "-2", "-2/3", "-1/7", "1/50", "1/3", "1", "7/5", "6")]


def inside(primitive):
    return [t for t in POINTS if t > primitive.domain.lo]


@each_primitive
@pytest.mark.parametrize("arithmetic", ["arb", "mpfr"])
@settings(max_examples=15)
@given(t=rationals)
def test_value_is_enclosed_tightly(name, arithmetic, t):
    primitive, true = PRIMITIVES[name]
    t = (abs(t) if primitive.domain.lo == 0 else t) or mpq(1)
    with using(arithmetic):
        found = primitive.at(t)
    assert holds(found, true(real(t)))
    assert real(found.hi - found.lo) <= 1e-33 * abs(true(real(t)))


@each_primitive
def test_tilted_range_holds_every_value(name):
    primitive, true = PRIMITIVES[name]
    points = inside(primitive)
    values = {t: true(real(t)) for t in points}
    ends = [primitive.domain.lo, *points[::2], mpq(0), INF]
    for r, lo, hi in product(map(mpq, ("-2", "-1/5", "0", "1/5", "1", "3")), ends, ends):
        if lo < hi:
            u = Interval(lo, hi)
            found = primitive.tilted(r, u) if r else primitive.over(u)
            assert all(holds(found, values[t] - real(r * t)) for t in points if lo <= t <= hi)


@each_primitive
def test_stationary_points_are_enclosed_tightly(name):
    primitive, true = PRIMITIVES[name]
    for r in map(mpq, ("-2", "1/5", "2/3", "3")):
        for where, value in primitive.critical(r):
            t = mp.findroot(
                lambda t, r=r: mp.diff(true, t) - real(r), real(where.lo), solver="newton"
            )
            assert holds(where, t) and holds(value, true(t) - real(r) * t)
            assert value.hi - value.lo < mpq(1, 10**30)


@each_primitive
def test_stated_shape_is_true(name):
    primitive, true = PRIMITIVES[name]
    points = inside(primitive)
    for a, b, c in zip(points, points[1:], points[2:], strict=False):
        first, second = ((true(real(y)) - true(real(x))) / real(y - x) for x, y in ((a, b), (b, c)))
        assert primitive.curvature(Interval(a, c)) * (second - first) >= 0
        assert min(primitive.direction(Interval(a, c)) * slope for slope in (first, second)) >= 0


@given(triples, triples)
def test_sums_and_products_hold_inner_points(first, second):
    (a, x, b), (c, y, d) = first, second
    u, v = Interval(a, b), Interval(c, d)
    pairs = [(u + v, x + y), (u - v, x - y), (u * v, x * y), (u * y, x * y), (u + y, x + y)]
    assert all(found.lo <= true <= found.hi for found, true in [*pairs, (u | v, x), (u | v, y)])
    assert u.least(y) == min(a * y, b * y)
    assert u.meets(v) == (max(a, c) <= min(b, d))


def test_infinite_ends():
    product_ = REALS * Interval(mpq(0), mpq(0))
    assert (product_.lo, product_.hi, REALS.least(mpq(0))) == (0, 0, 0)
    assert NEG_INF < mpq(-(10**400)) < INF and INF <= INF and not INF < INF
    half_lines = [Interval(NEG_INF, mpq(0)), Interval(mpq(0), INF)]
    assert not any(u.is_bounded or u.is_exact for u in half_lines)
    assert pickle.loads(pickle.dumps(NEG_INF)) is NEG_INF
    with pytest.raises(Rejected):
        INF - INF


@pytest.mark.parametrize("x", [8001, 10**30])
def test_exp_neither_overflows_nor_underflows(x):
    large, small = elementary.exp(mpq(x)), elementary.exp(mpq(-x))
    assert large.hi is INF and real(large.lo) < mp.exp(8000)
    assert small.lo == 0 and real(small.hi) > mp.exp(-8000)


def test_rational_root_is_exact_and_others_are_not():
    assert elementary.power(mpq(8, 27), mpq(2, 3)).lo == mpq(4, 9)
    assert not any(elementary.power(mpq(x), mpq(1, 2)).is_exact for x in ("4/3", "3/4"))


def test_nothing_is_taken_outside_its_domain():
    for call in (elementary.log, lambda x: elementary.power(x, mpq(1, 2))):
        with pytest.raises(Rejected):
            call(mpq(-4))
    with pytest.raises(Rejected):
        Log().over(Interval(mpq(-2), mpq(-1)))


@pytest.mark.parametrize(
    ("arithmetic", "function", "x"),
    [("arb", "log", -1), ("mpfr", "log", -1), ("mpfr", "exp", 10**60)],
)
def test_value_that_a_library_cannot_give_is_refused(arithmetic, function, x):
    with using(arithmetic), pytest.raises(Rejected, match="could not be enclosed"):
        enclose(function, mpq(x))
