"""Claims files, and the certificates that are kept beside them."""

import os
import signal
from pathlib import Path

import pytest

from rigorous_calib._api import regenerate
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


def test_interruption_leaves_the_old_files(monkeypatch):
    Path("linear.json").write_text("old")
    search = regenerate._CALLS["delta_max"]

    def interrupted(**arguments):
        signal.raise_signal(signal.SIGINT)
        return search(**arguments)

    monkeypatch.setitem(regenerate._CALLS, "delta_max", interrupted)
    assert run() == 130 and stored() == {"linear.json": b"old"}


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
