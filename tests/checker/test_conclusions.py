"""What a conclusion says: its numbers, its reading, and that a bound is positive."""

import pytest
from gmpy2 import mpq
from proofs import ceiling, concluded, facts

from rigorous_calib._trusted.checker.certificate import parse
from rigorous_calib._trusted.checker.enclosure import numeral
from rigorous_calib._trusted.checker.facts import Floor
from rigorous_calib._trusted.claims.facts import Property
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.ends import ONE, ZERO
from rigorous_calib._trusted.paper.readings import SHIFTED

VALUE = {"kind": "delta_max", "eps": "1", "lower": "0", "upper": None}
CALIBRATED = Property("calibrated")


@pytest.mark.parametrize("text", ["1/20", "-3/1000", "7/100000", "1/3", "-25/2", "123456/100000"])
def test_numeral_is_the_number(text):
    assert mpq(numeral(mpq(text))) == mpq(text)


@pytest.mark.parametrize(
    ("reason", "given", "admissible", "value"),
    [
        ("calibrated", [], (3,), True),
        ("calibrated", [CALIBRATED], (3,), False),
        ("bounded below", [CALIBRATED], (), True),
    ],
)
def test_positive_needs_a_calibrated_loss(reason, given, admissible, value):
    assert concluded(facts("mae", 3).adding([CALIBRATED]), **VALUE, positive=True)
    with pytest.raises(Rejected, match=reason):
        concluded(facts("mae", 3, admissible=admissible).adding(given), **VALUE, positive=value)


def test_floor_over_a_ceiling_concludes_nothing():
    known = facts("mae", 3).adding([Floor(((ONE, ONE),)), ceiling(3, ((ONE, ZERO),))])
    with pytest.raises(Rejected, match="contradict"):
        concluded(known, **VALUE)


def test_reading_is_given_and_no_other_may_be_stated():
    known = facts("sparsemax", 3).adding([Property("condition1")])
    statement = {"kind": "conditions", "eps": "1", "at": ["1"], "values": {}}
    statement |= {"verdicts": {"condition1": "proved"}}
    assert concluded(known, **statement).read_as == SHIFTED
    with pytest.raises(Rejected, match=SHIFTED):
        concluded(known, **statement, read_as="the loss as it stands")


def test_file_is_an_object():
    with pytest.raises(Rejected, match="not a JSON object"):
        parse(b"[]", ())
