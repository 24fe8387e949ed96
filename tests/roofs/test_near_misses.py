"""Steps for upper bounds that miss one hypothesis narrowly, or in one of its parts."""

import pytest
from gmpy2 import mpq
from proofs import SMALL, extend, facts, function, refused
from steps import SOFTMAX, closed_form

from rigorous_calib._trusted.claims.facts import Roof
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.ends import HALF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS
from rigorous_calib._trusted.separable.form import Separable
from rigorous_calib._trusted.theorems.forms import DELTA_BINARY
from rigorous_calib._trusted.theorems.rules.parabola import least_constant

TERMS, REDUCTIONS = ({"rule": "idle", "form": form} for form in ("terms", "reductions"))
PARABOLA = {"rule": "parabola", "form": "terms", "classes": 3, "end": "1/8", "constant": "1"}


@pytest.mark.parametrize(
    ("reason", "loss", "step"),
    [
        ("not as on the simplex", '-s[y] on {"min": "0", "max": "3/4", "sum": "1"}', TERMS),
        ("least at -infinity", f"ww({SMALL} sigmoid(-t))", REDUCTIONS),
        ("negative weight", f"ww(exp) - {SMALL} cs(exp)", REDUCTIONS),
        ("two kinks", "llw(exp(t) + abs(t - 1))", PARABOLA | {"window": ["-1", "1"]}),
        ("outside the window", "llw(exp)", PARABOLA | {"window": ["0", "1"]}),
    ],
)
def test_near_miss(rough, reason, loss, step):
    refused(reason, loss, 3, step)


def form(psi, phi, total=None):
    return Separable(function(psi), function(phi), REALS, total, None)


@pytest.mark.parametrize(
    ("tilt", "total", "window"),
    [
        ("T", None, (0, 3)),
        ("-T", None, (-1, 2)),
        # These leave the slopes at the ends alone, and move that of equal scores.
        ("-(2 T + T^2/2 - T^3/3)", ZERO, (-1, 2)),
        ("2 T - T^2/2 - T^3/3", ZERO, (-2, 1)),
    ],
)
def test_best_score_leaves_the_window_by_a_hair(rough, tilt, total, window):
    numbers = HALF, *map(mpq, window), ONE
    assert least_constant(form("-2 T", "T^2/2", total), *numbers) == HALF
    with pytest.raises(Rejected, match="leave the window"):
        least_constant(form("-2 T", f"T^2/2 + {SMALL} ({tilt})", total), *numbers)


def test_steepest_slope_of_psi_may_be_a_rise():
    assert least_constant(form("T^2/2", "T^2"), HALF, -ONE, mpq(2), ONE) == mpq(1, 5)


def test_closed_roof_lies_over_a_known_roof():
    known = facts(SOFTMAX, 2)
    roofed = known.adding([Roof(DELTA_BINARY, ZERO, ONE, 2)])
    over, under = (closed_form(x, rule="closed_roof", eps=["1/4", "1/2"]) for x in ("1", "0"))
    assert len(extend(roofed, [over]).every(Roof)) == 2
    with pytest.raises(Rejected, match="given bound"):
        extend(known, [over])
    with pytest.raises(Rejected, match="does not follow"):
        extend(roofed, [under])
