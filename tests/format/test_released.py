"""Files of every released format still open, and rounding errors never help their proofs."""

import json
import shutil
import zlib

import jsonschema
import pytest
from gmpy2 import mpq
from proofs import NAMES, RELEASED, ROOT, derived, rejected, released, upgraded

import rigorous_calib as rc
from rigorous_calib._api.bounds import _Question
from rigorous_calib._cli.main import main
from rigorous_calib._trusted.checker.conclusion import problem_of
from rigorous_calib._trusted.checker.facts import Ceiling
from rigorous_calib._trusted.claims.facts import BinaryLine, BinaryPoint, values
from rigorous_calib._trusted.intervals.arithmetic import ARITHMETICS, using

from .stored import assert_check_passes_and_changes_no_file, assert_opens_whole, load

each_file = pytest.mark.parametrize("name", NAMES)
IN_SUBFOLDERS = sorted(RELEASED.glob("*/*.json"))

# What format 1 had when it was released. Later additions do not belong here.
RULES = """admissible against_condition7 at binary closed_form compare concavity cover decoupled
harmonic lemma llw_gaps margin pairs power refine separable separable_floor separable_witness
termwise unbounded witness"""
KINDS = "claim conditions curve delta_binary delta_max risk"
VIEWS = {"scores", "scores, curves", "simplex", "simplex, curves"}


@each_file
@pytest.mark.parametrize("arithmetic", ["arb", "mpfr"])
def test_certificate_still_verifies(name, arithmetic):
    assert rc.verify(RELEASED / f"{name}.json", arithmetic).statement == released(name)["statement"]


@pytest.mark.parametrize("file", IN_SUBFOLDERS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_certificate_in_a_subfolder_still_verifies(file):
    """Those in rewrites/ list slopes that fit only the graph that the rewrite gives."""
    assert rc.verify(file).statement == load(file)["statement"]


@pytest.mark.parametrize(
    ("claims", "certificates", "count"),
    [(".", "paper", 98), ("paper", "paper", 98), ("small-claims", "small-claims", 6)],
)
def test_claims_file_still_opens(claims, certificates, count):
    keys = {"kind", "loss", "scores"}
    assert_opens_whole(RELEASED / claims / "claims.toml", RELEASED / certificates, count, keys)


def test_checking_a_claims_file_passes_and_changes_no_file(tmp_path):
    assert_check_passes_and_changes_no_file(RELEASED / "small-claims", tmp_path)


def test_unfinished_bound_is_continued(tmp_path):
    file = shutil.copy(RELEASED / "unfinished/ww-logistic.json", tmp_path / "run.json")
    old = load(file)
    assert "refine" in [step["rule"] for step in old["proof"]]
    problem = ["ww(logistic)", "-K", "3", "--eps", "1/4"]
    assert main(["bound", *problem, "--tol", "1e-4", "--resume", str(file), "-o", str(file)]) == 0
    new = rc.verify(file).statement
    (a, b), (c, d) = ((mpq(x["lower"]), mpq(x["upper"])) for x in (old["statement"], new))
    assert a <= c <= d <= b and load(file)["format"] == "rigorous-calib/2"
    assert d - c <= mpq(1, 10**4) < b - a


def test_files_use_all_that_format_1_has():
    documents = list(map(load, RELEASED.rglob("*.json")))
    steps = [step for x in documents for step in x["proof"]]
    assert {step["rule"] for step in steps} == set(RULES.split())
    assert {x["statement"]["kind"] for x in documents} == set(KINDS.split())
    assert {step["view"] for step in steps if "view" in step} == VIEWS
    assert {step["rule"] for step in steps if "counts" in step} >= {"witness", "separable_witness"}


def test_files_fit_the_schema():
    schema = json.loads((ROOT / "docs/certificate-1.schema.json").read_bytes())
    validator = jsonschema.Draft202012Validator(schema)
    tables = RELEASED.glob("conditions/*.json")
    assert all(map(validator.is_valid, [*map(released, NAMES), *map(load, tables)]))
    assert not validator.is_valid(released("cover", lower=0))


def strengths(known):
    """Numbers that rise as the facts get stronger."""
    yield from (y for floor in known.floors for _, y in floor)
    yield from (-y for ceiling in known.every(Ceiling) for _, y in ceiling.knots)
    yield from (-x.value for x in known.every(BinaryPoint))
    yield from (x.offset + x.slope * e for x in known.every(BinaryLine) for e in (0, 1))
    yield from (end for x in values(known).values() for end in (x.lo, -x.hi))


@each_file
@pytest.mark.parametrize("side", [0, 1])
def test_wider_enclosures_only_weaken_the_facts(name, side, monkeypatch):
    """A rule that took the wrong end of an interval would gain from the widening."""
    document = upgraded(name)
    fine = list(strengths(derived(document)))
    for part in range(3):

        def wider(function, x, part=part):
            ends = list(ARITHMETICS["arb"](function, x))
            if zlib.crc32(str(round(x * 10**6)).encode()) % 3 == part:
                ends[side] += (2 * side - 1) * abs(ends[side]) * mpq(1, 10**34)
            return tuple(ends)

        monkeypatch.setitem(ARITHMETICS, f"wider {side} {part}", wider)
        with using(f"wider {side} {part}"):
            rough = strengths(derived(document))
            assert all(a <= b + mpq(1, 10**36) for a, b in zip(rough, fine, strict=True))


ENCLOSURES = [x for x in NAMES if released(x)["statement"]["kind"].startswith("delta")]


@pytest.mark.parametrize("name", ENCLOSURES)
def test_enclosure_resumes_into_format_2_and_loses_nothing(name, tmp_path):
    old, file = released(name)["statement"], tmp_path / "new.json"
    given = problem_of(old)
    at = tuple(map(mpq, old["at"])) if "at" in old else None
    question = _Question(old["kind"], given, mpq(old["eps"]), mpq(1), at)
    question.solve(file, RELEASED / f"{name}.json", None, None, None, None, False)
    new = rc.verify(file).statement
    assert load(file)["format"] == "rigorous-calib/2"
    new.pop("positive", None)  # a lower end of 0 may gain this
    assert new | {"lower": old["lower"], "upper": old["upper"]} == old
    assert mpq(old["lower"]) <= mpq(new["lower"]) <= mpq(new["upper"]) <= mpq(old["upper"])


def test_command_reports_each_statement_and_its_rules_as_the_file_has_them(capsys):
    assert main(["verify", "--json", *(str(RELEASED / f"{name}.json") for name in NAMES)]) == 0
    for name, shown in zip(NAMES, json.loads(capsys.readouterr().out)["files"], strict=True):
        document = released(name)
        assert shown["statement"] == document["statement"]
        assert shown["rules"] == list(dict.fromkeys(step["rule"] for step in document["proof"]))


def test_format_1_gains_no_rule():
    document = released("cover")
    document["proof"].insert(0, upgraded("cover")["proof"][0])
    rejected(document, "not one of")
