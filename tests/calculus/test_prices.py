"""A result that is kept answers no other question."""

import pytest
from gmpy2 import mpq
from proofs import function

from rigorous_calib._trusted.calculus.curves import defined_curve, floor_of
from rigorous_calib._trusted.calculus.prices import kept, priced
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.arithmetic import current, using
from rigorous_calib._trusted.intervals.interval import Interval
from rigorous_calib._trusted.work import metered


@pytest.mark.parametrize("cache", [kept, priced])
def test_result_serves_no_other_arithmetic(cache):
    asked = cache(current)
    with metered(100):
        for name in ("arb", "mpfr"):
            with using(name):
                assert asked() == name


@pytest.mark.parametrize("cache", [kept, priced])
def test_result_serves_no_other_function(cache):
    with metered(100):
        assert (cache(min)(1, 2), cache(max)(1, 2)) == (1, 2)


def test_curve_is_defined_only_where_that_was_shown():
    node = function("1/T")
    defined_curve(node, mpq(1), mpq(2))
    with pytest.raises(Rejected, match="defined"):
        defined_curve(node, mpq(-1), mpq(2))


def test_bend_serves_no_other_weights_or_domain():
    """The first is convex, by the exact prover. The others have its terms, and dip below 0."""

    def floor(text, reach):
        return floor_of(function(text), Interval(mpq(-reach), mpq(reach)), mpq(0), [mpq(0)])

    assert floor("T^2 - log(1 + T^2)", 1) == 0
    assert floor("T^2 - 2 log(1 + T^2)", 1) < mpq(-38, 100)
    assert floor("T^2 + T^3", mpq(1, 4)) == 0
    assert floor("T^2 + T^3", 2) <= -4
