"""An argument whose enclosure touches 0 is safe only if it never gets there."""

import pytest
from gmpy2 import mpq

from rigorous_calib._trusted.expansion.algebra import Algebra
from rigorous_calib._trusted.expansion.domain import unmet
from rigorous_calib._trusted.expansion.entries import may_be_undefined
from rigorous_calib._trusted.formulas.graph import add, constant, subtract, variable
from rigorous_calib._trusted.formulas.ranges import Ranges
from rigorous_calib._trusted.intervals.interval import Interval
from rigorous_calib._trusted.pointwise.graphs import Obligation

PLAIN = Algebra()
OPEN, CLOSED = variable(0), variable(1)  # each in [-1, 0], with or without its ends


@pytest.mark.parametrize(
    ("node", "is_met"),
    [
        (PLAIN.maximum([OPEN, constant(-1)]), True),
        (PLAIN.maximum([OPEN, CLOSED]), False),
        (PLAIN.maximum([add(OPEN, constant(mpq(1, 2))), constant(0)]), False),
        (PLAIN.multiply(PLAIN.exp(OPEN), CLOSED), False),
        (PLAIN.multiply(add(OPEN, constant(1)), add(CLOSED, constant(1))), False),
        (PLAIN.multiply(add(OPEN, constant(1)), add(CLOSED, constant(2))), True),
        (subtract(PLAIN.exp(OPEN), PLAIN.exp(CLOSED)), False),
        (subtract(PLAIN.power(subtract(constant(1), CLOSED), mpq(2)), constant(1)), False),
    ],
)
def test_divisor_that_reaches_zero(node, is_met):
    ranges = Ranges([Interval(mpq(-1), mpq(0))] * 2)
    failed = unmet([Obligation(node, "non-zero", "t")], ranges, lambda u, _: u.variables == {0})
    assert (failed is None) == is_met


def test_either_class_of_a_comparison_may_be_missing():
    assert may_be_undefined(("same", 0, 2), 2)
