"""The hypotheses of `curves`, `convex` and `subgradient`."""

import random

import pytest
from gmpy2 import mpq
from mpmath import mp
from node_values import node_value
from proofs import accepted, alone, concluded, facts, problem, refused, rejected

from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.checker.checker import FORMAT
from rigorous_calib._trusted.checker.facts import Poolable
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.pointwise.graphs import Graph

TERMWISE = {"rule": "termwise"}


def listing(loss, view, counts=(1, 1)):
    return graph_of(problem(loss, sum(counts)), counts, view).step


@pytest.mark.parametrize(
    ("loss", "curves"),
    [
        ("exp(2 s[0] - 4 s[1] + 1) + abs(2 s[1] - s[0])", 1),
        ("exp(s[0] - s[1]) + exp(s[0] + s[1]) + s[0]", 2),
        ("exp(s[0] - s[1] + sigmoid(3 s[1] - 3 s[0]))", 1),
        ("exp(s[0] + sigmoid(s[1]))", 0),
        ("s[0]*s[1] + s[1]^2", 1),
        ("max(s[0], s[1])", 0),
    ],
)
def test_terms_are_gathered_only_along_one_linear_form(loss, curves):
    steps = [listing(loss, view) for view in ("scores", "scores, curves")]
    plain, gathered = (graph.losses[0] for graph in alone(loss, 2, *steps).every(Graph))
    assert sum(term.atom.name == "curve" for _, term in gathered.parts[1]) == curves
    draw = random.Random(loss)
    for _ in range(8):
        x = [mp.mpf(draw.uniform(-2, 2)) for _ in range(2)]
        assert abs(node_value(plain, x) - node_value(gathered, x)) < 1e-80


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"of": "simplex"}, "no step gives the graph"),
        ({"of": "scores, curves"}, "not one of"),
        ({"classes": 3}, "no step gives the graph"),
        ({"nodes": listing("ww(exp(2t))", "scores, curves")["nodes"]}, "not the loss"),
        ({"nodes": [["curve", [0], []]]}, "not an integer"),
    ],
)
def test_hypothesis_of_the_curves(changes, reason):
    plain, curves = (listing("ww(exp)", view) for view in ("scores", "scores, curves"))
    with pytest.raises(Rejected, match=reason):
        alone("ww(exp)", 2, plain, curves, curves | changes)


def test_curves_keep_the_region_of_their_source():
    steps = [listing("gce(1/2)", view) for view in ("simplex", "simplex, curves")]
    source, curves = alone("gce(1/2)", 2, *steps).every(Graph)
    assert curves.region == source.region != problem("gce(1/2)").scores


def convex(classes):
    return {"rule": "convex", "classes": classes}


@pytest.mark.parametrize(
    "loss",
    ["ww(ramp)", "([y == 0] - 1/2)*softmax", "entry(y, 1, 2, 3, 4)*softmax", "(3 - K)*softmax"],
)
def test_pooling_needs_a_loss_that_is_convex_at_that_k(loss):
    refused("need a convex loss|constants for each class", loss, "all", convex(4))


def pooled_witness(counts):
    head = {"rule": "witness", "classes": sum(counts), "counts": list(counts), "view": "scores"}
    points = [{"p": ["1", "0"], "least": [{}]}]
    return head | {"best": 0, "predicted": 1, "scores": ["0", "0"], "points": points}


def test_pooling_at_one_k_does_not_serve_another():
    proof = [TERMWISE, listing("ww(hinge)", "scores", (1, 3)), pooled_witness((1, 3))]
    assert alone("ww(hinge)", "all", convex(4), *proof).upper(mpq(1)) == 3
    with pytest.raises(Rejected, match="need a convex loss"):
        alone("ww(hinge)", "all", convex(5), *proof)


def test_false_certificate_that_only_convexity_gives_away():
    """delta_max(1) is 1. But the least risk needs two other scores that differ."""
    spread = "max(s[k] for k != y) + max(-s[k] for k != y)"
    loss = f"2 - min(1, {spread})*step(s[y] - max(s[k] for k != y) - 1)"
    graph, witness = listing(loss, "scores", (1, 2)), pooled_witness((1, 2))
    stated = {"kind": "delta_max", "eps": "1", "lower": "0", "upper": "0"}
    granted = after(alone(loss, 3, graph).adding([Poolable(3)]), witness)
    assert concluded(granted, **stated)
    document = {"format": FORMAT, "statement": problem(loss).to_json() | stated}
    for proof in ([convex(3), graph, witness], [graph, witness]):
        rejected(document | {"proof": proof}, "need a convex loss")


SQUARES = "sum((s[k] - [k == y])^2 for k)"


def subgradient(**changes):
    """The scores (1, 0) are best at p = (1, 0), with no slope at all."""
    head = {"rule": "subgradient", "classes": 2, "best": 0, "predicted": 0, "scores": ["1", "0"]}
    return head | {"points": [{"p": ["1", "0"], "subgradient": {}}]} | changes


def test_false_certificate_that_only_the_subgradient_rule_gives_away():
    stated = {"kind": "delta_max", "eps": "1", "lower": "0", "upper": "0"}
    document = {"format": FORMAT, "statement": problem(SQUARES, 2).to_json() | stated}
    start = [TERMWISE, listing(SQUARES, "scores")]
    assert facts(SQUARES, 2, subgradient()).upper(mpq(0)) == 0
    rejected(document | {"proof": [*start, subgradient(predicted=1)]}, "does not predict")
    document["proof"] = [*start, subgradient(predicted=1, scores=["1/2", "1/2"])]
    rejected(document, "stated upper bound")
    document["statement"]["upper"] = "1/2"
    assert accepted(document)


@pytest.mark.parametrize(
    ("loss", "changes", "reason"),
    [
        (f"{SQUARES} on [-1/2,1/2]", {}, "not in the score set"),
        (SQUARES, {"direction": ["0", "0"]}, "unknown"),
        (SQUARES, {"view": "scores"}, "unknown"),
        (SQUARES, {"points": [{"p": ["1", "1"], "subgradient": {}}]}, "not a distribution"),
        (SQUARES, {"points": [{"p": ["1", "0"], "subgradient": [{}]}]}, "not an object"),
        (SQUARES, {"points": []}, "must increase"),
        (SQUARES, {"classes": 3}, "another class count"),
        ("-log(s[1]) on [0,1]", {}, "infinite risk"),
        ("exp(s[y]) - s[y]", {}, "not bounded"),
    ],
)
def test_hypothesis_of_the_subgradient(loss, changes, reason):
    refused(reason, loss, 2, subgradient(**changes))


def test_subgradient_needs_admissibility():
    refused("bounded below", SQUARES, 2, subgradient(), admissible=[3])
