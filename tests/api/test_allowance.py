"""A file that runs out of work says so, and can be given more wherever it is read."""

import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from proofs import RELEASED, ROOT

import rigorous_calib as rc
from rigorous_calib._api import checking
from rigorous_calib._api.regenerate import Review, regenerate
from rigorous_calib._api.runs import Run
from rigorous_calib._cli.main import main
from rigorous_calib._format.files import examine
from rigorous_calib._search.pointwise import admissible
from rigorous_calib._search.spelling import plain
from rigorous_calib._trusted import limits

EXAMPLE = ROOT / "docs/example.json"
FILES = [EXAMPLE, RELEASED / "cover.json"]
ADVICE = r"more work.*--allow-work 10, .*rc\.allow_work\(10\)"


@pytest.fixture(autouse=True)
def fresh_checkers():
    """The search keeps the checkers that it starts from, and so their balance."""
    caches = plain.blank, plain.respelled
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def allow(monkeypatch, work, per_byte=0):
    for name in ("CURVE_WORK", "CURVE_WORK_PER_BYTE"):
        monkeypatch.setattr(limits, name, 0)
    monkeypatch.setattr(limits, "WORK", work)
    monkeypatch.setattr(limits, "WORK_PER_BYTE", per_byte)


@pytest.fixture
def scarce(monkeypatch):
    allow(monkeypatch, 20)


@pytest.mark.parametrize("file", FILES, ids=["format 2", "format 1"])
@pytest.mark.parametrize("way", ["at once", "step by step", "by workers"])
def test_verify_names_the_way_to_allow_more(scarce, monkeypatch, file, way):
    if way == "step by step":
        monkeypatch.setattr(checking, "_SHORT_BYTES", 0)
    with ThreadPoolExecutor(1) as pool:
        workers = {"executor": pool} if way == "by workers" else {}
        with rc.allow_work(math.inf):
            assert rc.verify(file, **workers).conclusion
        with pytest.raises(rc.Rejected, match=ADVICE):
            rc.verify(file, **workers)


def test_whole_files_take_the_factor_to_their_workers(scarce):
    with ThreadPoolExecutor(1) as pool, checking.checking("arb", 1, pool, None) as check:
        assert all("more work" in str(found) for found in check.many(FILES))
        with rc.allow_work(1e6):
            assert all(found.conclusion for found in check.many(FILES))


@pytest.mark.parametrize("command", ["verify", "explain", "export --coq proof.v"])
def test_commands_that_read_a_file_take_the_flag(scarce, monkeypatch, tmp_path, capsys, command):
    monkeypatch.chdir(tmp_path)
    words = [*command.split(), str(EXAMPLE)]
    assert main([*words, "--allow-work", "2"]) == 1
    assert "--allow-work 20," in capsys.readouterr().err
    assert main([*words, "--allow-work", "1e6"]) == 0


def test_resume_takes_the_flag(monkeypatch, tmp_path, capsys):
    rc.delta_max("ww(hinge)", 3, "1/4", output=(file := tmp_path / "run.json"))
    allow(monkeypatch, 20)
    words = ["bound", "ww(hinge)", "-K", "3", "--eps", "1/4", "--resume", str(file)]
    assert main(words) == 2
    assert "--allow-work 10" in capsys.readouterr().err
    assert main([*words, "--allow-work", "inf"]) == 0


def test_resumed_search_does_not_keep_what_the_reader_was_allowed():
    checker = examine(EXAMPLE.read_bytes())[1]
    with rc.allow_work(1000):
        resumed = Run(checker.facts.problem, None, EXAMPLE).journal.latest()[1].checker
    assert 0 < resumed.balance < checker.balance


def test_regenerate_takes_the_factor(scarce, monkeypatch, tmp_path):
    claims = shutil.copytree(RELEASED / "small-claims", tmp_path / "claims") / "claims.toml"
    head, entry, *_ = claims.read_text("utf-8").split("[[entry]]")
    claims.write_text(f"{head}[[entry]]{entry}", "utf-8")

    def is_stored_file_faulted():
        review = regenerate(claims, check=True)[0]
        return any("the stored file" in fault for fault in review.faults)

    monkeypatch.setattr("rigorous_calib._api.regenerate._search", lambda x, _: Review(x.name, []))
    assert is_stored_file_faulted()
    with rc.allow_work(1e6):
        assert not is_stored_file_faulted()


def test_more_work_passes_no_false_statement(tmp_path):
    document = json.loads(EXAMPLE.read_bytes())
    document["statement"] |= {"lower": "1000", "upper": None}
    (file := tmp_path / "false.json").write_text(json.dumps(document))
    with rc.allow_work(math.inf), pytest.raises(rc.Rejected) as caught:
        rc.verify(file)
    assert "work" not in str(caught.value)


@pytest.mark.parametrize("factor", [0.5, -1, math.nan, True, "10", None])
def test_factor_is_a_number_from_one_on(factor):
    with pytest.raises(rc.InputError, match="1 or more"), rc.allow_work(factor):
        pass


@pytest.mark.parametrize("work", [3000, 10_000, 30_000])
def test_search_that_is_short_of_work_writes_a_file_that_verifies(monkeypatch, work):
    allow(monkeypatch, work)
    with rc.allow_work(1000):  # which is for reading alone
        result = rc.delta_max("ww(logistic)", 3, "1/4", "1e-5")
    assert all(rc.verify(result, arithmetic).conclusion for arithmetic in ("arb", "mpfr"))


def test_search_that_cannot_afford_admissibility_names_the_limit(scarce):
    verdict = rc.prove("calibrated", "ww(hinge)", 3)
    assert verdict.verdict == "undecided" and "limit on work" in verdict.reason
    with pytest.raises(rc.InputError, match="limit on work"):
        rc.curve("llw(exp)", 100)


def test_loss_is_not_blamed_where_its_only_proof_is_too_costly(scarce, monkeypatch):
    def no_bound(problem):
        raise rc.InputError("no lower bound that could be found")

    monkeypatch.setattr(admissible, "admissible_step", no_bound)
    verdict = rc.prove("calibrated", "ww(hinge)", 3)
    assert verdict.verdict == "undecided" and "limit on work" in verdict.reason
