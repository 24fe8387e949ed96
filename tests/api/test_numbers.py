"""Numbers are shortened outward, and printed without rounding."""

from fractions import Fraction

from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from rigorous_calib._api import numbers
from rigorous_calib._trusted.intervals.ends import INF

rationals = st.fractions(-1000, 1000, max_denominator=10**40).map(mpq)


@given(rationals, st.fractions(0, 2, max_denominator=10**30).map(mpq), st.integers(0, 30))
def test_outward_encloses_and_keeps_the_width(lo, share, digits):
    tol = mpq(1, 10**digits)
    hi = lo + share * tol
    down, up = numbers.outward(lo, hi, tol)
    assert down <= lo <= hi <= up
    assert up - down <= (tol if share <= 1 else hi - lo + tol / 50)


def test_outward_is_short_and_keeps_what_is_exact():
    x, tol = mpq(1, 3) + mpq(1, 7**40), mpq(1, 10**9)
    assert list(map(numbers.text, numbers.outward(x, x + tol / 10, tol))) == [
        "0.33333333333",
        "0.33333333344",
    ]
    assert numbers.outward(x, x, tol) == (x, x)
    assert numbers.outward(mpq(1, 3), INF, tol) == (mpq(1, 3), INF)


@given(rationals | st.decimals(-10, 10, places=12).map(Fraction).map(mpq))
def test_text_reads_back_exactly(x):
    assert Fraction(numbers.text(x)) == x


def test_text_of_special_values():
    assert numbers.text(INF) is None
    assert numbers.text(mpq(1, 4)) == "1/4"
    assert numbers.text(mpq(3, 10**6), exact=True) == "3/1000000"
