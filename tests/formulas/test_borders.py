"""Atoms and formulas at the border of what they are defined for."""

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import conjugate, holds, real

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.substitution import substitute
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.formulas.atoms.log import Log
from rigorous_calib._trusted.formulas.atoms.max import Max
from rigorous_calib._trusted.formulas.atoms.sigmoid import Sigmoid
from rigorous_calib._trusted.formulas.atoms.softplus import Softplus
from rigorous_calib._trusted.formulas.graph import make, variable
from rigorous_calib._trusted.formulas.ranges import Ranges
from rigorous_calib._trusted.intervals.ends import HALF, NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS, Interval
from rigorous_calib._trusted.rewrites.atoms.entmax import Entmax


@pytest.mark.parametrize(
    ("atom", "slope"), [(Log(), 0), (Sigmoid(), 0), (Softplus(), 0), (Softplus(), 1)]
)
def test_slope_that_is_only_approached_has_no_stationary_point(atom, slope):
    assert atom.critical(mpq(slope)) == []


def test_maximum_has_no_negative_slope():
    node = make(Max(), map(variable, (0, 1)))
    assert conjugate(node, ONE, [mpq(2), -ONE], Ranges([REALS] * 2)) is NEG_INF


def test_maximum_with_a_negative_weight_takes_its_worst_argument():
    """-max(x, y) - x is least at (1, 3)."""
    node, box = make(Max(), map(variable, (0, 1))), [Interval(ZERO, ONE), Interval(ZERO, mpq(3))]
    assert conjugate(node, -ONE, [ONE, ZERO], Ranges(box)) == -4


def test_concave_term_pays_from_the_upper_end(rough):
    paid = conjugate(make(Log(), [variable(0)]), -ONE, [mpq(-3)], Ranges([Interval(ZERO, ONE)]))
    assert real(paid) <= 1 + mp.log(3)


class Blurred(Sigmoid):
    """Knows its stationary points only to within 1, and lists them in either order."""

    def critical(self, r):
        found = [(t + Interval(-ONE, ONE), value) for t, value in super().critical(r)]
        return found[:: int(self.parameters[0])]


@pytest.mark.parametrize("way", [ONE, -ONE])
def test_stationary_point_must_lie_wholly_in_the_convex_part(way):
    ranges = Ranges([Interval(mpq(-5), ZERO) * way])
    paid = conjugate(make(Blurred(way), [variable(0)]), way, [way / 5], ranges)
    assert real(paid) <= int(way) * mp.sigmoid(-int(way)) + mp.mpf(1) / 5


def test_entmax_rounds_outward(rough):
    a = mpq(5, 2)
    bonus = (1 - 2 ** real(1 - a)) / real(a * (a - 1))
    assert holds(Entmax(a).at([ZERO, ZERO]), bonus)
    assert 0.99 * bonus <= real(Entmax(a).bonus([HALF, HALF])) <= bonus


def test_entmax_of_order_one_is_refused():
    with pytest.raises(Rejected, match="a > 1"):
        Entmax(ONE)
    with pytest.raises(Rejected, match="a > 1"):
        tree.from_json(["entmax", "k", None, ["s", "k"], "1"], "y")


@pytest.mark.parametrize("value", [[], ["entry", "y"]])
def test_operation_needs_an_operand(value):
    with pytest.raises(Rejected, match="no operands"):
        tree.from_json(value, "y")


def test_substitution_leaves_other_variables():
    assert substitute(("*", "K", "eps"), "eps", "r") == ("*", "K", "r")
