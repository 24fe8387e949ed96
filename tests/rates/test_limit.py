"""A best constant of 0, from a roof that is flatter than the shape."""

import pytest
from gmpy2 import mpq
from proofs import bound, concluded, facts

from rigorous_calib._trusted.claims.bound import read_bound
from rigorous_calib._trusted.claims.facts import Idle, Roof
from rigorous_calib._trusted.errors import Rejected


def vanishes(shape, roof, start=0, classes=3, more=()):
    known = facts("softmax", 3).adding(
        [Roof(read_bound(bound(roof)), mpq(start), mpq(1, 4), classes), *more]
    )
    worst = {"eps": "0", "classes": 3}
    return concluded(known, kind="rate", shape=bound(shape), lower="0", upper="0", worst=worst)


def test_a_higher_power_gives_zero():
    assert "tends to 0" in vanishes("eps/K", "5*eps^2").conclusion
    assert vanishes("eps^(3/2)", "eps^2", classes=2, more=[Idle()])


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (("eps^2", "eps^2/1000"), "no roof"),
        (("eps", "eps^2 + 1/1000"), "no roof"),
        (("eps", "eps^2", "1/100"), "no roof"),
        (("eps", "eps^2", 0, 2), "no roof"),
        (("-eps", "eps^2"), "positive multiple"),
        (("eps - eps^2", "eps^2"), "positive multiple"),
    ],
)
def test_each_hypothesis(case, reason):
    with pytest.raises(Rejected, match=reason):
        vanishes(*case)
