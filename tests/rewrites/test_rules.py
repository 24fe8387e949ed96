"""The hypotheses of `rewrite` and `simplex`. expansion/test_graphs.py forges their graphs."""

import pytest
from proofs import alone, problem

from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.pointwise.graphs import Graph

SQUARED = "ww(squared_hinge)"


def listing(loss, view):
    return graph_of(problem(loss, 2), (1, 1), view).step


@pytest.mark.parametrize(
    ("loss", "view"), [(SQUARED, "scores"), ("max(0, q[y] - 1/2)^2", "simplex")]
)
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda entry: [], "not the loss"),
        (lambda entry: [entry[:1]], "names no node"),
        (lambda entry: [["power_of_nothing", *entry[1:]]], "not one of"),
        (lambda entry: [["log_of_exp", *entry[1:]]], "not about power"),
        (lambda entry: [["power_of_exp", *entry[1:]]], "does not fit"),
        (lambda entry: [["power_reflected", *entry[1:]]], "not the loss"),
        (lambda entry: [[entry[0], 99]], "not an integer"),
    ],
)
def test_damaged_list_of_rewrites(loss, view, change, reason):
    step = listing(loss, view)
    assert alone(loss, 2, step).every(Graph)
    first, *rest = step["rewrites"]
    with pytest.raises(Rejected, match=reason):
        alone(loss, 2, step | {"rewrites": change(first) + rest})


def test_rewriting_keeps_what_the_loss_needs_to_be_defined():
    loss = "exp(log(s[y]))^2"
    step = listing(loss, "scores")
    assert "exp_of_logs" in [name for name, *_ in step["rewrites"]]
    admissible = {"rule": "admissible", "classes": 2, "view": "scores"}
    with pytest.raises(Rejected, match="not shown to be defined"):
        alone(loss, 2, step, admissible | {"domain": [{}], "least": [[{}]]})


@pytest.mark.parametrize("scores", ["real", "sum-zero"])
def test_simplex_serves_scores_that_reach_all_of_it(scores):
    (graph,) = alone(f"mae on {scores}", 2, listing("mae", "simplex")).every(Graph)
    assert (graph.view, str(graph.region)) == ("simplex", "in [0, 1], with sum 1")


@pytest.mark.parametrize(
    ("loss", "changes", "reason"),
    [
        ("mae on [-1,inf]", {}, "do not fill"),
        ("mae on [-inf,1]", {}, "do not fill"),
        ("2 - 2 s[y]", {}, "through q"),
        ("mae", {"counts": [1, 1]}, "unknown"),
        ("mae", {"classes": 3}, "not the loss"),
    ],
)
def test_hypothesis_of_the_simplex(loss, changes, reason):
    with pytest.raises(Rejected, match=reason):
        alone(loss, 2, listing("mae", "simplex") | changes)
