"""A statement about a rewritten loss says so, and no hypothesis is taken on trust."""

import json

import pytest
from gmpy2 import mpq
from proofs import (
    RELEASED,
    accepted,
    facts,
    refused,
    rejected,
    released,
)
from steps import SOFTMAX, closed_form, decoupled

import rigorous_calib as rc
from rigorous_calib._cli.main import main
from rigorous_calib._trusted.claims.facts import (
    values,
)
from rigorous_calib._trusted.expansion.entries import CHOSEN
from rigorous_calib._trusted.paper import readings
from rigorous_calib._trusted.paper.readings import FIXED_K, FREE_SUM, SIMPLIFIED, UndefinedOnRay

IN_SOFTMAX = f"{readings.SOFTMAX}; {FREE_SUM}"
BRIER = "sum((s[k]-[k==y])^2 for k)"


@pytest.mark.parametrize(
    ("name", "read_as"),
    [
        ("conditions/scaled-by-k", FIXED_K),
        ("conditions/phi-with-k", FIXED_K),
        ("conditions/sum-dropped", FREE_SUM),
        ("conditions/undefined-ray", SIMPLIFIED),
        ("conditions/softmax", IN_SOFTMAX),
        ("conditions/claim-softmax", IN_SOFTMAX),
        ("rewrites/entry-not-chosen", CHOSEN),
        ("conditions/short-at", None),
        ("unbounded", None),
        ("weights", None),
    ],
)
def test_released_file_shows_its_reading_beside_the_unchanged_statement(name, read_as, capsys):
    file, stated = str(RELEASED / f"{name}.json"), released(name)["statement"]
    checked = rc.verify(file)
    assert (checked.read_as, checked.statement) == (read_as, stated)
    assert main(["verify", file, "--json"]) == 0
    (shown,) = json.loads(capsys.readouterr().out)["files"]
    assert (shown["read_as"], shown["statement"]) == (read_as, stated)
    assert main(["verify", file]) == 0
    assert capsys.readouterr().out.partition("read as")[2].partition("\n")[0].strip() == (
        read_as or ""
    )


@pytest.mark.parametrize(
    ("loss", "scores", "classes", "read_as"),
    [
        ("keras.SquaredHinge", None, 3, FIXED_K),
        ("keras.SquaredHinge", None, 2, None),
        ("llw((1+t)^2+10*(3-K)*t^4)", None, 3, FIXED_K),
        ("llw(squared)/(K-2)", None, 3, FIXED_K),
        ("sum(ova(squared) for j)", None, 3, FIXED_K),  # it depends on K without naming it
        ("ova(squared) + K", None, 3, None),
        ("llw(squared)", None, "all", None),
        (BRIER, "simplex", 3, FREE_SUM),
        ("entmax(3/2)", "sum-zero", 3, readings.SHIFTED),
        (BRIER, "real", 3, None),
        ("softmax/K", "sum-zero", 3, f"{IN_SOFTMAX}; {FIXED_K}"),
        ("ww(exp)", None, 3, readings.SOFTMAX),
        ("exp(log(s[y]))", None, 2, SIMPLIFIED),
        ("-log(s[y])", "positive", 2, None),
    ],
)
def test_conditions_state_their_reading(loss, scores, classes, read_as):
    table = rc.conditions(loss, scores, classes=classes)
    assert table.to_json().get("read_as") == table.certificate.statement.get("read_as") == read_as
    assert rc.verify(table.certificate).statement.get("read_as") == read_as
    assert ("read as" in str(table)) == bool(read_as)


def test_paper_reads_the_two_classes_otherwise():
    """So without its reading, each of these tables would be false."""
    zeta = [rc.conditions("keras.SquaredHinge", classes=k).values["zeta"][0] for k in (3, 2)]
    assert list(map(str, zeta)) == ["1/24", "1/16"]
    tables = [rc.conditions("llw((1+t)^2+10*(3-K)*t^4)", classes=k) for k in (3, 2)]
    assert [table.rows["condition7"].verdict for table in tables] == ["proved", "refuted"]


def test_claim_of_a_condition_states_its_reading():
    verdict = rc.prove("condition8", "softmax")
    assert verdict.to_json()["read_as"] == verdict.certificate.statement["read_as"] == IN_SOFTMAX
    assert "at the optimisers" in rc.verify(verdict.certificate).conclusion


def test_stated_reading_must_be_the_true_one():
    assert accepted(released("conditions/scaled-by-k", read_as=FIXED_K)).read_as == FIXED_K
    for wrong in (FREE_SUM, "", None):
        rejected(released("conditions/scaled-by-k", read_as=wrong), "read_as")
        rejected(released("conditions/short-at", read_as=wrong), "read_as")


def test_loss_is_not_said_to_fall_where_it_is_undefined():
    reason = rc.conditions("exp(log(s[y]))", classes=2).rows["assumption2"].reason
    assert "log(s[y]) is undefined" in reason and "tends to" not in reason


@pytest.mark.parametrize("hidden", ["log(s[1])", "s[1]^-1", "sqrt(s[1] - 1)", "log(-exp(s[1]))"])
def test_ray_on_which_a_fixed_score_leaves_the_loss_undefined(hidden):
    ray = {"rule": "unbounded", "classes": 2, "label": 0}
    ray |= {"scores": ["0", "0"], "direction": ["-1", "0"]}
    assert facts(f"s[y] + {hidden} - {hidden}", 2, ray).every(UndefinedOnRay)
    assert not facts("s[y] + log(1 - s[0]) - log(1 - s[0])", 2, ray).every(UndefinedOnRay)


@pytest.mark.parametrize(
    ("factor", "read_as"),
    [
        ("entry(0, 1, log(s[y]))", CHOSEN),
        ("entry(y, 1/[y == 0], 1)", CHOSEN),
        ("entry(0, 1, s[5])", CHOSEN),
        ("entry(0, 1, entry(y, 1, 2, 3))", CHOSEN),
        ("entry(0, 1, log(1 + s[y]^2))", CHOSEN),  # judged by its operations alone
        ("entry(0, 1, exp(1 + s[y]^2))", None),
        ("entry(y, 1, 1/2)", None),
    ],
)
def test_branch_that_is_not_chosen(factor, read_as):
    certificate = rc.delta_max(f"{factor}*llw(squared)", 2, "1/2", tol="1/10").certificate
    assert rc.verify(certificate).statement.get("read_as") == read_as


@pytest.mark.parametrize(
    "hidden", [["log", ["+", "t", "-1"]], ["^", ["+", "t", "-1/2"], "-1"], ["^", "-1", "1/2"]]
)
def test_score_of_a_closed_form_must_be_defined(hidden):
    score = ["+", ["log", "t"], ["*", "0", hidden]]
    refused("to be defined|too close to 0", SOFTMAX, 3, decoupled(), closed_form(score=score))


def test_score_of_a_closed_form_may_have_a_negative_divisor():
    score = ["+", ["log", "t"], ["*", "0", ["^", ["+", "t", "-1"], "-1"]]]
    assert len(facts(SOFTMAX, 3, decoupled(), closed_form(score=score)).bounds) == 2


def test_distribution_has_no_more_entries_than_classes():
    at = ["1/2", "1/4", "1/8", "1/8"]
    gaps = {"rule": "llw_gaps", "eps": "1/4", "at": at}
    assert ("zeta", mpq(1, 4)) in values(facts("llw(exp)", 4, gaps))
    refused("more entries", "llw(exp)", 3, gaps)
    rejected(released("conditions/scaled-by-k", at=at), "more entries")
    rejected(released("conditions/scaled-by-k", at=["1", "1"]), "not a distribution")
    assert "p = (5/8, 3/8, 0, ...)" in accepted(released("conditions/short-at")).conclusion


@pytest.mark.parametrize(
    ("scores", "classes"),
    [({"max": "1", "sum": "5"}, 3), ({"min": "1/4", "sum": "1"}, "all")],
)
def test_score_set_is_not_empty_under_a_proviso(scores, classes):
    stated = {"kind": "delta_max", "loss": ["s", "y"], "classes": classes, "eps": "1/2"}
    stated |= {"lower": "0", "upper": None}
    document = {"format": "rigorous-calib/1", "proof": [{"rule": "lemma", "form": "symmetric"}]}
    assert "provided" in accepted(document | {"statement": stated | {"scores": {}}}).conclusion
    rejected(document | {"statement": stated | {"scores": scores}}, "no room")
