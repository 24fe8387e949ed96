"""How a step names a part of the loss, and the unknowns in which two parts are compared."""

import pytest
from gmpy2 import mpq
from proofs import problem

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.spelling.parts import grouped
from rigorous_calib._trusted.spelling.rules.respell_sums import Shifted


@pytest.mark.parametrize(("reason", "group"), [("is empty", []), ("from 0 to 1", [2])])
def test_group_names_operands_that_exist(reason, group):
    with pytest.raises(Rejected, match=reason):
        grouped(("+", "K", "K"), group)


def test_maximum_is_not_taken_for_a_sum():
    shifted = Shifted(mpq(1))
    shifted.part(problem("sum(s) + max(s)").loss)
    assert len(set(shifted.sums.values())) == 2
