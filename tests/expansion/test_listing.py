"""Listings that no search writes: they prove nothing false, and are quick to refuse."""

import pytest
from proofs import alone

from rigorous_calib._trusted import limits
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.listing import GRAPH_DEPTH

SCORES = [["variable", ["0"], []], ["variable", ["1"], []]]


def graph(*more, losses=(0, 1)):
    return {"rule": "graph", "classes": 2, "nodes": [*SCORES, *more], "losses": list(losses)}


def chain(atom, length, arity=1):
    return [[atom, [], [n + 1] * arity] for n in range(length)]


def test_depth_is_limited():
    assert alone("s[y]", 2, graph(*chain("exp", GRAPH_DEPTH - 1))).facts
    with pytest.raises(Rejected, match="deep"):
        alone("s[y]", 2, graph(*chain("exp", GRAPH_DEPTH)))


def test_variables_are_limited():
    with pytest.raises(Rejected, match="not a score"):
        alone("s[y]", 2, graph(["variable", [str(limits.EXPANDED_CLASSES)], []]))


def test_curve_of_a_function_with_very_many_paths():
    step = graph(*chain("max", 100, 2), ["curve", [101], [0]], losses=(0, 102))
    with pytest.raises(Rejected, match="not the loss"):
        alone("s[y]", 2, graph(), step | {"rule": "curves", "of": "scores", "rewrites": []})


@pytest.mark.parametrize(
    "nodes",
    [
        [["exp", ["2"], [1]]],
        [["exp", [], [1, 1]]],
        [["exp", [], [0]]],
        [["variable", ["3/2"], []], ["exp", [], [3]]],
        [["variable", ["1"], [0]], ["exp", [], [3]]],
        [["linear", ["0", "1"], [1]], ["exp", [], [3]]],
        [["exp", [], [1]], ["log", [], [0]], ["linear", ["0", "1", "1", "-1"], [3, 4, 4]]],
    ],
)
def test_node_that_only_resembles_the_loss(nodes):
    first = ["exp", [], [0]]
    assert alone("exp(s[y])", 2, graph(first, ["exp", [], [1]], losses=(2, 3))).facts
    with pytest.raises(Rejected, match=r"not the loss|lowest terms"):
        alone("exp(s[y])", 2, graph(first, *nodes, losses=(2, 2 + len(nodes))))
