"""Where floats vouch for the proof of a convex curve, the checker agrees."""

import pytest
from gmpy2 import mpq

from rigorous_calib._language.losses import read_loss
from rigorous_calib._search.pointwise.oracles import oracle_for
from rigorous_calib._trusted.problem.problem import Problem

PS = [tuple(mpq(n, 20) for n in p) for p in [(10, 7, 3), (18, 1, 1), (12, 8, 0), (20, 0, 0)]]


@pytest.mark.parametrize("loss", ["focal(2)", "focal(1/2)"])
@pytest.mark.parametrize("predicted", [None, 1])
@pytest.mark.parametrize("accuracy", [1e-5, 1e-12])
def test_proof_of_a_curve_is_as_tight_as_was_asked(loss, predicted, accuracy):
    read = read_loss(loss, None)
    oracle = oracle_for(Problem(read.formula, read.scores, 3))
    for p, least in zip(PS, oracle.minimise(PS, predicted, accuracy), strict=True):
        checked = oracle.model.least(p, least.proof, predicted)
        assert checked >= least.bound
        assert min(p) == 0 or checked >= least.value - 3 * accuracy
