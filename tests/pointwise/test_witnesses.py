"""A witness gives a ceiling, and a damaged one gives none."""

import pytest
from gmpy2 import mpq
from proofs import (
    facts,
    refused,
)

from rigorous_calib._trusted.intervals.ends import INF

HINGE = "ww(hinge)"


def witness(**changes):
    points = [{"p": ["1/2", "1/4", "1/4"], "least": [{}]}]
    plain = {"rule": "witness", "classes": 3, "view": "scores", "best": 0, "predicted": 1}
    return plain | {"scores": ["0", "0", "0"], "points": points} | changes


def at(*ps):
    return [{"p": p.split(), "least": [{}]} for p in ps]


def test_ceiling_holds_up_to_its_last_gap_and_for_its_own_class_count():
    known = facts(HINGE, "all", witness())
    assert (known.upper(mpq(1, 4)), known.upper(mpq(1, 8), 3)) == (2, 2)
    assert known.upper(mpq(1, 3)) is known.upper(mpq(1, 4), 4) is INF


@pytest.mark.parametrize(
    ("loss", "changes", "reason"),
    [
        (HINGE, {"scores": ["1", "0", "0"]}, "does not predict"),
        (HINGE, {"direction": ["1", "0", "0"]}, "does not predict"),
        ("llw(hinge)", {"scores": ["0", "1", "0"]}, "not in the score set"),
        (f"{HINGE} on [-1,1]", {"scores": ["0", "2", "0"]}, "not in the score set"),
        (f"{HINGE} on [-1,1]", {"scores": ["-2", "0", "0"]}, "not in the score set"),
        (f"{HINGE} on positive", {}, "not in the score set"),
        (f"{HINGE} on [-1,inf]", {"direction": ["0", "0", "-1"]}, "leaves the score set"),
        (f"{HINGE} on [-inf,1]", {"direction": ["1", "1", "1"]}, "leaves the score set"),
        ("llw(hinge)", {"direction": ["0", "0", "-1"]}, "leaves the score set"),
        (HINGE, {"direction": ["0", "0", "-1"]}, "infinite risk"),
        ("softmax", {}, "not bounded"),
        (HINGE, {"points": at("1/2 1/4 1/2")}, "not a distribution"),
        (HINGE, {"points": at("1/4 1/2 1/4")}, "must increase"),
        (HINGE, {"points": at("1 0 0", "1/2 1/4 1/4")}, "must increase"),
        (HINGE, {"points": at("1/2 1/4 1/4", "5/8 3/8 0")}, "must increase"),
        (HINGE, {"points": []}, "must increase"),
        (HINGE, {"counts": [1, 1, 2]}, "miss K"),
        (HINGE, {"counts": [1, 1, 2], "classes": 4}, "another class count"),
        ("ww(ramp)", {"counts": [1, 1, 2], "classes": 4}, "convex"),
        ("exp(s[2])", {"counts": [1, 1, 2], "classes": 4}, "in a group"),
    ],
)
def test_damaged_witness(loss, changes, reason):
    refused(reason, loss, 3, witness(**changes))
