"""The statement about a family: its parts tile the ranges, and its values are the named ones."""

import json

import pytest
from gmpy2 import mpq
from jsonschema import Draft202012Validator
from proofs import ROOT, accepted, check, rejected

import rigorous_calib as rc
from rigorous_calib._trusted.families.parts import fill
from rigorous_calib._trusted.families.ranges import narrowed, read_ranges
from rigorous_calib._trusted.words.formulas import show

from .helpers import document, family


def focal():
    return document("calibrated", "focal(gamma)", "all", "gamma in [0,5]")


def margins():
    """It is false under m = 1."""
    return document("delta_max >= eps", "ww((m + t)_+)", 2, "m in [1/2,2]")


def smoothing():
    return document("delta_max >= 0.45*(1-a)^2*eps^2", "label_smoothing(a)", 5, "a in [0,1/2]")


def in_parts(*ranges):
    whole = focal()
    (part,) = whole["proof"]
    return whole | {"proof": [part | {"parameters": {"gamma": list(x)}} for x in ranges]}


@pytest.mark.parametrize("make", [focal, margins, smoothing])
def test_certificate_fits_the_schema_and_both_arithmetics(make):
    schema = json.loads((ROOT / "docs/certificate.schema.json").read_text("utf-8"))
    Draft202012Validator(schema).validate(make())
    assert "families" in rc.verify(rc.Certificate(json.dumps(make()).encode(), None)).tiers
    assert check(json.dumps(make()).encode(), "mpfr").rules[0] == "part"


def test_rules_inside_a_part_are_listed():
    assert {"part", "rescaled", "cover"} <= set(accepted(margins()).rules)


def test_parts_may_share_their_ends():
    assert accepted(in_parts(("0", "2"), ("2", "5"))).verdict == "proved"


@pytest.mark.parametrize(
    "ranges",
    [
        [("0", "2"), ("3", "5")],
        [("0", "3"), ("1", "3")],  # the lengths add up, but the parts overlap
        [(str(n), str(n)) for n in (1, 2)],  # a grid
    ],
)
def test_parts_must_tile_the_range(ranges):
    damaged = in_parts(*ranges)
    for part in damaged["proof"]:
        part["steps"] = part["steps"] if len(set(part["parameters"]["gamma"])) > 1 else []
    rejected(damaged, "do not tile")


def test_two_parameters_need_the_whole_rectangle():
    def boxes(*sides):
        return [read_ranges({"a": list(a), "b": list(b)}) for a, b in sides]

    (whole,) = boxes(("02", "02"))
    assert fill(boxes(("01", "02"), ("12", "01"), ("12", "12")), whole)
    assert not fill(boxes(("01", "01"), ("12", "12")), whole)
    assert not fill(boxes(("01", "02"), ("02", "01")), whole)


@pytest.mark.parametrize("ends", [("-1", "4"), ("1", "6"), ("5", "0")])
def test_part_lies_in_the_range(ends):
    rejected(in_parts(ends), "does not lie in")


def test_part_names_every_parameter():
    damaged = focal()
    damaged["proof"][0]["parameters"] = {"other": ["0", "5"]}
    rejected(damaged, "does not lie in")


@pytest.mark.parametrize(("kept", "reason"), [(0, "bounded below"), (1, "was not shown for")])
def test_each_part_needs_admissibility_and_the_claim(kept, reason):
    damaged = focal()
    del damaged["proof"][0]["steps"][kept:]
    rejected(damaged, reason)


def test_proof_fails_where_the_claim_does():
    """The loss is not calibrated at a = -3, which only the prover can notice."""
    damaged = document("calibrated", "softmax + a*mae", 3, "a in [0,1]")
    damaged["statement"]["parameters"] = damaged["proof"][0]["parameters"] = {"a": ["-3", "1"]}
    rejected(damaged, "it was not shown that")


def test_bound_is_the_stated_one():
    damaged = smoothing()
    damaged["statement"]["bound"] = ["*", "9/20", ["^", "eps", "2"]]
    rejected(damaged, "was not shown for")


def test_bound_is_known_on_the_stated_eps():
    damaged = document("delta_max >= eps/2", "ww((m + t)_+)", 2, "m in [1/2,2]")
    damaged["proof"][0]["steps"][-1]["eps"] = ["1/2", "1"]
    rejected(damaged, "was not shown for")


def test_rule_for_one_loss_is_refused_on_a_range():
    damaged = focal()
    damaged["proof"][0]["steps"].insert(0, {"rule": "termwise"})
    rejected(damaged, "termwise is not for a parameter's range")


def test_refutation_names_its_value_and_where_the_claim_holds():
    lines = accepted(margins()).conclusion.splitlines()
    assert lines[1].startswith("With m = 1/2: At K = 2, delta_max(")
    assert lines[2] == "The claim does hold for every m in [1, 2]."


def test_refutation_is_for_the_value_of_its_part():
    damaged = margins()
    damaged["statement"]["failure"]["values"] = {"m": "2"}
    rejected(damaged, "no part of the proof is for m = 2")


def test_refuting_value_lies_in_the_range():
    damaged = margins()
    damaged["statement"]["parameters"] = {"m": ["1", "2"]}
    rejected(damaged, "does not lie in")


def test_bound_is_refuted_at_that_value_too():
    """With m put in, the bound m*eps is true."""
    damaged = margins()
    del damaged["statement"]["holds_on"]
    damaged["statement"]["bound"] = ["*", "m", "eps"]
    rejected(damaged, "the bound was not shown to be at least")


@pytest.mark.parametrize(("ends", "reason"), [(["3/4", "2"], "tile"), (["1", "3"], "leaves")])
def test_holds_on_is_checked(ends, reason):
    damaged = margins()
    damaged["statement"]["holds_on"] = [{"m": ends}]
    rejected(damaged, reason)


@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ({"gamma": ["1", "1"]}, "single point"),
        ({"gamma": ["0", "5"], "K": ["0", "1"]}, "cannot be the name"),
        ({"gamma": ["0", "5"], "1/2": ["0", "1"]}, "cannot be the name"),
        ({"other": ["0", "5"]}, "not a fraction"),
        ({}, "1 to 4"),
    ],
)
def test_ranges_are_read_strictly(parameters, reason):
    damaged = focal()
    damaged["statement"]["parameters"] = parameters
    rejected(damaged, reason)


def test_no_file_gives_a_parameter_a_range_of_its_own():
    damaged = focal()
    damaged["statement"]["loss"] = ["parameter", "gamma", "0", "1", "2"]
    rejected(damaged, "is not one of")


def test_no_index_has_the_name_of_a_parameter():
    damaged = smoothing()
    damaged["statement"]["parameters"]["k"] = ["0", "1"]
    rejected(damaged, "new one-letter index")


def test_one_value_gives_the_loss_as_it_would_be_typed():
    problem = family("gce(r) + a*mae", r=["1/10", 1], a=[0, 1])
    member = narrowed(problem, read_ranges({"r": ["1/2", "1/2"], "a": ["0", "1/2"]}))
    assert show(member.loss) == "(1 - q[y]^(1/2))*2 + a*(1 - q[y])"
    assert member.parameters == (("a", 0, mpq(1, 2)),)


def test_rate_needs_both_ends():
    found = rc.rate("ww((m + t)_+)", 2, "eps", 0, parameters={"m": ["1/2", 2]})
    assert found.lower == found.upper == found.values["m"] == 0.5
    for change, reason in (
        ({"lower": "1", "upper": None}, "not shown"),
        ({"upper": "1/4"}, "upper"),
    ):
        damaged = json.loads(bytes(found.certificate))
        damaged["statement"] |= change
        rejected(damaged, reason)


def test_worst_values_are_checked_without_an_upper_end():
    found = rc.rate("ww((m + t)_+)", 2, "eps", 0, parameters={"m": ["1/2", 2]})
    damaged = json.loads(bytes(found.certificate))
    damaged["statement"]["upper"] = None
    assert accepted(damaged).verdict == "proved"
    damaged["statement"]["worst"]["values"] = {"m": "99"}
    rejected(damaged, "no part of the proof is for m = 99")


def test_best_constant_is_told_from_a_parameter_called_c():
    found = rc.rate("ww((c + t)_+)", 2, "eps", 0, parameters={"c": ["1/2", 2]})
    words = accepted(json.loads(bytes(found.certificate))).conclusion
    assert words.startswith("c' = 1/2, for the best c' with delta_max >= c'*eps for")


def test_undecided_family_with_no_range_asserts_nothing():
    undecided = margins()
    stated = undecided["statement"]
    del stated["failure"], stated["holds_on"]
    stated["verdict"] = "undecided"
    checked = check(json.dumps(undecided).encode())
    (line,) = checked.conclusion.splitlines()
    assert checked.verdict == "undecided" and line.startswith("Undecided: ")
    stated["holds_on"] = [stated["parameters"]]
    rejected(undecided, "tile")
