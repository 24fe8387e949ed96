"""Bad paths, full disks, closed streams, and folders that hold more than certificates."""

import errno
import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import rigorous_calib as rc
from rigorous_calib._api import bounds, files, runs, session
from rigorous_calib._cli.main import main

HINGE = ["bound", "llw(hinge)", "-K", "3", "--eps", "1/4"]
PROVE = ["prove", "delta_max >= eps", "--loss", "llw(hinge)", "-K", "2"]
CURVE = ["curve", "llw(hinge)", "-K", "2"]
WARNS = ["binary", "liu", "--eps", "1/4", "--json"]

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def redirected(redirection, *words):
    program = [sys.executable, "-m", "rigorous_calib", *words]
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *program]
    return subprocess.run(command, capture_output=True, text=True)


def fails_with(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@linux
@pytest.mark.parametrize("words", [PROVE, ["--help"], ["--version", "--json"]])
def test_lost_output_is_no_verdict(words):
    done = redirected("> /dev/full", *words)
    assert done.returncode == 2 and "cannot write to standard output" in done.stderr
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr


@linux
@pytest.mark.parametrize("redirection", ["2>&-", "2> /dev/full"])
@pytest.mark.parametrize("words, status", [(WARNS, 0), (["verify", "none.json", "--json"], 2)])
def test_useless_standard_error_changes_nothing(redirection, words, status):
    done = redirected(redirection, *words)
    assert done.returncode == status and json.loads(done.stdout)


@pytest.mark.parametrize("progress", [None, True])
@pytest.mark.parametrize("state", ["missing", "closed", "full"])
def test_progress_needs_no_standard_error(monkeypatch, progress, state):
    class Full(io.StringIO):
        write = fails_with(errno.ENOSPC)

    stream = {"missing": None, "closed": io.StringIO(), "full": Full()}[state]
    if state == "closed":
        stream.close()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(session, "_QUIET_SECONDS", 1e-9)
    assert rc.delta_max("ww(logistic)", 3, "1/4", "1e-3", progress=progress).stopped is None


@pytest.mark.parametrize(
    "path",
    ["/", ".", "", "new/", "new/.", "new/..", "old/", "old/x", "x" * 300, "a\0b"],
    ids=lambda path: repr(path[:8]),
)
@pytest.mark.parametrize(
    "command", [[*HINGE, "-o"], [*PROVE, "-o"], [*CURVE, "--csv"], [*CURVE, "--plot"]]
)
def test_bad_output_path_is_refused_before_the_search(monkeypatch, capsys, command, path):
    Path("old").write_text("old")
    monkeypatch.setattr(session, "Budget", None)  # any search would end in an internal error
    assert main([*command, path]) == 2 and "cannot write" in capsys.readouterr().err
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


@pytest.mark.parametrize("command", [HINGE, PROVE, [*CURVE, "--csv", "new.csv"]])
def test_result_is_printed_though_its_file_cannot_be_written(monkeypatch, capsys, command):
    Path("old.json").write_text("old")
    monkeypatch.setattr(os, "replace", fails_with(errno.ENOSPC))
    assert main([*command, "-o", "old.json", "--json"]) == 2
    out = json.loads(capsys.readouterr().out)
    assert "No space" in out["error"] and out["written"] == []
    assert {"lower", "verdict", "curves"} & set(out)
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_failed_checkpoint_does_not_end_the_search(monkeypatch):
    enclose = bounds.enclose

    def save_on_a_full_disk(draft, eps, tol, budget, save):
        reason = enclose(draft, eps, tol, budget, None)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fails_with(errno.ENOSPC))
            save(lambda: draft)
        return reason

    monkeypatch.setattr(runs, "_LEAST_PAUSE", 0)
    monkeypatch.setattr(bounds, "enclose", save_on_a_full_disk)
    with pytest.warns(UserWarning, match="No space.*goes on"):
        rc.delta_max("llw(hinge)", 3, "1/4", output="run.json")
    assert rc.verify("run.json").statement["lower"] == "1/4" and os.listdir() == ["run.json"]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444, 0o755])
def test_replaced_file_keeps_its_mode_and_its_links(mode):
    Path("old").write_text("old")
    os.chmod("old", mode)
    os.symlink("old", "link")
    files.write_files({"link": b"new"})
    assert Path("old").read_text() == "new" and stat.S_IMODE(os.stat("old").st_mode) == mode


@pytest.mark.parametrize("refusals, text", [(2, "new"), (99, "old")])
def test_locked_file_is_waited_for_but_not_for_ever(monkeypatch, refusals, text):
    Path("file").write_text("old")
    attempts = iter([fails_with(errno.EACCES)] * refusals + [os.replace])
    monkeypatch.setattr(os, "replace", lambda *paths: next(attempts)(*paths))
    monkeypatch.setattr(files, "_PAUSES_WHILE_LOCKED", (0, 0, 0))
    assert main([*HINGE, "-o", "file"]) == (0 if text == "new" else 2)
    assert (Path("file").read_text() == "old") == (text == "old") and os.listdir() == ["file"]


@pytest.mark.parametrize("name", ["NUL", "aux.json", "Com1.tar.gz", "a?.json", "a.json.", "ab:c"])
def test_windows_refuses_its_reserved_names(monkeypatch, name):
    monkeypatch.setattr(files, "_ON_WINDOWS", True)
    files.require_writable("auxiliary.json")
    with pytest.raises(rc.InputError, match="Windows reserves"):
        files.require_writable(name)


def test_hidden_files_do_not_fail_a_folder():
    main([*HINGE, "-o", "good.json"])
    os.mkdir(".ipynb_checkpoints")
    for hidden in ("._good.json", ".ipynb_checkpoints/good-checkpoint.json"):
        Path(hidden).write_bytes(b"\0\5\26\7")
    assert main(["verify", "."]) == 0
    assert main(["verify", "._good.json"]) == main(["verify", ".ipynb_checkpoints"]) == 1


def test_unreadable_subfolder_fails_a_folder(monkeypatch, capsys):
    main([*HINGE, "-o", "good.json"])
    os.mkdir("private")
    scandir = os.scandir

    def refuse(path):  # root may read a folder of any mode
        if "private" in str(path):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert main(["verify", "."]) == 2
    out, err = capsys.readouterr()
    assert "VERIFIED good.json" in out and "private: Permission denied" in err


@posix
def test_linked_folder_is_not_left_out_in_silence(capsys):
    main([*HINGE, "-o", "good.json"])
    os.symlink(".", "loop")
    assert main(["verify", "."]) == 0 and "loop is a link" in capsys.readouterr().err


def test_verify_takes_a_result():
    results = [
        rc.delta_max("llw(hinge)", 2, "1/4"),
        rc.prove("delta_max >= 2*eps", "llw(hinge)", 2),
        rc.risk_bound("llw(hinge)", 2, "1/10"),
        rc.conditions("llw(hinge)"),
        rc.curve("llw(hinge)", 2),
        *(several := rc.curve(["llw(hinge)", "ww(hinge)"], 2)),
    ]
    for result in results:
        assert rc.verify(result).statement == result.certificate.statement
    with pytest.raises(rc.InputError, match="one at a time"):
        rc.verify(several)


@pytest.mark.parametrize("source", [None, 3, b"{}", "", "a\0b"])
def test_verify_refuses_what_is_no_certificate(source):
    with pytest.raises(rc.InputError):
        rc.verify(source)
