"""A listed graph is taken only if it is the loss, whichever rule lists it."""

import pytest
from proofs import accepted, alone, concluded, example, problem, rejected, step

from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.checker.checker import FORMAT
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.errors import Rejected

HINGE = "ww(hinge)"


@pytest.mark.parametrize(
    ("rule", "loss", "forged", "view", "upper"),
    [
        ("graph", HINGE, f"{HINGE}/2", "scores", "1/2"),
        ("rewrite", "ww(squared_hinge)", "ww(squared_hinge)/2", "scores", "1/2"),
        ("simplex", "1 - q[y]", "5/4 - q[y]", "simplex", "1/3"),
        ("curves", HINGE, f"{HINGE} + 1/2", "scores, curves", "1/2"),
    ],
)
def test_false_certificate_that_only_the_graph_gives_away(rule, loss, forged, view, upper):
    """At eps = 1 and K = 2, each of these losses has a delta_max of 1, or 1/2 if it is in q."""
    given = problem(loss, 2)
    graph, false = graph_of(problem(forged, 2), (1, 1), view)
    honest = [{"rule": "termwise"}, graph_of(given, (1, 1), "scores").step]
    witness = {"rule": "witness", "classes": 2, "view": view, "best": 0, "predicted": 1}
    witness |= {"scores": ["0", "0"], "points": [{"p": ["1", "0"], "least": [{}]}]}
    stated = {"kind": "delta_max", "eps": "1", "lower": "0", "upper": upper}
    document = {"format": FORMAT, "statement": given.to_json() | stated}
    assert false["rule"] == rule
    assert concluded(after(alone(loss, 2, *honest).adding([graph]), witness), **stated)
    rejected(document | {"proof": [*honest, false, witness]}, "the graph is not the loss")
    true = graph_of(given, (1, 1), view).step
    rejected(document | {"proof": [*honest, true, witness]}, "stated upper bound")


def node(number, entry):
    return lambda graph: graph["nodes"].__setitem__(number, entry)


def cancelling(graph):
    """Adds and takes away 1/s[0], which is undefined at 0."""
    graph["nodes"] += [
        ["power", ["-1", "-1"], [0]],
        ["linear", ["0", *"111", "-1"], [5, 7, 19, 19]],
    ]
    graph["losses"][0] = 20


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda graph: graph.update(losses=[13, 8, 18]), "not the loss"),
        (lambda graph: graph["losses"].pop(), "not the loss"),
        (lambda graph: graph.update(classes=2), "not the loss"),
        (lambda graph: graph.update(counts=[1, 1, 2]), "miss K"),
        (lambda graph: graph.update(losses=[8, 13, -1]), "not an integer"),
        (lambda graph: graph.update(rewrites=[]), "unknown"),
        (node(4, ["linear", ["2", "1", "-1"], [1, 0]]), "not the loss"),
        (node(4, ["linear", ["1", "1", "-1"], [0, 1]]), "not the loss"),
        (node(5, ["logsumexp", [], [3, 4]]), "not the loss"),
        (node(5, ["max", ["1"], [3, 4]]), "not the loss"),
        (node(5, ["max", [], [3, 4, 4]]), "not the loss"),
        (node(5, ["max", [], [3, 5]]), "not an integer"),
        (node(5, ["maximum", [], [3, 4]]), "not one of"),
        (node(4, ["linear", ["1", "1", "-1", "0"], [1, 0, 2]]), "lowest terms"),
        (node(4, ["linear", ["1", "1", "-1", "1"], [1, 0, 3]]), "lowest terms"),
        (node(4, ["linear", ["0", "1"], [1]]), "lowest terms"),
        (node(4, ["linear", ["1", "1"], [1, 0]]), "ValueError"),
        (cancelling, "lowest terms"),
    ],
)
def test_damaged_graph(damage, reason):
    document = example()
    damage(step(document, "graph"))
    rejected(document, reason)


def test_graph_needs_room_for_the_scores():
    loss = HINGE + ' on {"min": "0", "sum": "0"}'
    with pytest.raises(Rejected, match="no room"):
        alone(loss, 3, step(example(), "graph"))


@pytest.mark.parametrize("rule", ["admissible", "cover", "witness"])
def test_step_needs_the_graph_of_its_own_view_and_class_count(rule):
    others = [graph_of(problem(HINGE), (1, 1), "scores").step, {"rule": "termwise"}]
    with pytest.raises(Rejected, match="no step gives the graph"):
        alone(HINGE, 3, *others, step(example(), rule))
    document = example()
    step(document, rule)["view"] = "simplex"
    rejected(document, "no step gives the graph")


def test_slopes_name_the_nodes_of_the_last_graph():
    document = example()
    other = graph_of(problem(HINGE), (1, 1, 1), "scores").step
    document["proof"].insert(0, other)
    assert accepted(document)
    document["proof"].insert(2, other)
    rejected(document, "not one of")


@pytest.mark.parametrize(
    ("leaf", "reason"),
    [
        ({"slopes": {"4": ["0", "0"]}}, "not one of"),  # a sum has no slopes
        ({"slopes": {"05": ["0", "0"]}}, "not one of"),
        ({"slopes": {"5": ["0"]}}, "2 are needed"),
        ({"slopes": [["0", "0"]]}, "not an object"),
        ({"pairs": ["1"]}, "0 are needed"),
        ({"sum": "1"}, "unknown"),
        ([], "not an object"),
    ],
)
def test_damaged_leaf(leaf, reason):
    document = example()
    step(document, "witness")["points"][0]["least"] = [leaf]
    rejected(document, reason)
