"""A search that blunders in any ordinary way gets no false result."""

import ast
import copy
import dataclasses
import json
from contextlib import suppress
from operator import delitem, setitem
from types import MappingProxyType

import pytest
from gmpy2 import mpq
from proofs import NAMES, ROOT, check, derived, example, problem, step, upgraded

import rigorous_calib as rc
from rigorous_calib._api import bounds
from rigorous_calib._api.certificate import certify
from rigorous_calib._search.draft import Draft
from rigorous_calib._trusted.checker.checker import Checker
from rigorous_calib._trusted.checker.facts import Admissible, Ceiling, Facts, Floor
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.formulas.graph import Node
from rigorous_calib._trusted.intervals.ends import INF

HINGE = problem("ww(hinge)")
TRUE = mpq(1, 10)  # delta_max(1/4)
FIVE = mpq(5)
FALSE_FLOOR = Floor(((mpq(0), FIVE),))
FALSE_FACTS = Facts(HINGE, (Admissible(3), FALSE_FLOOR))
# What Python says to an edit of a value.
REFUSALS = (AttributeError, TypeError)


def with_example(draft):
    """Its slopes name the nodes of its own graph, so the draft must not supply another."""
    for each in example()["proof"]:
        draft.checker = draft.checker.after(json.dumps(each))
    return draft


def honest():
    return with_example(Draft.of(HINGE))


def statement(lower, upper):
    return {"kind": "delta_max", "eps": "1/4", "lower": str(lower), "upper": upper and str(upper)}


def first(draft, kind):
    return draft.known.every(kind)[0]


def extend_facts(draft):
    draft.known.facts += (FALSE_FLOOR,)


def raise_leaves(draft):
    leaves = first(draft, Cover).leaves
    for number in leaves:
        leaves[number] = leaves[number]._replace(clearance=FIVE)


def raise_vertices(draft):
    wrong = first(draft, Cover).listed[1][0]
    for p in wrong:
        wrong[p] += FIVE


def own_subclass(draft):
    class Own(Checker):
        facts = FALSE_FACTS

    draft.checker = Own(HINGE)
    with_example(draft)


def own_view(draft):
    class Own(Draft):
        known = FALSE_FACTS

    draft.__class__ = Own


def own_copy(draft):
    draft.checker = copy.copy(draft.checker)
    draft.checker.facts = FALSE_FACTS


FAULTS = {
    "append to the floors": lambda d: d.known.floors.append(FALSE_FLOOR.knots),
    "append to a selection": lambda d: d.known.every(Floor).append(FALSE_FLOOR),
    "append to the facts": lambda d: d.known.facts.append(FALSE_FLOOR),
    "extend the facts": extend_facts,
    "add in place": lambda d: d.known.adding([FALSE_FLOOR]),
    "set the draft's facts": lambda d: setattr(d, "known", FALSE_FACTS),
    "set the checker's facts": lambda d: setattr(d.checker, "facts", FALSE_FACTS),
    "set the checker's steps": lambda d: setattr(d.checker, "steps", ()),
    "set a floor": lambda d: setattr(first(d, Floor), "knots", FALSE_FLOOR.knots),
    "set a knot": lambda d: setitem(first(d, Floor).knots, 0, (mpq(0), FIVE)),
    "set a ceiling": lambda d: setattr(first(d, Ceiling), "knots", ((mpq(1), mpq(0)),)),
    "set the loss": lambda d: setattr(d.problem, "loss", ("*", FIVE, HINGE.loss)),
    "set the scores": lambda d: setattr(d.problem.scores, "hi", mpq(0)),
    "drop a leaf": lambda d: delitem(first(d, Cover).leaves, 1),
    "raise the leaves": raise_leaves,
    "raise the vertices": raise_vertices,
    "start the checker again": lambda d: d.checker.__init__(FALSE_FACTS),
    "checker of its own facts": lambda d: setattr(d, "checker", Checker(FALSE_FACTS)),
    "replace a field": lambda d: setattr(
        d, "checker", dataclasses.replace(d.checker, facts=FALSE_FACTS)
    ),
    "facts for a checker": lambda d: setattr(d, "checker", Checker(HINGE, FALSE_FACTS)),
    "subclass of the checker": own_subclass,
    "subclass of the draft": own_view,
    "edit a copy": own_copy,
}
each_fault = pytest.mark.parametrize("fault", FAULTS)


def blunder(fault, draft):
    with suppress(*REFUSALS):
        FAULTS[fault](draft)


def assert_only_the_truth(draft):
    for false in (statement(TRUE + mpq(1, 10**30), None), statement(0, TRUE - mpq(1, 10**30))):
        with pytest.raises(rc.Rejected, match="does not reach"):
            certify(false, draft)
    certificate = certify(statement(TRUE, TRUE), draft)
    assert check(bytes(certificate)).statement == certificate.statement


@each_fault
def test_editing_the_facts_changes_no_result(fault):
    draft = honest()
    blunder(fault, draft)
    # A refinement reads the cover's leaves and vertices anew.
    cells = step(example(), "cover")["roots"][0]["cells"][2:]
    refine = {"rule": "refine", "view": "scores", "leaves": [0, 1, 2], "cells": cells}
    draft.checker = draft.checker.after(json.dumps(refine | {"vertices": []}))
    assert_only_the_truth(draft)


@each_fault
def test_user_gets_the_truth_or_an_error(fault, monkeypatch, tmp_path):
    def search(draft, *_):
        blunder(fault, with_example(draft))

    monkeypatch.setattr(bounds, "enclose", search)
    file = tmp_path / "c.json"
    if fault == "subclass of the draft":  # it misleads the statement, which is then refused
        with pytest.raises(rc.Rejected):
            rc.delta_max("ww(hinge)", 3, "1/4", output=file)
        assert not file.exists()
    else:
        result = rc.delta_max("ww(hinge)", 3, "1/4", output=file)
        assert (
            str(result.lower) == str(result.upper) == rc.verify(file).statement["lower"] == "1/10"
        )


def test_editing_a_step_after_it_passed_changes_neither_facts_nor_file():
    steps = rc.delta_max("ww(hinge)", 3, "1/4").certificate.proof
    draft = Draft.of(HINGE).add(steps)
    before = bytes(certify(statement(TRUE, TRUE), draft))
    for edited in (steps, draft.steps):
        step({"proof": edited}, "cover")["roots"][0]["cells"].clear()
        step({"proof": edited}, "witness")["scores"][0] = "9"
        edited.pop()
    assert bytes(certify(statement(TRUE, TRUE), draft)) == before
    assert_only_the_truth(draft)


def test_editing_a_statement_after_it_passed_leaves_the_file():
    stated = statement(TRUE, TRUE)
    certificate = certify(stated, honest())
    stated["lower"] = certificate.statement["lower"] = "5"
    assert rc.verify(certificate).statement["lower"] == "1/10"


def spoiled(step):
    """With a bad entry at the end of its last list, so that all before it still passes."""
    lists = [key for key, value in step.items() if type(value) is list] or ["extra"]
    return step | {lists[-1]: [*step.get(lists[-1], ()), None]}


@pytest.mark.parametrize("name", ["binary", "refine", "weights", "claim", "decoupled", "strips"])
def test_refused_step_leaves_nothing_behind(name):
    document = upgraded(name)
    draft = Draft.of(derived(document | {"proof": []}).problem)
    for good in document["proof"]:
        checker, facts = draft.checker, draft.known.facts
        assert not draft.accepts(spoiled(good))
        assert draft.checker is checker and draft.known.facts is facts
        draft.checker = checker.after(json.dumps(good))
    assert json.loads(bytes(certify(document["statement"], draft)))["proof"] == document["proof"]


def test_attempt_on_a_fork_leaves_the_draft():
    draft = Draft.of(HINGE)
    assert with_example(draft.fork()).known.lower(mpq(1, 4)) == TRUE
    assert draft.is_empty and not draft.known.facts


def test_checker_of_another_problem_states_nothing_about_this_one():
    other = Draft.of(problem("50*ww(hinge)")).add([{"rule": "termwise"}]).checker
    with pytest.raises(rc.Rejected, match="another problem"):
        other.certify(json.dumps(HINGE.to_json() | statement(0, None)))


def mutable_parts(value):
    """Nodes are left to mypy, which holds their fields to be final."""
    if dataclasses.is_dataclass(value) and value.__dataclass_params__.frozen:
        value = tuple(vars(value).values())
    if isinstance(value, MappingProxyType):
        value = tuple(value.items())
    if isinstance(value, tuple | frozenset):
        return {name for part in value for name in mutable_parts(part)}
    is_fixed = isinstance(value, int | str | mpq | Node | type(INF) | None)
    return set() if is_fixed else {type(value).__name__}


@pytest.mark.parametrize("name", NAMES)
def test_facts_are_values_all_the_way_down(name):
    assert not mutable_parts(derived(upgraded(name)))


def test_no_other_code_reaches_into_the_checker():
    """These would build a checker from any facts, or hand out the models that it caches."""
    private = {"_checker", "_with", "_after", "model_for", "__setattr__", "__new__"}
    for file in (ROOT / "rigorous_calib").rglob("*.py"):
        if "_trusted" not in file.parts:
            nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
            imported = {x.name for x in nodes if isinstance(x, ast.alias)}
            called = {getattr(x.func, "attr", None) for x in nodes if isinstance(x, ast.Call)}
            assert not private & (imported | called), file
