"""The search over boxes. What it claims must be what the checker finds."""

import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._language.losses import read_loss
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.pointwise.oracles import forget, oracle_for
from rigorous_calib._trusted.problem.problem import Problem

P = (mpq(5, 8), mpq(3, 8), mpq(0))


def oracle_of(loss):
    forget()
    read = read_loss(loss, None)
    return oracle_for(Problem(read.formula, read.scores, 3))


@pytest.mark.parametrize("predicted", [None, 1])
def test_tree_grows_on_when_more_is_needed(predicted):
    oracle = oracle_of("bskv(logistic, log(1+t))")
    (least,) = oracle.minimise([P], predicted, 1e-9)
    sizes = []
    for slack in (1e-2, 1e-5):
        oracle.prove(P, predicted, least, least.value - slack, Budget())
        assert least.value - slack <= least.bound == oracle.model.least(P, least.proof, predicted)
        sizes.append(len(least.proof))
    # Cuts across the score of the class of probability 0 would be wasted.
    assert sizes[0] < sizes[1] < 100


def test_cross_entropy_beside_a_non_convex_term_is_bounded_on_all_scores():
    oracle = oracle_of("sigmoid(s[0] - s[y]) + softmax")
    (least,) = oracle.minimise([P], None, 1e-9)
    oracle.prove(P, None, least, 0.0, Budget(), 0)
    assert oracle.model.least(P, least.proof) >= 0


def test_loss_that_is_convex_in_its_scores_is_not_respelled_in_q():
    bound = rc.delta_max("bskv(exp, sqrt(t))", 3, "1/4", "1e-3")
    assert bound.stopped is None
    assert "respell_sums" not in bound.certificate.checked.rules
