"""What the checker requires of a problem with a target, and the rules that it refuses there."""

import json

import jsonschema
import pytest
from gmpy2 import mpq
from proofs import ROOT, accepted, extend, rejected, step

from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.checker.facts import Facts
from rigorous_calib._trusted.checker.steps import RULES, STATEMENTS, after, in_scope
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.problem.problem import Problem

from .posed import ABSOLUTE, document, granted, problem, refused

GENERAL_RULES = {
    *("admissible", "at", "compare", "cover", "curves", "graph", "outranked", "refine"),
    *("respell_pieces", "respell_sums", "rewrite", "roof", "subgradient", "witness"),
    *("direction", "probabilities", "shift"),
}
NO_TERM = ["largest", "k", "y", ["s", "k"]]  # with one score, at y = 0
OTHERS = {
    "target": problem("softmax", target="2*[a != y]"),
    "decoder": problem("softmax", decode="argmax(s[0] + 1, s[1], s[2])"),
    "dim": problem("softmax", dim=4, decode="argmax(s[0], s[1], s[2])"),
    "scores": problem("softmax", scores="decreasing"),
}


def ordinal():
    return document("delta_max", "all_threshold(hinge)", 3, "1/4", 0)


@pytest.mark.parametrize("way", OTHERS)
def test_no_rule_of_the_zero_one_target_fires_for_another(way):
    for name in set(RULES) - GENERAL_RULES:
        with pytest.raises(Rejected, match=f"{name} is for the 0-1 target"):
            after(Facts(OTHERS[way]), {"rule": name})
    for name in {"delta_binary", "condition", "conditions"} & set(STATEMENTS):
        with pytest.raises(Rejected, match="0-1 target"):
            in_scope(STATEMENTS, name, OTHERS[way])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"classes": "all"}, "integer from 2 to 8"),
        ({"classes": 9}, "integer from 2 to 8"),
        ({"dim": 13}, "integer from 1 to 12"),
        ({"dim": 1}, "past the last of 1 scores"),
        ({"target": [["0", "1", "2"]]}, "2 to 32 actions"),
        ({"target": [["0", "1", "2"], ["1", "0"], ["2", "1", "0"]]}, "2 entries where 3"),
        ({"target": [["1", "1", "2"]] * 3}, "all actions cost the same"),
        ({"decoder": ["0", "1"]}, "2 entries where 3"),
        ({"decoder": ["0", ["s", "y"], "1"]}, "depends on the outcome"),
        ({"decoder": ["0", ["sum", "k", "y", ["s", "k"]], "1"]}, "depends on the outcome"),
        ({"decoder": ["0", ["log", ["s", 0]], "1"]}, "defined for all real scores"),
        ({"decoder": ["0", ["step", ["s", 0]], "1"]}, "jumps"),
        ({"loss": ["entry", "y", "0", "1"]}, "has 2 values, not 3"),
        ({"loss": ["sum", "k", None, ["entry", "k", "0", "1", "2"]]}, "has 3 values, not 2"),
        ({"dim": 1, "loss": ["+", NO_TERM, ["*", "-1", NO_TERM]]}, "skips the only score"),
        ({"scores": {"decreasing": True, "min": "0"}}, "unknown"),
        ({"scores": {"decreasing": False}}, "'decreasing' is true"),
        ({"eps": "3"}, r"not in \(0, 2\]"),
    ],
)
def test_malformed_statement(change, reason):
    damaged = ordinal()
    damaged["statement"] |= change
    rejected(damaged, reason)


@pytest.mark.parametrize("key", ["target", "decoder", "dim"])
def test_the_three_keys_go_together(key):
    damaged = ordinal()
    del damaged["statement"][key]
    rejected(damaged)
    plain = document("delta_max", "ww(hinge)", 3, "1/4", 0)
    plain["statement"][key] = ordinal()["statement"][key]
    rejected(plain, "unknown|needs 'decoder'")


def test_a_proof_serves_no_other_decoder_or_costs():
    damaged = ordinal()
    damaged["statement"]["decoder"][0] = "5"
    rejected(damaged, "the graph is not the loss")
    damaged = ordinal()
    damaged["statement"]["target"] = [[str(2 * abs(a - y)) for y in range(3)] for a in range(3)]
    rejected(damaged)


def test_a_cover_needs_every_root_that_is_not_empty():
    damaged = ordinal()
    step(damaged, "cover")["roots"].pop()
    rejected(damaged, "5 entries where 6")
    assert len(step(document("delta_max", "all_threshold(hinge)", 3, 2, 0), "cover")["roots"]) == 2


def test_a_symmetric_formula_has_a_bound_for_each_outcome():
    """With decreasing scores, s[0] - s[2] is bounded below and s[2] - s[0] is not."""
    posed = problem("3*s[y] - sum(s)", scores="decreasing")
    least = [{"pairs": ["-2", "-1"]}]
    one = {"rule": "admissible", "classes": 3, "view": "scores", "domain": [{}], "least": [least]}
    refused("1 entries where 3", posed, one)
    refused("bounded below", posed, one | {"least": [least] * 3})
    assert len(posed.cases(3)) == 6


def test_graphs_are_for_the_outcomes_of_the_problem():
    posed = problem("softmax", target=ABSOLUTE)
    graph = graph_of(posed, (1, 1, 1), "scores").step
    refused("its own outcomes", posed, graph | {"classes": 2})
    refused("its own outcomes", posed, graph | {"counts": [1, 2]})
    refused("the graph is not the loss", posed, graph | {"losses": graph["losses"][:3]})


def test_delta_binary_is_no_bound_for_another_target():
    compare = {"rule": "compare", "eps": ["0", "2"], "cuts": []}
    posed = problem("softmax", target=ABSOLUTE)
    refused("delta_binary is for", posed, compare | {"bound": ["*", "0", ["delta_binary", "0"]]})
    refused(r"\(0, 2\]", posed, compare | {"bound": "0", "eps": ["0", "3"]})
    assert extend(granted(posed), [compare | {"bound": "0"}]).bounds


def test_a_loss_is_respelled_only_with_a_score_for_each_outcome():
    respelling = {"rule": "respell_sums", "at": [], "loss": "0", "sharpness": "1"}
    with pytest.raises(Rejected, match="only if it has K scores"):
        after(Facts(OTHERS["dim"]), respelling)


def test_the_trivial_risk_bound_is_the_largest_regret():
    trivial = document("risk_bound", "all_threshold(hinge)", 3, 100)
    assert "expected regret of at most 2" in accepted(trivial).conclusion
    trivial["statement"]["upper"] = "1"
    rejected(trivial, "no line")


def test_a_problem_survives_its_text():
    for posed in OTHERS.values():
        assert Problem.from_json(posed.to_json()) == posed
    assert problem("softmax", target="0,1,4; 2,0,1; 1,3,0").target.largest_regret == mpq(4)


def test_files_fit_the_schema_and_name_their_tier():
    schema = json.loads((ROOT / "docs/certificate.schema.json").read_bytes())
    chow = {"target": "abstain(1/4)", "decode": "bayes"}
    for found in (
        document("delta_max", "all_threshold(hinge)", 3, "1/4", 0, scores="real"),
        document("delta_max", "softmax", 2, "1/8", "1e-6", **chow),
        document("prove", "calibrated", "softmax", 2, **chow),
    ):
        jsonschema.validate(found, schema)
        assert "targets" in accepted(found).tiers
