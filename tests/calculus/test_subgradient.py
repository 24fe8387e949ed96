"""A subgradient never hides an excess risk."""

import pytest
from gmpy2 import mpq
from proofs import (
    derived,
    facts,
    listed,
    refused,
    step,
    upgraded,
)


def subgradient(loss, score, slopes):
    points = [{"p": ["1", "0"], "subgradient": listed(loss, 2, slopes)}]
    head = {"rule": "subgradient", "classes": 2, "best": 0, "predicted": 1}
    return head | {"scores": [score] * 2, "points": points}


def test_subgradient_gives_zero_only_where_the_scores_are_best():
    document = upgraded("subgradient")
    assert derived(document).upper(mpq(1, 2)) == 0
    original = step(document, "subgradient")
    for scores in (["0", "0", "-1"], ["-1/2", "0", "0"], ["-1/2", "0", "-1/2"]):
        assert facts("cs(logistic)", 3, original | {"scores": scores}).upper(mpq(1, 2)) > 0.01
    refused("direction. is unknown", "cs(logistic)", 3, original | {"direction": ["0", "0", "0"]})


@pytest.mark.parametrize(
    ("loss", "score", "slopes", "excess"),
    [("zzh(-t^2) on [-1,1]", "0", ["0", "0"], 1), ("zzh(t^2) on [-1,1]", "1", ["0", "0"], 1)]
    + [("zzh(t^2) on [-1,1]", "1", ["0", "2"], 1), ("zzh(t^2) on [-1,1]", "1", ["0", "1"], 1)],
)
def test_subgradient_never_hides_an_excess(loss, score, slopes, excess):
    known = facts(loss, 2, subgradient(loss, score, " ".join(slopes)))
    assert known.upper(mpq(1)) >= excess


def test_stationary_scores_are_not_best_where_the_loss_is_not_convex():
    loss = "sigmoid(s[y]) - s[y]/4 on [-9,9]"
    known = facts(loss, 2, subgradient(loss, "0", "0 1/4"))
    assert known.upper(mpq(1)) > 1
