"""The border of a set of scores, where it matters whether it belongs to the set."""

from proofs import function

from rigorous_calib._trusted.intervals.ends import ONE, ZERO
from rigorous_calib._trusted.pointwise.boxes import Box
from rigorous_calib._trusted.problem.scores import ScoreSet


def test_step_is_one_on_a_closed_end():
    whole = Box.whole(ScoreSet(-ONE, ZERO), [1])
    below, _ = whole.halves(0, 1, ZERO)
    assert [box[function("step(T)")].hi for box in (whole, below)] == [1, 0]


def test_open_set_holds_neither_end():
    assert not any(ScoreSet(ZERO, ONE, open=True).contains([s], [1]) for s in (ZERO, ONE))
