"""Claims files, and the certificates that are kept beside them."""

import errno
import json
import os
import signal
from pathlib import Path

import pytest

from rigorous_calib._api import processes, regenerate
from rigorous_calib._cli.main import main

CLAIMS = """\
[[entry]]
name = "linear"
claim = "delta_max >= eps"
loss = "llw(hinge)"
classes = 3
expect = "proved"
source = "Ávila Pires and Szepesvári, Table 2"

[[entry]]
name = "exact"
kind = "delta_max"
loss = "llw(hinge)"
classes = 3
eps = 0.1
expect = "1/10"
source = "Table 2"

[[entry]]
name = "binary"
kind = "delta_binary"
loss = "llw(exp)"
eps = "1/2"
expect = [0.1339, 0.1340]
source = "Table 2"

[[entry]]
name = "conditions"
kind = "conditions"
loss = "llw(exp)"
expect = { condition7 = "proved" }
source = "Section 5"
"""


@pytest.fixture(autouse=True)
def claims(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("claims.toml").write_text(CLAIMS, "utf-8")


def run(*options):
    return main(["regenerate", "claims.toml", *options])


def edit(old, new):
    assert old in CLAIMS
    Path("claims.toml").write_text(CLAIMS.replace(old, new, 1), "utf-8")


def stored():
    return {file.name: file.read_bytes() for file in Path().iterdir() if file.suffix != ".toml"}


def test_regenerating_twice_gives_the_same_files():
    assert run() == 0
    first = stored()
    assert set(first) == {"linear.json", "exact.json", "binary.json", "conditions.json"}
    assert run("--jobs", "2") == 0 and stored() == first
    assert main(["verify", "."]) == 0


def test_check_compares_statements_and_writes_nothing():
    run()
    Path("exact.json").write_bytes(Path("exact.json").read_bytes().replace(b"\n", b"\r\n"))
    Path("claims.toml").write_text(CLAIMS, "utf-8-sig", newline="\r\n")
    before = stored()
    assert run("--check") == 0 and stored() == before


@pytest.mark.parametrize(
    "damage, fault",
    [
        (lambda: os.remove("linear.json"), "linear: the stored file is missing"),
        (lambda: Path("stray.json").write_text("{}"), "stray.json: no entry"),
        (lambda: Path("exact.json").write_text("{"), "exact: the stored file is rejected"),
        (lambda: os.replace("exact.json", "linear.json"), "'kind' differs"),
        (lambda: edit(">= eps", ">= eps/2"), "'bound' differs"),
        (lambda: edit("classes = 3", "classes = 2"), "'classes' differs"),
        (lambda: edit("classes = 3", 'classes = 3\neps = "1/2..1"'), "'eps' differs"),
        (lambda: edit("eps = 0.1", "eps = 0.1\nat = [0.4, 0.3, 0.3]"), "'at' differs"),
        (lambda: edit("llw(exp)", "llw(e^t + 1)"), "'loss' differs"),
    ],
)
def test_check_finds_a_stale_file(capsys, damage, fault):
    run()
    damage()
    assert run("--check") == 1
    assert fault in capsys.readouterr().err


@pytest.mark.parametrize(
    "old, new, name",
    [
        ('expect = "proved"', 'expect = "refuted"', "linear"),
        ('"1/10"', '"1/9"', "exact"),
        ("0.1340", "0.13391", "binary"),
        ('7 = "proved"', '7 = "refuted"', "conditions"),
    ],
)
def test_unexpected_result_writes_no_file_at_all(capsys, old, new, name):
    edit(old, new)
    assert run() == 1 and stored() == {}
    assert f"FAILED {name}" in capsys.readouterr().err


@pytest.fixture
def foreground():
    """A shell's background job ignores SIGINT."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_interruption_leaves_the_old_files(monkeypatch, foreground, sent):
    Path("linear.json").write_text("old")
    search = regenerate._CALLS["delta_max"]

    def interrupted(**arguments):
        signal.raise_signal(sent)
        return search(**arguments)

    monkeypatch.setitem(regenerate._CALLS, "delta_max", interrupted)
    assert run() == 130 and stored() == {"linear.json": b"old"}


def test_killed_worker_loses_no_entry(monkeypatch, capsys):
    ask, victims = processes._Worker.ask, ["exact"]

    def kill_and_ask(worker, call):
        if call[1][0].name in victims:
            worker.process.kill()
        return ask(worker, call)

    monkeypatch.setattr(processes._Worker, "ask", kill_and_ask)
    assert run("--jobs", "2") == 0 and len(stored()) == 4
    assert "the worker of exact was lost" in capsys.readouterr().err


SLOW = '[[entry]]\nname = "slow"\nloss = "ww(logistic)"\nclasses = 4\nsource = "none"\n'


@pytest.mark.parametrize(
    "keys, timed_out",
    [
        ('kind = "delta_max"\neps = "1/4"\nexpect = [0.0315, 0.0316]', True),
        ('claim = "delta_max >= delta_binary - 1e-9"\nexpect = "proved"', True),
        ('kind = "delta_max"\neps = "1/4"\nexpect = [-2, -1]', False),
    ],
)
def test_entry_that_ran_out_of_time_is_not_called_wrong(capsys, keys, timed_out):
    Path("claims.toml").write_text(SLOW + keys)
    assert run("--timeout", "0", "--json") == 1 and stored() == {}
    out, err = capsys.readouterr()
    assert json.loads(out)["entries"][0]["timed_out"] == ("--timeout" in err) == timed_out
    assert ("expected value" in err) != timed_out


def test_hidden_files_are_no_strays():
    run()
    os.mkdir(".ipynb_checkpoints")
    Path(".ipynb_checkpoints/exact-checkpoint.json").write_text("{}")
    Path("._exact.json").write_text("")
    assert run("--check") == 0


def test_check_does_not_pass_over_an_unreadable_folder(monkeypatch, capsys):
    def refuse(path):  # root may read a folder of any mode
        raise PermissionError(errno.EACCES, "Permission denied", path)

    run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert run("--check") == 2
    assert "cannot read the folder" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="there it is refused")
def test_name_that_windows_reserves_gets_a_warning(capsys):
    edit('"linear"', '"aux"')
    assert run() == 0 and "Windows cannot hold aux.json" in capsys.readouterr().err


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("classes = 3", "K = 3", "entry 1 (linear): key 'K' is unknown"),
        ("classes = 3", "", "entry 1 (linear): the key 'classes' is missing"),
        ("classes = 3", "classes = 1", "entry 1 (linear): key 'classes'"),
        (">= eps", ">= epss", "entry 1 (linear): key 'claim'"),
        ('"proved"', '"true"', "entry 1 (linear): key 'expect'"),
        ('"linear"', '"../linear"', "key 'name'"),
        ('"exact"', '"Linear"', "entry 2 (Linear): key 'name': an earlier entry"),
        ('"delta_max"', '"bound"', "entry 2 (exact): key 'kind'"),
        ("eps = 0.1", "eps = nan", "entry 2 (exact): key 'eps'"),
        ('"llw(exp)"', '"llw(exp"', "entry 3 (binary): key 'loss'"),
        ('"llw(exp)"', "3", "entry 3 (binary): key 'loss'"),
        ('"llw(exp)"', '"llw(identity)"', "entry binary"),
        ("[0.1339, 0.1340]", "[1, 0]", "entry 3 (binary): key 'expect'"),
        ('"1/2"', "1/2", "line 22"),
        ("[[entry]]", "[[entries]]", "'entries' is not inside an [[entry]]"),
        (CLAIMS, "", "no entries"),
    ],
    ids=lambda part: part[:20],
)
def test_mistake_is_reported_with_its_entry_and_key(capsys, old, new, message):
    edit(old, new)
    assert run() == 2 and stored() == {}
    assert message in capsys.readouterr().err
