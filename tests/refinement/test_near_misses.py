"""Chords and refinements that would prove a false floor, but for one hypothesis.

The loss favours class 0 whatever the truth. So H = G_0 = 0, and G_1(p) = 1 + p_0. Root 0 predicts
class 1, and its excess risk is 1 + p_0. Root 1 predicts class 0, and makes delta_max 0.
"""

import json
from functools import reduce

import pytest
from gmpy2 import mpq
from proofs import facts, problem, refused
from steps import refine

from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.checker.checker import Checker
from rigorous_calib._trusted.cover import cells
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.errors import require
from rigorous_calib._trusted.refinement.leaves import forgetting
from rigorous_calib._trusted.refinement.rules import refine as rule

LOSS = "(1 + [y == 0]) * max(0, 1 + s[1] - s[0])"
EPS = mpq(1, 4)
BEST = {"scores": ["1", "0"]}
CUT = {"cut": ["1", "0"], "at": "3/4"}
SHARED = {"shared": True}


def vertices(*firsts):
    return [[[str(mpq(x)), str(1 - mpq(x))], [{}]] for x in firsts]


CORNERS = vertices("1", "5/8", "3/8", "0")  # of both roots


def cover(first=(BEST,), second=({},), listed=CORNERS, floor=("1/4", "0")):
    roots = [{"cells": list(first), "vertices": listed}, {"cells": list(second), "vertices": []}]
    return {"rule": "cover", "view": "scores", "floor": [list(floor)], "roots": roots}


def lower(*steps):
    return facts(LOSS, 2, *steps).lower(EPS)


def clearances(*steps):
    (found,) = facts(LOSS, 2, *steps).every(Cover)
    return [leaf.clearance for _, leaf in sorted(found.leaves.items())]


def test_any_floor_over_0_is_false():
    point = {"p": ["0", "1"], "least": [{}]}
    witness = {"rule": "witness", "classes": 2, "view": "scores", "best": 1, "predicted": 0}
    assert facts(LOSS, 2, witness | BEST | {"points": [point]}).upper(EPS) == 0
    assert clearances(cover()) == [mpq(13, 8), 0]


@pytest.mark.parametrize(
    ("module", "reason", "step"),
    [
        (rule, "different classes", refine([0, 1], [BEST, BEST], CORNERS)),
        (cells, "not covered", refine([1], [])),
    ],
)
def test_only_this_check_stands_before_a_false_floor(module, reason, step, monkeypatch):
    refused(reason, LOSS, 2, cover(), step)
    monkeypatch.setattr(module, "require", lambda x, why: reason in why or require(x, why))
    assert lower(cover(), step) >= 1


def test_bounds_on_one_prediction_do_not_serve_another():
    refused("no finite bound", LOSS, 2, cover(second=[BEST]))
    lent = refine([0], [BEST], CORNERS) | SHARED
    refused("no finite bound", LOSS, 2, cover(), lent, refine([1], [BEST]) | SHARED)
    assert lower(cover(), refine([1], [BEST], CORNERS)) == 0


def test_leaf_that_is_not_refined_holds_the_floor_down():
    assert lower(cover(), refine([0], [BEST])) == 0


def test_so_does_a_forgotten_one():
    stated = problem(LOSS, 2)
    least = {"rule": "admissible", "classes": 2, "view": "scores", "least": [[{}], [{}]]}
    steps = [graph_of(stated, (1, 1), "scores").step, least | {"domain": [{}]}, cover()]
    checker = reduce(Checker.after, map(json.dumps, steps), Checker(stated))
    assert forgetting(checker, [1]).after(json.dumps(refine([0], [BEST]))).facts.lower(EPS) == 0


def test_chord_is_the_true_value_so_a_higher_one_is_false():
    assert clearances(cover([CUT, BEST, BEST])) == [mpq(13, 8), mpq(7, 4), 0]


def test_bound_at_one_end_does_not_serve_the_edge():
    """It is 2, and G_1 is 7/4 at the cut."""
    refused("no finite bound", LOSS, 2, cover([CUT, {}, BEST], listed=vertices("1")))


def test_new_leaf_keeps_the_clearance_of_its_own_cell_alone():
    steps = cover([CUT, BEST, BEST]), refine([1, 0], [{}, {}])
    assert clearances(*steps) == [0, mpq(7, 4), mpq(13, 8)]


def test_clearance_over_an_earlier_floor_is_not_kept():
    assert lower(cover(), cover(floor=("1/4", "7")), refine([1], [{}])) == 0
