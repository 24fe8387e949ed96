"""Every rule and statement declares the problems that it was proved for, and serves no other."""

import re
from dataclasses import dataclass, replace
from importlib import import_module

import pytest
from gmpy2 import mpq
from proofs import ROOT, derived, example, problem

from rigorous_calib._trusted.checker import steps
from rigorous_calib._trusted.checker.conclusion import conclude
from rigorous_calib._trusted.checker.facts import Facts
from rigorous_calib._trusted.checker.scope import Scope
from rigorous_calib._trusted.checker.steps import RULES, STATEMENTS, after, in_scope
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.problem.problem import Parameter
from rigorous_calib._trusted.problem.target import Argmax, ZeroOne


@dataclass(frozen=True)
class OtherTarget(ZeroOne):
    pass


@dataclass(frozen=True)
class OtherDecoder(Argmax):
    pass


NARROWEST = problem("ww(hinge)")
# For each way to leave it: the problem, the field that allows it, and the refusal.
WIDER = {
    "every K": (NARROWEST.with_classes("all"), "every_count", "for one K"),
    "target": (replace(NARROWEST, target=OtherTarget()), "any_target", "0-1 target"),
    "decoder": (replace(NARROWEST, decoder=OtherDecoder()), "any_target", "argmax"),
    "parameter": (
        replace(NARROWEST, parameters=(Parameter("a", mpq(0), mpq(1)),)),
        "parameters",
        "parameter",
    ),
}
each_way = pytest.mark.parametrize("way", WIDER)


def scope(homes, name):
    return import_module(homes[name], steps.__package__).SCOPE


def test_default_is_the_narrowest():
    assert not any(Scope())
    assert {field for _, field, _ in WIDER.values()} == set(Scope._fields)


@each_way
@pytest.mark.parametrize("name", RULES)
def test_rule_is_refused_just_outside_its_scope(name, way):
    wider, field, reason = WIDER[way]
    assert type(scope(RULES, name)) is Scope and in_scope(RULES, name, NARROWEST).apply
    with pytest.raises(Rejected) as caught:  # inside its scope, for what the step lacks
        after(Facts(wider), {"rule": name, "no such key": 0})
    is_for_scope = re.match(f"{name} is .*{reason}", str(caught.value)) is not None
    assert is_for_scope != getattr(scope(RULES, name), field)


@each_way
@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_is_refused_just_outside_its_scope(name, way):
    wider, field, reason = WIDER[way]
    assert type(scope(STATEMENTS, name)) is Scope and in_scope(STATEMENTS, name, NARROWEST).conclude
    if getattr(scope(STATEMENTS, name), field):
        assert in_scope(STATEMENTS, name, wider)
    else:
        with pytest.raises(Rejected, match=f"{name} is .*{reason}"):
            in_scope(STATEMENTS, name, wider)


@pytest.mark.parametrize("stated", [{"kind": "delta_binary"}, {"kind": "delta_max", "at": []}])
def test_conclusion_looks_at_the_scope(stated):
    wider = WIDER["every K"][0]
    with pytest.raises(Rejected, match="for one K"):
        conclude(wider.to_json() | stated, Facts(wider), ())


@each_way
def test_facts_of_a_wider_problem_state_nothing_about_the_plain_one(way):
    document = example()
    with pytest.raises(Rejected, match="another problem"):
        conclude(document["statement"], Facts(WIDER[way][0], derived(document).facts), ())


def test_no_scope_is_wider_than_its_proof():
    """To widen one of these, first widen its proof in docs/rules."""
    for name in ("at", "cover", "refine", "margin"):
        assert not scope(RULES, name).every_count
    page = (ROOT / "docs/rules/targets.md").read_text("utf-8")
    for homes in (RULES, STATEMENTS):
        for name in homes:
            assert not scope(homes, name).any_target or f"`{name}`" in page, name
    assert not any(scope(RULES, name).any_target for name in ("binary", "convex", "simplex"))
