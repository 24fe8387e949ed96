"""Kinds of fault that other rigorous tools have had, each with its right answer."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import (
    NAMES,
    facts,
    function,
    holds,
    model,
    refused,
    rejected,
    step,
    upgraded,
)

from rigorous_calib._format.leaves import cut
from rigorous_calib._trusted.checker.steps import STATEMENTS
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.intervals.arithmetic import using

each_arithmetic = pytest.mark.parametrize("arithmetic", ["arb", "mpfr"])


def ends(text, lo, hi):
    found = span(function(text), mpq(lo), mpq(hi))
    return found.lo, found.hi


@pytest.mark.parametrize("text", ["max(0, 1 - T)", "max(1 - T, 0)"])
def test_maximum_of_overlapping_ranges(text):
    assert ends(text, "1/2", 3) == (0, mpq(1, 2))


def test_square_of_a_range_around_zero():
    assert ends("(1 - T)^2", -2, 4) == (0, 9)


def test_absolute_value_is_not_rounded_up():
    assert ends("abs(T)", 5 - mpq(1, 2**200), 6)[0] < 5


@each_arithmetic
def test_log1p_below_zero(arithmetic):
    with using(arithmetic):
        found = span(function("log1p(T)"), mpq(-3, 4), mpq(-1, 2))
    assert holds(found, -2 * mp.log(2)) and holds(found, -mp.log(2)) and found.hi - found.lo < 0.7
    proof = {"rule": "admissible", "classes": 2, "view": "scores", "domain": [{}], "least": [[{}]]}
    refused("defined", "log1p(s[y])^2 on [-2,0]", 2, proof)


def test_empty_range_stays_empty():
    (right,) = model("s[y] on [0,2]", [1, 1]).box().halves(0, 2, mpq(5))
    assert (right[function("T")].lo, right[function("T")].hi) == (0, 2)
    rejected(upgraded("bounded", scores={"min": "9", "max": "4"}), "empty")


def test_no_branch_of_a_solution_set_is_lost():
    loss = model("(s[0] - 1)*(s[1] + 2) on [-4,3]", [1, 1])
    assert loss.least([mpq(1), mpq(0)], [cut(1, 2, "-2"), {}, {}]) == -25
    for name in ("cover", "refine", "weights"):
        document = upgraded(name)
        step(document, "cover")["roots"][-1]["cells"].pop()
        rejected(document, "not covered")


@each_arithmetic
@pytest.mark.parametrize("t", [5000, 10**30])
def test_tiny_value_is_not_zero(arithmetic, t):
    with using(arithmetic):
        assert ends("log(1 + exp(-T))", t, t)[1] > 0


@pytest.mark.parametrize("shift", range(3))
def test_negative_probability_in_each_place(shift):
    p = ["1/2", "3/4", "-1/4"] * 2
    with pytest.raises(Rejected, match="not a distribution"):
        facts("softmax", 3, {"rule": "at", "view": "scores", "eps": "1", "p": p[shift : shift + 3]})


@pytest.mark.parametrize("name", NAMES)
def test_no_kind_of_statement_has_a_shortcut(name):
    rejected(upgraded(name) | {"proof": []}, "empty")
    for kind in set(STATEMENTS) - {upgraded(name)["statement"]["kind"]}:
        rejected(upgraded(name, kind=kind))


def test_bound_on_one_branch_does_not_serve_both():
    loss = model("-exp(-s[0])", [1, 1])
    assert loss.least([mpq(1), mpq(0)], [cut(0, 2, "0"), {}, {}]) < -1
    with pytest.raises(Rejected, match="not covered"):
        loss.least([mpq(1), mpq(0)], [cut(0, 2, "0"), {}])
