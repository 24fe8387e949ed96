"""Targets and moves that fail in one outcome, one argument or one leaf."""

from dataclasses import replace

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import SMALL, function, real

from rigorous_calib._search.pointwise.models import model_of
from rigorous_calib._trusted.calculus.rules.subgradient import _excess
from rigorous_calib._trusted.checker.facts import Witness
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.graph import variable
from rigorous_calib._trusted.intervals.ends import ONE, ZERO
from rigorous_calib._trusted.problem.scores import ScoreSet
from rigorous_calib._trusted.rewrites.standard import STANDARD
from rigorous_calib._trusted.targets.expansion import in_scores
from rigorous_calib._trusted.targets.moves import Moves, Region, Term, _swapped, pairs
from rigorous_calib._trusted.targets.problem import Decreasing, from_json
from rigorous_calib._trusted.targets.regions import is_behind
from rigorous_calib._trusted.targets.rules.direction import _bend, constant_of
from rigorous_calib._trusted.targets.rules.probabilities import in_probabilities
from rigorous_calib._trusted.targets.rules.shift import exp_above

from .posed import ABSOLUTE, problem, refused

ROUNDING = {"dim": 1, "decode": "thresholds(1/2)"}
SQUARES = problem("(s[0] - y)^2", 2, **ROUNDING)
DIRECTION = {"rule": "direction", "constant": "0", "moves": []}


def model(posed):
    return model_of(posed, (1,) * posed.classes)


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("an entry of 1", {"loss": ("entry", 1, ONE)}),
        ("no room", {"scores": ScoreSet(ZERO, ONE, ONE)}),
    ],
)
def test_loss_that_cannot_be_written_out(reason, changes):
    with pytest.raises(Rejected, match=reason):
        in_scores(replace(SQUARES, **changes), (1, 1), STANDARD)


@pytest.mark.parametrize("key", ["dim", "decoder"])
def test_target_needs_both_keys(key):
    with pytest.raises(Rejected, match="a target needs"):
        from_json({k: x for k, x in SQUARES.to_json().items() if k != key})


def test_no_outcome_may_see_a_common_shift():
    with pytest.raises(Rejected, match="other than through q"):
        in_probabilities(problem("softmax + y*s[0]", target=ABSOLUTE), STANDARD)


def test_scores_decrease_at_every_place():
    assert not Decreasing().contains([ONE, ZERO, ONE], [1] * 3)


def test_multiplier_of_an_order_pays_for_the_distance_of_its_scores():
    ordered = model(problem("s[1] - s[2]", target=ABSOLUTE, scores="decreasing"))
    assert ordered.box().pairs == ((1, 0), (2, 1))
    witness = Witness((mpq(5), mpq(2), ONE))
    assert _excess(ordered, witness, (ONE, ZERO, ZERO), ZERO, {"pairs": ["0", "-1"]}) == 1


def test_tree_gives_its_least_leaf():
    tree = [{"cut": [0, 1], "at": "1"}, {}, {}]
    assert model(SQUARES).least((ONE, ZERO), tree) == 0
    with pytest.raises(Rejected, match="not an integer from"):
        model(SQUARES).least((ONE, ZERO), {"max": len(model(SQUARES).graph.nodes), "cases": []})


def test_rounding_errs_on_the_safe_side(rough):
    assert not is_behind(Witness((ZERO,)), function(f"T + {SMALL}"))
    assert real(exp_above(ONE)) >= mp.e


@pytest.mark.parametrize(
    ("reason", "loss", "scores"),
    [
        ("not affine", "(s[0] + exp(s[0]) - y)^2", None),
        ("not affine", "log(exp(s[0]) + exp(s[0]^2) + exp(y))", None),
        ("curvature has no bound", "exp(s[0]) - y*s[0]", "[0,inf]"),
    ],
)
def test_loss_that_has_no_moves(reason, loss, scores):
    refused(reason, problem(loss, 2, scores=scores, **ROUNDING), DIRECTION)


@pytest.mark.parametrize(
    ("loss", "gains"),
    [("s[1] + 2*s[2]", True), ("s[0] + 2*s[2]", False), ("s[0]^2 + 2*s[1]^2 + 3*s[2]^2", False)],
)
def test_sorting_must_help_at_every_place(loss, gains):
    posed = problem(loss, target=ABSOLUTE, scores="decreasing")
    assert Moves(model(posed)).gains_by_sorting == gains


def test_swap_is_with_the_next_score():
    assert [_swapped(variable(k), 1).number for k in range(3)] == [0, 2, 1]


def test_logsumexp_of_three_has_no_level():
    moves = Moves(model(problem("softmax + ww(logistic)", target=ABSOLUTE)))
    (wide,) = (str(term.number) for term in moves.terms.values() if len(term.args) == 3)
    for name in (name for name in Region(moves, 0).facts if "." in name):
        assert len({part.split(".")[0] == wide for part in name.split(" >= ")}) == 1


def test_variance_of_the_speeds():
    term = Term(0, "logsumexp", (variable(0), variable(1)), ())
    assert _bend(term, [mpq(3), mpq(-1)]) == 4


def test_constant_comes_from_the_most_curved_loss():
    posed = problem("(1 + y)*(s[0] - y)^2", 2, **ROUNDING)
    moves, (pair, _) = Moves(model(posed)), pairs(posed, 2)
    move = {"by": ["1"], "weights": [{}, {}]}
    assert constant_of(moves, Region(moves, 0), pair, move) == mpq(1, 8)
    with pytest.raises(Rejected, match="not an object"):
        constant_of(moves, Region(moves, 0), pair, move | {"weights": [[], []]})
