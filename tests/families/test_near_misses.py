"""Ranges and steps that fail for one parameter, or at one end."""

import pytest
from gmpy2 import mpq
from proofs import concluded, extend, facts, problem

from rigorous_calib._trusted.claims.facts import Property
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.families.parts import Part, fill
from rigorous_calib._trusted.families.ranges import from_json, is_inside, read_ranges
from rigorous_calib._trusted.families.rules import share
from rigorous_calib._trusted.families.rules.rescaled import without_parameters
from rigorous_calib._trusted.families.scaling import is_in_parameters
from rigorous_calib._trusted.families.sharing import _is_linear_in, own_term
from rigorous_calib._trusted.formulas.graph import variable
from rigorous_calib._trusted.rewrites.standard import STANDARD
from rigorous_calib._trusted.theorems.move.coupled import coupled

from .helpers import family, granted

SQUARE = {"a": ["1", "2"], "b": ["1", "2"]}


def test_no_parts_fill_no_single_value():
    assert not fill([], read_ranges({"a": ["1", "1"]}))


def test_part_lies_inside_for_every_parameter():
    assert not is_inside(read_ranges(SQUARE | {"b": ["1", "3"]}), read_ranges(SQUARE))


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("is empty", {"parameters": SQUARE | {"b": ["2", "1"]}}),
        ("not an object", {"parameters": ["a"]}),
        ("0-1 target", {"target": {}}),
    ],
)
def test_statement_of_a_family(reason, changes):
    with pytest.raises(Rejected, match=reason):
        from_json({"loss": "a", "scores": {}, "classes": 3, "parameters": SQUARE} | changes)


@pytest.mark.parametrize("scores", ["[0,1]", "[-1,0]"])
def test_stretch_moves_either_end(scores):
    posed = family("exp(-a*s[y])", scores=scores, a=(1, 2))
    with pytest.raises(Rejected, match="changes the score set"):
        without_parameters(posed, posed.leaves["a"])


def test_rescaled_loss_must_be_admissible():
    step = {"rule": "rescaled", "stretch": "1", "steps": []}
    with pytest.raises(Rejected, match="bounded below"):
        extend(granted(family("a*mae", a=(1, 2))), [step])


def test_swap_is_between_the_top_and_its_complement():
    step = {"constant": "1/10", "sharpness": "1", "move": ["1/2", "1", "3/4", "1"]}
    goals = {name: goal for name, _, goal in share.hypotheses(facts("1 - q[y]", 3), step)}
    assert goals["swap"].cases[0][0].node.rational == mpq(1, 2) - mpq(1, 10)


CLAIM = {"kind": "claim", "claim": "calibrated", "verdict": "undecided"}
RATE = {"kind": "rate", "shape": "eps", "lower": "0", "upper": None}


@pytest.mark.parametrize(
    ("reason", "statement"),
    [
        ("do not tile", CLAIM | {"holds_on": [{"a": ["2", "3"]}]}),
        ("is empty", CLAIM | {"holds_on": []}),
        ("not an object", CLAIM | {"verdict": "refuted", "failure": []}),
        ("do not tile", RATE | {"lower": "1"}),
        ("negative", RATE | {"lower": "-1"}),
        ("names no value", RATE | {"upper": "1"}),
    ],
)
def test_part_says_nothing_of_other_values(reason, statement):
    known = granted(family("a*mae", a=(1, 3)))
    known = known.adding(
        [Part(read_ranges({"a": ["1", "2"]}), known.adding([Property("calibrated")]))]
    )
    assert concluded(known, **CLAIM, holds_on=[{"a": ["1", "2"]}]) and concluded(known, **RATE)
    with pytest.raises(Rejected, match=reason):
        concluded(known, **statement)


def test_sharing_needs_the_whole_simplex_and_a_loss_that_is_linear_in_its_sums():
    with pytest.raises(Rejected, match="corners"):
        own_term(coupled(problem('-s[y] on {"min": "0", "max": "1/2", "sum": "1"}'), {}))
    assert not _is_linear_in(STANDARD.exp(variable(4)), frozenset([4]))


def test_class_count_is_no_parameter():
    a = family("a*mae", a=(1, 2)).leaves["a"]
    assert is_in_parameters(a) and not is_in_parameters(("*", a, "K"))
