"""`verify` step by step and with workers gives what the plain check of the whole file gives."""

import io
import json
import os
import random
import signal
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import pytest
from proofs import NAMES, RELEASED, Inline, check, example, released, step, upgraded

import rigorous_calib as rc
from rigorous_calib._api import checking, crew, splitting
from rigorous_calib._cli.main import main
from rigorous_calib._format import outline
from rigorous_calib._format.long_proofs import LongProof
from rigorous_calib._format.outline import Outline
from rigorous_calib._search.cover import refinement
from rigorous_calib._trusted.checker.checker import Checker
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.workers import jobs


@pytest.fixture(autouse=True)
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(checking, "_SHORT_BYTES", 0)
    monkeypatch.setattr(checking, "_PIECE_BYTES", (200, 200))
    monkeypatch.setattr(outline, "_BLOCK", 150)
    monkeypatch.setattr(splitting, "_LEAST_CUTS", 1)
    monkeypatch.setattr(splitting, "_WHOLE_STEPS", 1)


@cache
def long_file():
    with pytest.MonkeyPatch.context() as patch:
        for name, size in (("_FIRST_VERTICES", 3), ("_TASK_VERTICES", 6), ("_TASK_CORNERS", 8)):
            patch.setattr(refinement, name, size)
        data = bytes(rc.delta_max("ww(squared_hinge)", 4, "1/4", "1e-4").certificate)
    assert data.count(b'"refine"') > 3
    return data


def verdict(call, *arguments, **options):
    try:
        checked = call(*arguments, **options)
    except rc.Rejected:
        return None
    return checked.statement, checked.conclusion, checked.rules


def verified(data, **options):
    return rc.verify(rc.Certificate(data, None), **options)


def passes_each_way(data):
    """The workers' check must pass by itself, with no serial one after it."""
    split = verified(data, executor=Inline(), jobs=2)
    assert "workers" in split.tiers and split.trusted_workers and "trusted" in str(split)
    assert verdict(check, data) == verdict(verified, data) == verdict(lambda: split)


@pytest.mark.parametrize("name", [x for x in NAMES if "roots" in str(released(x))])
def test_released_cover(name):
    passes_each_way((RELEASED / f"{name}.json").read_bytes())


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: json.dumps(json.loads(data), indent=2, sort_keys=True).encode(),
    ],
)
def test_long_file_however_it_was_saved(resave):
    passes_each_way(resave(long_file()))


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b'"cells"', b'"c\\u0065lls"').replace(b'"cut"', b'"c\\u0075t"'),
        lambda data: data.replace(b'"vertices":', b'"vertices":' + b" " * 400),
    ],
)
def test_file_whose_lists_are_not_found_passes_all_the_same(resave):
    data = resave(long_file())
    assert verdict(verified, data, executor=Inline()) == verdict(check, long_file())


def test_parameter_may_have_the_name_of_a_long_list():
    data = bytes(rc.prove("calibrated", "cells*mae", 3, parameters="cells in [1,2]").certificate)
    assert verdict(verified, data) == verdict(check, data) is not None


def test_format_1_file_that_lists_its_vertices_long_before_they_are_used():
    document = released("cover")
    cover = step(document, "cover")
    (root,) = cover["roots"]
    later = {"rule": "refine", "leaves": [0], "cells": root["cells"], "vertices": []}
    root["cells"] = [{}]
    document["proof"].insert(document["proof"].index(cover) + 1, later)
    data = json.dumps(document).encode()
    assert verdict(check, data) == verdict(verified, data, executor=Inline()) is not None


@pytest.mark.parametrize("source", [example, lambda: released("refine")], ids=["2", "1"])
def test_damaged_text_gets_the_verdict_of_the_plain_check(source):
    data, draw = json.dumps(source(), separators=(",", ":")).encode(), random.Random(0)
    start = data.index(b'"roots"')
    marks = [i for i in range(start, len(data)) if data[i] in b'[]{},"']
    for place in draw.sample(marks, 25):
        new = draw.choice([b"", b",", b"]", b"[", b"\f", data[place : place + 1] * 2])
        damaged = data[:place] + new + data[place + 1 :]
        expected = verdict(check, damaged)
        assert verdict(verified, damaged) == expected, (place, new)
        assert verdict(verified, damaged, executor=Inline()) == expected, (place, new)


@pytest.mark.parametrize("source", [example, lambda: released("cover")], ids=["2", "1"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"vertices":[', b'"vertices":[,'),
        (b'"vertices":[', b'"vertices":[],"vertices":['),
        (b']],[["', b']][["'),
        (b']],[["', b']]\f,[["'),
        (b']],[["', b']],,[["'),
        (b"]]]}]", b"]],]}]"),
        (b'"at":', b'"at":"0","at":'),
        (b'"cells":[', b'"cells":[' + b"[" * 200 + b"]" * 200 + b","),
    ],
)
def test_lists_are_read_strictly(source, old, new):
    data = json.dumps(source(), separators=(",", ":")).encode()
    start = data.index(b'"roots"')
    assert old in data[start:]
    damaged = data[:start] + data[start:].replace(old, new)
    assert verdict(verified, damaged) is verdict(verified, damaged, executor=Inline()) is None


@pytest.mark.parametrize("dropped", [1, 3])
def test_long_proof_that_lacks_a_step_is_rejected_for_the_same_reason(dropped):
    document = json.loads(long_file())
    document["proof"].remove([x for x in document["proof"] if x["rule"] == "refine"][-dropped])
    reasons = set()
    for call in (check, verified, lambda data: verified(data, executor=Inline())):
        with pytest.raises(rc.Rejected) as reason:
            call(json.dumps(document).encode())
        reasons.add(str(reason.value))
    assert len(reasons) == 1


def test_nothing_is_kept_that_no_later_step_needs():
    proof = LongProof(Outline(io.BytesIO(long_file())))
    checker = Checker(proof.problem)
    for index, each in enumerate(proof.steps):
        checker = proof.after(checker, index)
        later = {n for x in proof.steps[index + 1 :] for n in x.get("leaves", ())}
        assert not any(checker.steps)
        if each["rule"] == "refine":
            (cover,) = checker.facts.every(Cover)
            assert set(cover.leaves) <= later and not cover.listed


def test_executor_with_a_method_called_is_local_is_still_said_to_be_trusted():
    workers = Inline()
    workers.is_local = lambda: False
    assert verified(json.dumps(example()).encode(), executor=workers).trusted_workers


class Silent(Inline):
    def submit(self, *_):
        return Future()


def is_lost(_):
    raise ConnectionError


def has_another_version(_):
    raise jobs.OtherVersion


@pytest.mark.filterwarnings("ignore:a worker")
@pytest.mark.parametrize(
    "workers", [Silent(), Inline(is_lost), Inline(has_another_version), Inline(lambda _: b"junk")]
)
def test_failing_workers_change_no_verdict(workers, monkeypatch):
    monkeypatch.setattr(crew, "_PATIENCE", 0.05)
    assert verified(json.dumps(upgraded("refine")).encode(), executor=workers)
    false = upgraded("refine", lower="1", upper=None)
    assert verdict(verified, json.dumps(false).encode(), executor=workers) is None


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "long.json").write_bytes(long_file())
    (tmp_path / "short.json").write_text(json.dumps(example()))
    (tmp_path / "false.json").write_text(json.dumps(released("cover", lower="1", upper=None)))
    return tmp_path


def report(capsys, *words):
    status = main(["verify", *map(str, words), "--json"])
    found = json.loads(capsys.readouterr().out)
    files = [(Path(x["file"]).name, x["verified"], x.get("error")) for x in found["files"]]
    return status, files, found["trusted_workers"]


def test_processes_report_on_many_files_as_one_does(folder, capsys):
    paths = folder, folder / "missing.json", folder / "short.json"
    serial = report(capsys, *paths)
    assert [x[1] for x in serial[1]] == [False, True, True, False, True]
    assert report(capsys, *paths, "--jobs", 2) == serial and serial[::2] == (2, False)


@pytest.mark.slow
def test_dask_cluster_that_loses_a_worker_or_has_another_version(folder, capsys, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, silence_logs=50, **options) as cluster:
        fetch, busy = crew.Crew._fetch, []

        def kill_and_fetch(self, *arguments):
            busy.append(self.busy)
            if len(busy) == 2:
                os.kill(cluster.workers[0].pid, signal.SIGTERM)
            return fetch(self, *arguments)

        monkeypatch.setattr(crew.Crew, "_fetch", kill_and_fetch)
        there = "--scheduler", cluster.scheduler_address
        assert main(["verify", str(folder / "long.json"), *there]) == 0
        printed = capsys.readouterr().out
        assert "were trusted" in printed and "workers (" in printed and any(busy[2:])
        assert report(capsys, folder, *there) == (*report(capsys, folder)[:2], True)
        monkeypatch.setattr(refinement, "_FIRST_VERTICES", 6)
        search = ["bound", "ww(squared_hinge)", "-K", "3", "--eps", "1/4", "--json", *there]
        assert main([*search, "--trust-workers"]) == 0
        assert json.loads(capsys.readouterr().out)["trusted_workers"]
        monkeypatch.setattr(jobs, "VERSION", "other")
        assert main(["verify", str(folder), *there]) == 2
        assert "another version" in capsys.readouterr().err
