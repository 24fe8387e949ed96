"""Every certificate becomes a theorem with all its assumptions, and a proof that TeX sets."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from proofs import ROOT

import rigorous_calib as rc
from rigorous_calib._cli.main import main
from rigorous_calib._explain.proof import words_for
from rigorous_calib._explain.rules import theorems
from rigorous_calib._trusted.checker.conclusion import kind_of
from rigorous_calib._trusted.checker.steps import RULES, STATEMENTS

STORED = ROOT / "certificates"
# Small files for the rules that release 1.0.0 did not have.
NEWER = Path(__file__).parent / "certificates"
FILES = [*sorted((ROOT / "tests/released/1").glob("*.json")), *sorted(NEWER.glob("*.json"))]
needs_tex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="no pdflatex: install Debian's texlive-latex-base"
)


@pytest.fixture(scope="module")
def explained():
    return {file: rc.explain(file) for file in FILES}


def flat(source, part="theorem"):
    return " ".join(rc.explain(source).to_json()[part].split())


def compiles(file):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    run = subprocess.run([*command, file.name], cwd=file.parent, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-800:]
    return file.with_suffix(".pdf").stat().st_size > 0


def test_no_markup_is_left(explained):
    for file, x in explained.items():
        assert not re.search(r"[$\\\x00-\x09]|None|mpq", str(x)), file
        assert "applied its rule" not in " ".join(str(x).split()), file
        assert x.to_latex().isascii() and not re.search("[\x00-\x09]", x.to_latex()), file
        assert set(re.findall("<(/?\\w*)", x._repr_html_())) == {"p", "/p", "strong", "/strong"}


@needs_tex
def test_latex_compiles_inside_a_paper(explained, tmp_path):
    for n, x in enumerate(explained.values()):
        (tmp_path / f"{n}.tex").write_text(x.to_latex())
    inputs = "\n".join(rf"\input{{{n}}}" for n in range(len(explained)))
    preamble = r"\documentclass{article}\usepackage{amsmath,amsthm}\newtheorem{theorem}{Theorem}"
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    assert compiles(tmp_path / "paper.tex")


@needs_tex
def test_latex_compiles_alone(tmp_path):
    file = tmp_path / "theorem.tex"
    assert main(["explain", str(STORED / "theorem-5-11-pinsker.json"), "--latex", str(file)]) == 0
    assert r"\begin{theorem}" in file.read_text() and r"\begin{proof}" in file.read_text()
    assert compiles(file)


def test_refutation_has_every_number_that_a_reader_needs():
    proof = flat(STORED / "theorem-5-19-squared.json", "proof")
    for piece in (
        "p = (1/2, 0, 1/2) and s = (0, 0, 0)",
        "R(s, p) = 2",
        "(1 + z_0)^2/2 >= 6 (1 + z_0)/5 - 18/25",
        "(1 + z_1)^2 >= 6 (1 + z_1)/5 - 9/25",
        "H(p) >= 9/5",
        "delta_binary(1/2) = 1/4",
    ):
        assert piece in proof


def test_theorem_states_its_assumptions(explained):
    theorem = flat(STORED / "theorem-5-19-corrected-exp.json")
    for piece in ("sum_{k != y} exp(s_k)", "sum_k s_k = 0", "A tie", "0-1", "every K >= 2"):
        assert piece in theorem
    assert "c_3 = (1/4, 1/4, 1/4)" in flat(NEWER / "direction.json")
    assert "g_0 = -q_1 - q_2" in flat(NEWER / "direction.json")
    assert "every gamma in [0, 5]" in flat(NEWER / "family.json")
    read = [x for x in explained.values() if x.checked.read_as]
    assert read and all(x.checked.read_as in " ".join(str(x).split()) for x in read)


def test_theorem_has_the_verdict_of_the_checker(explained):
    claims = [x for x in explained.values() if "eps" in x.checked.statement]
    for x in (x for x in claims if x.checked.statement["kind"] == "claim"):
        theorem = " ".join(x.to_json()["theorem"].split())
        assert ("It is false" in theorem) == (x.checked.verdict == "refuted")
        assert "undecided" not in theorem
        assert bool(x.to_json()["undecided"]) == (x.checked.verdict == "undecided")


def undecided_family(tmp_path, **more):
    document = json.loads((NEWER / "family.json").read_bytes())
    document["statement"] |= {"verdict": "undecided"} | more
    (tmp_path / "open.json").write_text(json.dumps(document))
    return rc.explain(tmp_path / "open.json")


def test_there_is_no_theorem_if_nothing_is_proved(tmp_path):
    x = undecided_family(tmp_path)
    parts = x.to_json()
    assert parts["theorem"] is parts["proof"] is None and "L(s, y)" in parts["undecided"]
    assert not re.search("Theorem|Proof", str(x) + x._repr_html_())
    assert not re.search(r"begin\{(theorem|proof)", x.to_latex())


def test_theorem_of_an_undecided_family_is_about_the_proved_part(tmp_path):
    parts = undecided_family(tmp_path, holds_on=[{"gamma": ["0", "5"]}]).to_json()
    assert "Then, for every gamma in [0, 5]," in " ".join(parts["theorem"].split())
    assert "undecided" not in parts["theorem"] and "left undecided" in parts["undecided"]


def test_proviso_is_kept(tmp_path):
    document = json.loads((NEWER / "sharp.json").read_bytes())
    problem = {key: document["statement"][key] for key in ("loss", "scores", "classes")}
    document["statement"] = problem | {"kind": "delta_max", "eps": "1/4"}
    document["statement"] |= {"lower": "0", "upper": "0"}
    document["proof"] = [x for x in document["proof"] if x["rule"] == "sharp"]
    (tmp_path / "bare.json").write_text(json.dumps(document))
    assert "Assume that" in flat(tmp_path / "bare.json")


def test_rule_without_words_falls_back_on_its_docstring(monkeypatch):
    monkeypatch.delattr(theorems, "capped")
    proof = flat(NEWER / "capped.json", "proof")
    assert "capped: A loss that costs a fixed amount" in proof and "is calibrated" in proof


def test_false_certificate_is_not_explained(tmp_path, capsys):
    file = tmp_path / "false.json"
    file.write_text((NEWER / "gain.json").read_text().replace('"1/20"', '"20"'))
    assert main(["explain", str(file), "--latex", str(tmp_path / "out.tex")]) == 1
    assert not capsys.readouterr().out and list(tmp_path.iterdir()) == [file]


def test_certificate_is_not_overwritten(tmp_path):
    file = shutil.copy(NEWER / "gain.json", tmp_path)
    assert main(["explain", file, "--latex", file]) == 2 and rc.verify(file)


def test_notebook_typesets_a_result():
    result = rc.prove("delta_max >= eps", "llw(hinge)", 2)
    for shown in (result, rc.explain(result)):
        assert r"$$\delta_{\max}(\varepsilon) \geq \varepsilon$$" in shown._repr_html_()


def test_every_rule_and_statement_has_its_words():
    assert [name for name, home in RULES.items() if not words_for(home)] == []
    for home in STATEMENTS.values():
        assert words_for(home) and words_for(home, "_follows"), home


def test_some_file_uses_each_rule_and_statement(explained):
    upgraded = {"graph", "rewrite", "simplex", "curves", "convex", "subgradient"}  # from format 1
    assert set(RULES) - upgraded <= {rule for x in explained.values() for rule in x.checked.rules}
    assert set(STATEMENTS) == {kind_of(x.checked.statement) for x in explained.values()}
