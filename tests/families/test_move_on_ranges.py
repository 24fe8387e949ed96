"""The two-class move on a range with one value at which the loss is not calibrated."""

import pytest

from rigorous_calib._search.budget import Budget
from rigorous_calib._search.inequalities.boxes import Unproved, prove
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.claims.statements.claim import is_calibrated
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.theorems.move.coupled import coupled
from rigorous_calib._trusted.theorems.rules import move, pairwise_move

from .helpers import family, granted

MOVE = {"rule": "move", "band": [None, None]}
IN_Q = MOVE | {"sharpness": "1"}
PAIRWISE = {"rule": "pairwise_move"}


def _proof(goal):
    try:
        return prove(goal, Budget(), 30)
    except Unproved:
        return [0]


def _facts(step, loss, ends):
    problem = family(loss, a=ends)
    if step is PAIRWISE:
        hypotheses = pairwise_move.hypotheses(problem)
    else:
        hypotheses = move.hypotheses(coupled(problem, step), step)
    proofs = {name: _proof(goal) for name, _, goal in hypotheses if all(goal.cases)}
    return after(granted(problem), step | {"proofs": proofs})


@pytest.mark.parametrize(
    ("step", "loss", "good", "bad", "reason"),
    [
        (IN_Q, "a^2*mae", "1/9..1", "-1/7..1", "falls strictly"),
        (IN_Q, "-q[y]^a", "1/9..1", "0..1", "falls strictly"),
        (IN_Q, "-log(min(q[y], a))", "2..3", "1/4..3", "no kink"),
        (MOVE, "exp(-s[y]) + a*sum(exp(s[k]) for k != y)", "1/9..1", "0..1", "to grow"),
        (PAIRWISE, "ww(exp(a*t))", "1/9..1", "0..1", "slope at 0"),
        (PAIRWISE, "ww(max(0, a + t)^2)", "1/9..1", "0..1", "slope at 0"),
        (PAIRWISE, "bskv(exp, (t + a)^2)", "0..1", "-2..1", "F has a positive"),
    ],
)
def test_each_value_of_the_range_counts(step, loss, good, bad, reason):
    assert is_calibrated(_facts(step, loss, good))
    with pytest.raises(Rejected, match=reason):
        _facts(step, loss, bad)


@pytest.mark.parametrize("phi", ["max(0, a + t)", "a*max(0, 1 + t)", "max(a, 1 + t)"])
def test_parameter_hides_no_kink(phi):
    with pytest.raises(Rejected, match=r"kink|no exact form"):
        _facts(PAIRWISE, f"ww({phi})", "1/4..1/2")
