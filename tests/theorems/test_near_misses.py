"""Steps of the exact rules that miss one hypothesis narrowly, or in one of its parts."""

import pytest
from gmpy2 import mpq
from proofs import SMALL, bound, problem, refused
from steps import SOFTMAX, decoupled

from rigorous_calib._trusted.theorems.slices import X, slice_goals

CAPPED = {"rule": "capped", "lead": "1"}
SHARP = {"rule": "sharp", "classes": 2, "counts": [1, 1], "best": 0, "predicted": 1}
SHARP |= {"p": ["1/2", "1/2"], "scores": ["0", "0"], "last": "moves", "rays": []}
SMOOTH = {"rule": "smooth_gain", "coordinates": "scores", "constant": "1", "end": "0"}
DOMINATED = {"rule": "dominated", "given": bound("eps"), "bound": bound("eps"), "eps": ["0", "1"]}


@pytest.mark.parametrize(
    ("reason", "loss", "step"),
    [
        ("make the loss least", "max(cs(ramp), q[y])", CAPPED),
        ("nothing more", "cs(ramp)*(1 + q[y])", CAPPED),
        ("not a sum", "ww(logistic) + cs(logistic)", {"rule": "pairwise"}),
        ("least at -infinity", f"ww(ramp(t) + {SMALL} clip(-t - 5, 0, 1))", {"rule": "pairwise"}),
        ("not a part", SOFTMAX, decoupled(["0", "0"])),
        ("a wrong class", "cs(logistic)", SHARP),
        ("from 0 to 1", "cs(logistic)", SHARP | {"best": 2}),
        ("does not rise", "softmax", SMOOTH | {"reach": "1", "proofs": []}),
        ("not shown on the range", "softmax", DOMINATED | {"proof": [0]}),
    ],
)
def test_near_miss(rough, reason, loss, step):
    refused(reason, loss, 2, step)


def test_slices_reach_the_lowest_tie():
    """The top coordinate is at least 1/K, and at most the reach above the tie."""
    _, *near = slice_goals(problem("mae", 4), True, mpq(1), mpq(1), mpq(1, 10))
    assert [goal.box[X].lo for goal in near] == [mpq(1, 4) - mpq(1, 10)] * 3
