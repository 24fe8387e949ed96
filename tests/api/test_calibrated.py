"""What users are told about calibration: in `bound`, and where it stays undecided."""

import json

import pytest
from proofs import accepted, problem, rejected

import rigorous_calib as rc
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.claims.advice import advice
from rigorous_calib._search.claims.finding import Finding


@pytest.mark.parametrize(("classes", "each"), [(100, ""), ("all", " for each K")])
def test_bound_says_that_a_calibrated_loss_has_a_positive_value(classes, each, tmp_path):
    result = rc.delta_max(
        "ww(squared_hinge)", classes, "1/4", "1/10", output=tmp_path / "bound.json"
    )
    assert result.lower == 0 and result.positive and result.to_json()["positive"]
    assert f"delta_max(1/4) > 0{each}\n" in repr(result)
    document = json.loads((tmp_path / "bound.json").read_text())
    accepted(document)
    rejected(document | {"statement": document["statement"] | {"positive": 1}}, "calibrated")
    rejected(document | {"proof": document["proof"][:-1]}, "calibrated")


def test_bound_does_not_say_so_of_another_loss():
    assert not rc.delta_max("ww(hinge)", 3, "1/10").positive


def test_undecided_names_the_hypothesis_the_belief_and_a_way_on():
    result = rc.prove("calibrated", "ww(squared)", 100)
    assert result.verdict == "undecided"
    assert "phi never falls" in result.reason and "s[k] - s[y] = -2" in result.reason
    assert result.unchecked.startswith("it seems calibrated") and "unchecked" in repr(result)
    assert "at most 8 classes" in result.advice and "--timeout" not in repr(result)


def test_advice_for_every_count_points_to_one_that_the_move_serves():
    asked = problem("-log(max(q[y], 1e-7))", "all")
    assert advice(asked, Finding("undecided"), Budget()).startswith("one K")
    assert advice(asked, Finding("undecided"), Budget(deadline=0)) == "a longer --timeout"
