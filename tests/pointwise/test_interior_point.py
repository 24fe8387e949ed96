"""The interior-point method, against minima that are known in closed form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigorous_calib._language.losses import read_loss
from rigorous_calib._search.pointwise import arrays
from rigorous_calib._search.pointwise.circuit import Circuit
from rigorous_calib._search.pointwise.models import model_of
from rigorous_calib._search.pointwise.pooling import creases, pooled_and_plain_minima, pooled_minima
from rigorous_calib._search.pointwise.solver import AssortedSolver, Solver
from rigorous_calib._trusted.problem.problem import Problem

P = np.array([[0.5, 0.3, 0.2], [0.9, 0.06, 0.04], [0.4, 0.25, 0.35]])
LOG_LOSS = "logsumexp(s) - s[y]"
SQUARED = "sum((s[k] - [k == y])^2 for k)"


def solver(loss, scores=None, predicted=None, convex=True):
    read = read_loss(loss, scores)
    model = model_of(Problem(read.formula, read.scores, 3), (1, 1, 1))
    return Solver(model, Circuit(model.risk.losses, 3, lift=convex), predicted, convex)


def least_risks(found, p=P):
    assert found.converged.all()
    return (found.losses * p).sum(1)


def entropy(p):
    return -(p * np.log(p)).sum(-1)


def test_least_log_loss_is_the_entropy():
    found = solver(LOG_LOSS).solve(P, None, 1e-12)
    assert_allclose(least_risks(found), entropy(P), rtol=0, atol=1e-11)


def test_wrong_prediction_pools_two_classes_and_its_wall_has_their_gap_as_dual():
    found = solver(LOG_LOSS, predicted=1).solve(P[:2], None, 1e-12)
    pooled = np.array([[0.4, 0.4, 0.2], [0.48, 0.48, 0.04]])
    assert_allclose(least_risks(found, P[:2]), entropy(pooled), rtol=0, atol=1e-11)
    assert_allclose(found.duals, [[0.1, 0], [0.42, 0]], atol=1e-6)


def test_response_is_the_curvature_of_the_least_risk():
    found = solver(LOG_LOSS).solve(P, None, 1e-13)
    assert_allclose(found.response, [np.diag(1 / p) - 1 for p in P], atol=1e-3)


def test_scores_stop_at_the_ends_of_their_interval():
    found = solver(SQUARED, "[0.1, 0.45]").solve(P, None, 1e-12)
    assert_allclose(found.x, np.clip(P, 0.1, 0.45), atol=1e-6)


def test_scores_keep_their_sum():
    found = solver("llw(exp)").solve(P, None, 1e-12)
    assert_allclose(found.x.sum(1), 0, atol=1e-12)
    assert_allclose(least_risks(found), 3 * (1 - P).prod(1) ** (1 / 3), rtol=0, atol=1e-11)


def test_lifted_maxima_reach_a_kink():
    found = solver("ova(hinge)").solve(P[1:], None, 1e-10)
    exact = 2 * np.minimum(P[1:], 1 - P[1:]).sum(1)
    assert_allclose(least_risks(found, P[1:]), exact, rtol=0, atol=1e-9)


def test_infimum_that_is_not_attained_is_approached():
    p = np.array([[0.5, 0.5, 0]])
    found = solver(LOG_LOSS).solve(p, None, 1e-9)
    assert_allclose(least_risks(found, p), np.log(2), rtol=0, atol=1e-8)


def test_concave_start_leads_downhill():
    wells = solver("sum((s[k]^2 - 1)^2 for k)", convex=False)
    found = wells.solve(P[:1], np.array([[0.1, -0.1, 0.2]]), 1e-12)
    assert_allclose(found.x, [[1, -1, 1]], atol=1e-5)


def test_minimax_finds_the_capacity_of_a_channel():
    """The least worst redundancy over two distributions is that of their even mixture."""
    p = np.array([[[0.7, 0.2, 0.1], [0.2, 0.7, 0.1]]])
    capacity = entropy(p[0].mean(0)) - entropy(p[0, 0])
    found = solver(LOG_LOSS).minimax(p, np.zeros((1, 3)), 1e-10, entropy(p), 0.01)
    value = (p[0] @ found.losses[0] - entropy(p[0])).max()
    assert capacity - 1e-12 <= value <= 1.03 * capacity
    assert_allclose(found.mixture, [[0.5, 0.5]], atol=0.01)


def test_minimax_ends_below_zero_where_it_can():
    p = np.array([[[0.7, 0.2, 0.1], [0.6, 0.3, 0.1]]])
    offsets = entropy(p) + 0.01
    found = solver(LOG_LOSS).minimax(p, np.zeros((1, 3)), 1e-10, offsets, 0.01)
    assert found.converged.all() and (p[0] @ found.losses[0] < offsets[0]).all()


@pytest.mark.parametrize("loss", [LOG_LOSS, "cs(squared_hinge)"])
def test_batch_gives_what_its_problems_give_alone_or_in_parts(loss, monkeypatch):
    method = solver(loss, predicted=1)
    together = least_risks(method.solve(P, None, 1e-10))
    monkeypatch.setattr(arrays, "MOST_FLOATS", 1)
    assert_allclose(least_risks(method.solve(P, None, 1e-10)), together, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("loss", "scores"),
    [("llw(exp)", None), ("ww(logistic)", None), (LOG_LOSS, "[-1/4, 1/4]"), (SQUARED, "simplex")],
)
def test_pooling_finds_the_best_wrong_scores_and_their_duals(loss, scores):
    pooled = pooled_minima(solver(loss, scores), P, 1, None, 1e-13)
    walled = solver(loss, scores, predicted=1).solve(P, None, 1e-13)
    assert_allclose(least_risks(pooled), least_risks(walled), rtol=0, atol=1e-11)
    if scores is None:  # at an end of the scores, the duals are not unique
        assert_allclose(pooled.duals[:, :2], walled.duals[:, :2], atol=1e-5)


def test_pooling_gives_way_where_a_likelier_class_gets_a_lower_score():
    found = pooled_minima(solver("sum((s[k] + [k == y])^2 for k)"), P, 1, None, 1e-12)
    assert not found.converged.any()


def test_one_run_gives_the_least_risk_and_the_least_wrong_risk():
    wrong, right = pooled_and_plain_minima(solver(LOG_LOSS), P[:2], 1, 1e-12)
    pooled = np.array([[0.4, 0.4, 0.2], [0.48, 0.48, 0.04]])
    assert_allclose(least_risks(wrong, P[:2]), entropy(pooled), rtol=0, atol=1e-11)
    assert_allclose(least_risks(right, P[:2]), entropy(P[:2]), rtol=0, atol=1e-11)


def test_a_class_ties_with_the_predicted_one_exactly_above_its_crease():
    (crease,) = creases(3)
    above = P @ np.array(crease.normal, float) > crease.level
    x = solver(LOG_LOSS, predicted=1).solve(P, None, 1e-12).x
    assert above.tolist() == (x[:, 1] - x[:, 2] < 1e-6).tolist() == [False, False, True]


@pytest.mark.parametrize(
    "loss", ["ww(logistic) + s[0]^2/10", "cs(exp) + s[1]^2", "llw(exp) + s[0]"]
)
def test_predictions_that_share_a_run_get_what_they_get_alone(loss):
    solvers = [solver(loss, predicted=j) for j in range(3)]
    predicted = np.array([2, 1, 0])
    together = AssortedSolver(solvers).solve(P, predicted, None, np.full(3, 1e-11))
    for row, j in enumerate(predicted):
        alone = solvers[j].solve(P[[row]], None, 1e-11)
        assert_allclose(least_risks(together)[row], least_risks(alone, P[[row]]), atol=1e-10)
        assert_allclose(together.duals[row], alone.duals[0], atol=1e-4)
