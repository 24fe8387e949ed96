"""An argument whose enclosure touches 0 is safe only if it never gets there."""

import pytest
from gmpy2 import mpq

from rigorous_calib._trusted.expansion.algebra import Algebra
from rigorous_calib._trusted.expansion.domain import unmet
from rigorous_calib._trusted.formulas.graph import constant, subtract, variable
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
        (PLAIN.multiply(PLAIN.exp(OPEN), CLOSED), False),
        (subtract(PLAIN.power(subtract(constant(1), CLOSED), mpq(2)), constant(1)), False),
    ],
)
def test_divisor_that_touches_zero(node, is_met):
    ranges = Ranges([Interval(mpq(-1), mpq(0))] * 2)
    failed = unmet([Obligation(node, "non-zero", "t")], ranges, lambda u, _: u is OPEN)
    assert (failed is None) == is_met
