"""The rules for one distribution, and for two classes."""

import pytest
from gmpy2 import mpq
from proofs import (
    accepted,
    derived,
    facts,
    refused,
    rejected,
    step,
    upgraded,
)

from rigorous_calib._trusted.claims.facts import (
    binary_at,
    values,
)
from rigorous_calib._trusted.intervals.ends import INF

HINGE = "ww(hinge)"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"wrong": [[{}]]}, "2 are needed"),
        ({"predicted": 0, "scores": ["0", "0", "0"]}, "wrong class"),
        ({"predicted": 1}, "wrong class"),
        ({"right": {"scores": ["1", "0", "0"]}}, "not in the score set"),
        ({"eps": "1/2"}, "unknown"),
    ],
)
def test_damaged_step_at_one_distribution(changes, reason):
    original = step(upgraded("at"), "at") | {"predicted": 2, "scores": ["1", "-2", "1"]}
    refused(reason, "llw(exp)", 3, original | changes)


def test_one_distribution_takes_its_cheapest_wrong_class():
    document = upgraded("at")
    step(document, "at")["wrong"][1] = [{}]
    rejected(document, "does not reach the stated lower")


def test_value_is_infinite_only_if_no_class_is_wrong():
    bare = {"rule": "at", "view": "scores", "eps": "1/4", "p": ["1/2", "1/4", "1/4"]}
    refused("missing", HINGE, 3, bare)
    (value,) = values(facts(HINGE, 3, bare | {"eps": "1/3"})).values()
    assert value.lo is INF


def test_binary_facts_hold_at_every_eps():
    known = derived(upgraded("binary"))
    for eps in map(mpq, ("1/10", "1/4", "3/5", "1")):
        found = binary_at(known, eps)
        assert found.lo <= 1 - (1 - float(eps) ** 2) ** 0.5 <= found.hi


@pytest.mark.parametrize(("eps", "reason"), [("0", "outside"), ("2", "outside"), ("1/2", None)])
def test_damaged_binary_point(eps, reason):
    document = upgraded("binary")
    assert accepted(document)
    step(document, "binary")["points"][0]["eps"] = eps
    rejected(document, reason)
