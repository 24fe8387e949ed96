"""The command, and what an exported file says. Only the last tests need Coq."""

import json
import re
from pathlib import Path

import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._cli.main import main
from rigorous_calib._coq import script
from rigorous_calib._coq.expansion.identities import PROVED
from rigorous_calib._coq.formulas import Printer
from rigorous_calib._coq.script import comment
from rigorous_calib._trusted.rewrites.identities import IDENTITIES

from .running import STORED, coqc, exported, needs_coq, opening, require_accepted, theorem

THEOREMS = {
    "theorem-5-19-squared": (
        "admissible 3 /\\ admissible 2 /\\ Rbar_le (delta_max 3 (1/2)) (1/5) /\\ "
        "1/5 < 1/4 <= bound 3 (1/2) /\\ "
        "~ (forall eps, 0 < eps <= 1 -> Rbar_le (bound 3 eps) (delta_max 3 eps))."
    ),
    "cs-hinge-is-not-calibrated": (
        "admissible 3 /\\ delta_max 3 (1/2) = 0 /\\ "
        "~ (forall eps, 0 < eps <= 1 -> Rbar_lt 0 (delta_max 3 eps))."
    ),
    "torch-multimarginloss-p-1": (
        "admissible 3 /\\ Rbar_le (1/30) (delta_max 3 (1/4)) /\\ "
        "Rbar_le (delta_max 3 (1/4)) (1/30)."
    ),
    "ww-hinge-bound": (
        "admissible 3 /\\ (forall eps, 0 < eps <= 1 -> Rbar_le (bound 3 eps) (delta_max 3 eps))."
    ),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_is_the_statement(name, tmp_path):
    assert theorem(exported(name, tmp_path)) == THEOREMS[name]


@pytest.mark.parametrize("name", THEOREMS)
def test_file_opens_with_few_definitions_and_assumes_nothing(name, tmp_path):
    text = exported(name, tmp_path)
    assert len(opening(text)) <= 40
    assert rc.verify(STORED / f"{name}.json").loss in "".join(opening(text))
    assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Hypothesis|Variable)\b", text)
    assert text.count("Theorem") == 1 and text.endswith("Qed.\n")


def test_loss_is_written_as_in_the_certificate(tmp_path):
    text = exported("ww-hinge-bound", tmp_path)
    assert "sum (others K y) (fun k => Rmax 0 (1 + s k - s y))." in text


@pytest.mark.parametrize(
    "text", ["*) Axiom no : False. (*", 'a " b', "(*(*)*))", "é\r\x00", "(", "*"]
)
def test_text_stays_inside_its_comment(text):
    inside = comment(text)[2:-2]
    assert inside.isascii() and not any(x in inside for x in ("(*", "*)", '"', "\r", "\x00"))


def test_definedness_looks_inside_entmax():
    loss = "entmax", "k", None, ("log", ("s", "k")), mpq(3, 2)
    assert Printer("K").needs(loss) == "each (classes K) (fun k => 0 < s k)"


def test_no_two_lemmas_of_the_library_share_a_name():
    files = (Path(script.__file__).parent / "library").glob("*.v")
    names = [name for file in files for name in script.blocks(file.read_text().split("\n\n"))]
    assert len(names) == len(set(names)) > 100


def test_each_proved_identity_exists():
    assert set(PROVED) <= set(IDENTITIES)


def run(capsys, certificate, file):
    status = main(["export", str(certificate), "--coq", str(file), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_command_writes_one_file(capsys, tmp_path):
    status, answer = run(capsys, STORED / "theorem-5-19-exp.json", tmp_path / "a.v")
    assert (status, answer["written"]) == (0, [str(tmp_path / "a.v")])
    assert [file.name for file in tmp_path.iterdir()] == ["a.v"]


def test_rule_without_a_proof_is_named_and_nothing_is_written(capsys, tmp_path):
    (tmp_path / "a.v").write_text("older")
    status, answer = run(capsys, STORED / "atlas-ww-squared-hinge-rate-3.json", tmp_path / "a.v")
    assert status == 3 and "smooth_gain" in answer["error"]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]
    with pytest.raises(rc.Unexportable, match="smooth_gain"):
        rc.export(STORED / "atlas-ww-squared-hinge-rate-3.json", coq=tmp_path / "b.v")


def test_false_certificate_is_not_exported(capsys, tmp_path):
    false = tmp_path / "false.json"
    false.write_text((STORED / "theorem-5-19-squared.json").read_text().replace("1/5", "1/6"))
    assert run(capsys, false, tmp_path / "a.v")[0] == 1
    assert list(tmp_path.iterdir()) == [false]


def test_bad_paths_lose_nothing(capsys, tmp_path):
    own = tmp_path / "own.json"
    own.write_bytes(data := (STORED / "theorem-5-19-exp.json").read_bytes())
    for certificate, file in [(own, own), (own, tmp_path / "no/a.v"), (tmp_path / "no", "a.v")]:
        assert run(capsys, certificate, tmp_path / file)[0] == 2
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [data]


def test_name_that_coqc_refuses_gets_a_warning(capsys, tmp_path):
    assert main(["export", str(STORED / "cs-at-one-half.json"), "--coq", f"{tmp_path}/a-b.v"]) == 0
    assert "letters, digits" in capsys.readouterr().err


def test_counterexample_is_sought_again_with_rules_that_have_a_proof(tmp_path):
    """Coq's proof of `separable_witness` knows no temperature."""
    result = rc.prove("delta_max >= eps^2", "logsumexp(2*s[k] for k) - 2*s[y]", 10)
    assert "separable_witness" in rc.verify(result).rules
    text = exported(result, tmp_path)
    assert "delta_max 10" in theorem(text) and "Lemma pooling" in text


@pytest.mark.parametrize(
    ("loss", "classes", "scores"),
    [("ww(hinge)", 1000, None), ("softmax + max(q)/10", 3, None), ("softmax", 10, "[-1, 1]")],
)
def test_zero_by_groups_is_short_at_any_class_count(loss, classes, scores, tmp_path):
    result = rc.prove("calibrated", loss, classes, scores=scores)
    text, eps = exported(result, tmp_path), rc.verify(result).statement["failure"]["eps"]
    assert theorem(text).startswith(f"admissible {classes} /\\ delta_max {classes} ({eps}) = 0")
    assert len(text) < 150_000 and len(opening(text)) <= 40


@pytest.mark.parametrize(
    ("loss", "classes", "options"),
    [
        ("softmax", 3, {}),
        ("ww(logistic)", 4, {}),
        ("ww(exp)", 100, {}),
        ("softmax", 3, {"target": "abstain(1/4)", "decode": "bayes"}),
    ],
)
def test_enclosure_by_exact_rules_keeps_both_ends(loss, classes, options, tmp_path):
    result = rc.delta_max(loss, classes, "1/8", **options)
    stated, value = rc.verify(result).statement, f"(delta_max {classes} (1/8))"
    assert "cover" not in rc.verify(result).rules
    assert theorem(exported(result, tmp_path)) == (
        f"admissible {classes} /\\ Rbar_le ({stated['lower']}) {value} /\\ "
        f"Rbar_le {value} ({stated['upper']})."
    )


def test_refuted_upper_bound_is_not_stated_as_a_lower_one(tmp_path):
    text = exported(rc.prove("delta_max <= eps/K", "mae", 3), tmp_path)
    assert theorem(text).endswith("-> Rbar_le (delta_max 3 eps) (bound 3 eps)).")


def test_exponent_keeps_its_class_count(tmp_path):
    result = rc.prove("delta_max >= 2*eps^K", "llw((1 + t)^(K - 1))", 3)
    text = exported(result, tmp_path)
    assert "real_power (1 + s k) (number K + -1)" in text and "real_power eps (number K)" in text


def test_too_many_classes_are_refused(tmp_path):
    with pytest.raises(rc.Unexportable, match="too many"):
        exported(rc.prove("calibrated", "ww(hinge)", 10**6), tmp_path)


def test_idle_step_needs_no_proof(tmp_path):
    stored = json.loads((STORED / "ww-hinge-bound.json").read_bytes())
    stored["proof"].append({"rule": "termwise"})
    (tmp_path / "idle.json").write_text(json.dumps(stored))
    assert theorem(exported(tmp_path / "idle.json", tmp_path)) == THEOREMS["ww-hinge-bound"]


def test_range_of_parameters_is_not_dropped_from_a_theorem(tmp_path):
    result = rc.prove("calibrated", "gce(r)", "all", parameters={"r": ["1/4", "1/2"]})
    assert theorem(exported(result, tmp_path)).startswith(
        "(1/4 <= param_r <= 1/2 -> forall K, (2 <= K)%nat -> admissible K /\\ forall eps"
    )


@needs_coq
def test_coq_accepts_a_counterexample(tmp_path):
    require_accepted(exported("theorem-5-19-exp", tmp_path), tmp_path)


@needs_coq
def test_coq_rejects_an_altered_witness(tmp_path):
    text = exported("cs-hinge-is-not-calibrated", tmp_path)
    altered, count = re.subn(r"(Definition witness_\d+ := vector \[)", r"\g<1>1 + ", text)
    assert count == 1 and "Error" in coqc(altered, tmp_path).stderr
