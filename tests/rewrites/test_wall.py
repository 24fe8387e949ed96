"""The wall that keeps q to what bounded scores reach."""

import json
from fractions import Fraction

import pytest
from proofs import alone, problem, step

import rigorous_calib as rc
from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.errors import Rejected

LOSS = "mae on [-1,1]"


def test_bounded_scores_need_a_wall():
    graph = graph_of(problem("mae"), (1, 1, 1), "simplex").step
    with pytest.raises(Rejected, match="do not fill"):
        alone(LOSS, 3, graph)


@pytest.mark.parametrize("scores", ["[-1,2]", "[0,inf]", "real"])
def test_a_wall_must_let_all_the_scores_in(scores):
    graph = graph_of(problem(LOSS), (1, 1, 1), "simplex").step
    assert alone(LOSS, 3, graph)
    with pytest.raises(Rejected, match="cuts off"):
        alone(f"mae on {scores}", 3, graph)


def test_mae_on_bounded_scores_reaches_its_width(tmp_path):
    found = rc.delta_max("mae", 3, "1/4", "1e-6", scores="[-1,1]")
    assert found.shortfall is None
    assert abs(found.lower - Fraction("0.0634662")) < Fraction("2e-6")
    document = json.loads(bytes(found.certificate))
    step(document, "simplex")["wall"][0] = "7"
    (tmp_path / "damaged.json").write_text(json.dumps(document))
    with pytest.raises(Rejected, match="cuts off"):
        rc.verify(tmp_path / "damaged.json")
