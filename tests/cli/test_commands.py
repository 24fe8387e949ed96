"""Each command's exit status and output."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from rigorous_calib._api import bounds
from rigorous_calib._cli.main import main

HINGE = ["bound", "llw(hinge)", "-K", "3", "--eps", "1/4"]
REFUTED = ["prove", "delta_max >= delta_binary", "--loss", "llw(squared)", "-K", "3"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """The exit status, and the one JSON object on standard output."""

    def run(*words):
        status = main([*words, "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


def test_bound_then_verify_as_separate_programs():
    def program(*words):
        command = [sys.executable, "-m", "rigorous_calib", *words]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return done.stdout

    found = program("bound", "llw(exp)", "-K", "3", "--eps", "1/4", "-o", "llw.json")
    assert "0.02343856" in found and "worst p" in found
    assert found.splitlines()[0] in program("verify", "llw.json", "--arithmetic", "mpfr")


@pytest.mark.parametrize(
    "words",
    [HINGE, [*HINGE, "--at", "5/12,1/6,5/12"], ["binary", "llw(hinge)", "--eps=0.25"]],
)
def test_exact_values_are_fractions(run, words):
    status, out = run(*words)
    assert (status, out["lower"], out["upper"]) == (0, "1/4", "1/4")


@pytest.mark.parametrize("loss", ["-log(q[y])", "-s[y]+logsumexp(s)", "-K*log(q[y])/2"])
def test_loss_may_begin_with_a_minus_sign(run, loss):
    status, out = run("bound", loss, "-K2", "--eps", "1/4", "--tol", "1e-5")
    assert status == 0 and Fraction(out["lower"]) < Fraction("0.0315839424") < Fraction(
        out["upper"]
    )
    claim = ["prove", "delta_max >= 1/100", "--eps", "1/4", "-K", "2"]
    assert run(*claim, "--loss", loss)[1]["verdict"] == "proved"


@pytest.mark.parametrize(
    "words, cause",
    [
        ("bound llw(expp) -K 3 --eps 1/4", "expp"),
        ("bound llw(exp) -K 3 --eps 0", "(0, 1]"),
        ("bound llw(exp) -K 3 --eps -1/4", "(0, 1]"),
        ("bound llw(exp) -K 1 --eps 1/4", "2 classes"),
        ("bound llw(exp) -K 3 --eps 1/4 --at 1/2,1/2,1/2", "not a distribution"),
        ("bound llw(exp) -K all --eps 1/4 --at 1/2,1/2", "all"),
        ("bound llw(identity) -K 3 --eps 1/4", "no lower bound"),
        ("bound llw(exp) -K 3 --eps 1/4 --scores ball", "score set"),
        ("bound llw(exp) -K 3 --eps 1/4 --timeout -1", "timeout"),
        ("bound llw(exp) -K 3 --eps 1/4 -o missing/out.json", "cannot write"),
        ("bound llw(exp) -K 3 --eps 1/4 -o .", "cannot write"),
        ("bound llw(exp) --eps 1/4", "-K"),
        ("bound llw(exp) -K 3 --eps 1/4 --fast", "--fast"),
        ("prove calibrated --loss softmax", "classes"),
        ("prove delta_max>=eps --loss softmax -K 3 --eps 1..1/2", "reversed"),
        ("curve softmax -K 3 --csv missing/out.csv", "cannot write"),
        ("risk softmax -K 3 --excess -1", "excess"),
        ("verify missing.json", "cannot read"),
        ("verify .", "no .json"),
        ("regenerate missing.toml", "cannot read"),
        ("enclose", "enclose"),
    ],
)
def test_bad_input_gets_one_message(capsys, words, cause):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.count("error: ") == 1 and cause in err


def test_errors_are_json_too(run):
    status, out = run("bound")
    assert status == 2 and "required" in out["error"]


def test_timeout_gives_sound_bounds_and_status_3(run):
    status, out = run(
        "bound", "ww(logistic)", "-K", "4", "--eps", "1/4", "--timeout", "0", "-o", "w.json"
    )
    assert (status, out["stopped"]) == (3, "timeout")
    assert run("verify", "w.json")[0] == 0


@pytest.mark.parametrize("error, status", [(KeyError, 70), (KeyboardInterrupt, 130)])
def test_failed_run_leaves_the_output_file(run, monkeypatch, error, status):
    def fail(*_):
        raise error

    Path("old.json").write_text("old")
    monkeypatch.setattr(bounds, "enclose", fail)
    assert run(*HINGE, "-o", "old.json")[0] == status
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_verify_fails_if_any_file_is_damaged(run):
    run(*HINGE, "-o", "good.json")
    Path("cut.json").write_bytes(Path("good.json").read_bytes()[:-20])
    status, out = run("verify", ".")
    assert status == 1 and [file["verified"] for file in out["files"]] == [False, True]


def test_refutation_is_sound_but_not_proved(run):
    status, out = run(*REFUTED, "-o", "no.json")
    assert (status, out["verdict"]) == (1, "refuted")
    assert {"eps", "classes", "p", "scores", "predicted"} <= set(out["counterexample"])
    expectations = [[], ["--expect", "refuted"], ["--expect", "proved"]]
    assert [run("verify", "no.json", *expect)[0] for expect in expectations] == [0, 0, 1]


def test_undecided_claim_has_status_3(run):
    claim = ["prove", "delta_max >= delta_binary - 1e-9", "--loss", "ww(logistic)", "-K", "4"]
    status, out = run(*claim, "--timeout", "0")
    assert (status, out["verdict"]) == (3, "undecided")


def test_warning_goes_to_standard_error(capsys):
    assert main(["binary", "liu", "--eps", "1/4", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["upper"] == "0" and err.startswith("warning: ")


def test_curve_writes_its_files(run):
    files = ["--csv", "c.csv", "--latex", "c.tex", "--plot", "c.svg", "-o", "c.json"]
    status, out = run("curve", "llw(hinge)", "ww(hinge)", "-K", "3", *files)
    assert status == 0
    assert set(out["written"]) == {"c.csv", "c.tex", "c.svg", "c-1.json", "c-2.json"}
    assert set(out["written"]) == {file.name for file in Path().iterdir()}
    assert run("verify", ".")[0] == 0


def test_risk_bound_of_a_linear_calibration_function(run):
    status, out = run("risk", "llw(hinge)", "-K", "2", "--excess", "0.1", "-o", "risk.json")
    assert status == 0 and Fraction("0.1") <= Fraction(out["upper"]) <= Fraction("0.101")
    assert run("verify", "risk.json")[0] == 0


def test_conditions_are_certified(run):
    assert run("conditions", "llw(exp)", "-o", "conditions.json")[0] == 0
    assert run("verify", "conditions.json")[0] == 0


def test_catalogue_says_what_a_choice_means(capsys):
    assert main(["losses"]) == 0
    assert "loss=perceptron means ova(relu)" in capsys.readouterr().out


def test_catalogue_is_listed(run):
    status, out = run("losses")
    assert status == 0 and {"softmax", "llw(phi)"} <= {row["name"] for row in out["losses"]}
