"""The results that Coq must accept, and the forgeries that it must reject. `make coq` runs this."""

import re
from contextlib import suppress
from itertools import permutations

import pytest
from gmpy2 import mpq
from rewrites.test_identities import cases, given

import rigorous_calib as rc
from rigorous_calib._coq.expansion.identities import PROVED, equation
from rigorous_calib._coq.expansion.linking import Linker
from rigorous_calib._coq.formulas import definitions
from rigorous_calib._coq.graphs.nodes import Nodes
from rigorous_calib._coq.graphs.terms import Terms
from rigorous_calib._coq.script import Script, lines
from rigorous_calib._coq.theorems import gain
from rigorous_calib._coq.theorems.strips import Search
from rigorous_calib._trusted.expansion.algebra import Algebra
from rigorous_calib._trusted.formulas.graph import walk
from rigorous_calib._trusted.formulas.ranges import Ranges
from rigorous_calib._trusted.intervals.interval import HALF_LINE
from rigorous_calib._trusted.rewrites.identities import IDENTITIES

from .running import coqc, exported, require_accepted, require_standard_axioms, theorem
from .test_theorems import theorems_of

STORED = [
    "theorem-5-19-squared",
    "theorem-5-19-logistic",
    "cs-logistic-is-not-calibrated",
    "zzh-exp-is-not-calibrated",
    "table-4-row-5-out-of-range",
    "theorem-2-2-first-input",
    "table-2-zero-one",
    "table-2-exp-at-half",
    "ww-hinge-bound",
    "ww-sigmoid",
    "theorem-5-11",
    "atlas-focal-2-rate-all",
    "theorem-5-19-corrected-exp",
    "atlas-sparsemax-rate-all",
    "atlas-ww-squared-hinge-calibrated-all",
    "atlas-defer-softmax-rate-4",
    "atlas-costs-llw-exp",
]
CLAIMS = [
    ("calibrated", "focal(2)", "all", "proved"),
    ("calibrated", "gce(1/2)", "all", "proved"),
    ("calibrated", "brier", "all", "proved"),
    ("delta_max >= eps^2", "gce(1/2)", "all", "refuted"),
    ("delta_max >= eps^2/8", "focal(2)", 100, "refuted"),
    ("calibrated", "softmax + max(q)/10", 3, "refuted"),
    ("calibrated", "ova(sigmoid)", 30, "refuted"),
    ("delta_max >= 2*eps^K", "llw((1 + t)^(K - 1))", 3, "refuted"),
    ("calibrated", "entry(y, 1, 2, 5)*softmax", 3, "refuted"),
    ("delta_max >= 10*eps", "sqrt(1 + sum(4*s[k]^2 for k)) - s[y]", 2, "refuted"),
]
ORDINAL = {"target": "abs(a - y)", "decode": "thresholds(1/2, 3/2)", "dim": 1}
COUNTING = {"target": "abs(a - y)", "decode": "count", "dim": 2, "scores": "decreasing"}
EXACT = [
    ("llw(hinge)", 4, "1/4", {}),
    ("entry(y, 1, 2, 1)*sum(max(0, 1 + s[k]) for k != y)", 3, "3/4", {"scores": "sum-zero"}),
    ("abs(s[0] - y)", 3, "1/4", ORDINAL),
    ("sum(max(0, 1 - (2*[k < y] - 1)*s[k]) for k)", 3, "1/4", COUNTING),
]
THRESHOLDS = "sum(softplus((1 - 2*[k < y])*s[k]) for k)"
SMOOTH = [("ww(logistic)", 4, "1/4", {}), (THRESHOLDS, 3, "1", COUNTING)]


@pytest.mark.parametrize("name", STORED)
def test_stored_result(name, tmp_path):
    require_accepted(exported(name, tmp_path), tmp_path)


@pytest.mark.parametrize(("claim", "loss", "classes", "verdict"), CLAIMS)
def test_claim(claim, loss, classes, verdict, tmp_path):
    result = rc.prove(claim, loss, classes)
    assert result.verdict == verdict
    require_accepted(exported(result, tmp_path), tmp_path)


def test_family_rests_on_standard_axioms(tmp_path):
    require_standard_axioms(exported("atlas-focal-calibrated-all", tmp_path), tmp_path)


def test_best_constant_cannot_be_overstated(tmp_path, monkeypatch):
    """The best is 0.5492. The forger finds steps for 0.548, and writes them down for 0.55."""
    theorems = theorems_of("atlas-gce-07-rate-all")
    monkeypatch.setattr(gain, "Search", lambda psi, phi, c, lever: Search(psi, phi, 0.548, lever))
    lemma = theorems.bounded(("*", mpq(11, 20), ("^", "eps", mpq(2))))
    meaning, proof = (
        definitions(theorems.problem, False),
        [f"pose proof (fun K N => {lemma}). easy."],
    )
    done = coqc(theorems.script.text("", meaning, "True", proof), tmp_path)
    assert "Numerical evaluation failed" in done.stderr


def test_conjecture_5_15_is_false(tmp_path):
    text = exported("conjecture-5-15", tmp_path)
    hypotheses = ("convex phi", "least <= phi t", "ex_derive phi t", "0 < Derive phi 0")
    assert all(part in theorem(text) for part in (*hypotheses, "~ condition7"))
    require_accepted(text, tmp_path)


def test_smooth_cover_rests_on_standard_axioms(tmp_path):
    result = rc.delta_max("llw(exp)", 3, "1/4", tol="1e-6")
    require_standard_axioms(exported(result, tmp_path), tmp_path)


@pytest.mark.parametrize(("loss", "classes", "eps", "options"), EXACT)
def test_exact_value_stays_exact(loss, classes, eps, options, tmp_path):
    result = rc.delta_max(loss, classes, eps, tol=0, **options)
    text = exported(result, tmp_path)
    assert result.lower == result.upper > 0 and theorem(text).count(f"({result.lower})") >= 2
    require_accepted(text, tmp_path)


@pytest.mark.parametrize(("loss", "classes", "eps", "options"), SMOOTH)
def test_enclosure_by_exact_rules(loss, classes, eps, options, tmp_path):
    result = rc.delta_max(loss, classes, eps, **options)
    assert "cover" not in rc.verify(result).rules
    require_accepted(exported(result, tmp_path), tmp_path)


def test_concave_term_on_a_box(tmp_path):
    loss = "sum(s[k]^2 for k) - 2*s[y] - logsumexp(s)"
    result = rc.delta_max(loss, 3, "1/2", tol="1", scores="[-1, 1]")
    text = exported(result, tmp_path)
    assert "Lemma at_corners" in text
    require_accepted(text, tmp_path)


def test_a_thousand_classes_rest_on_standard_axioms(tmp_path):
    """The loss is respelled first, and its risk pooled. Other counts must not pass."""
    text = exported(rc.prove("calibrated", "ww(0 if t < -1 else 1 + t)", 1000), tmp_path)
    require_standard_axioms(text, tmp_path)
    forged = text.replace("[1; 1; 998]", "[1; 1; 997]")
    assert forged != text and "Error" in coqc(forged, tmp_path).stderr


def test_each_identity(tmp_path):
    """On the formulas that fit it, with both scores positive."""
    script, lemmas = Script(40), []
    for name, text in (case for case in cases(0) if case[0] in PROVED):
        box = Ranges([HALF_LINE] * 3)
        linker = Linker(Terms(Nodes(script, "x"), box, is_open=True), 2, 2)
        plain = linker.formula(given(text).loss, {"y": 0})
        found = equation(linker, name, *_fitting(name, plain.node))
        proof = ["intros A B.", *lines([*plain.facts, *found.facts]), "exact I."]
        statement = f"(x : nat -> R) : 0 < x 0%nat -> 0 < x 1%nat -> True (* {len(lemmas)} *)"
        lemmas.append(f"pose proof {script.lemma(name, statement, proof)}.")
    require_accepted(script.text("", {}, "True", [*lemmas, "exact I."]), tmp_path)


def _fitting(name, loss):
    """The topmost node that the identity fits, and its hints."""
    atom, identity = IDENTITIES[name]
    for node in (x for x in reversed(walk([loss])) if isinstance(x.atom, atom)):
        for hints in [(), *permutations(node.args), *((x,) for x in node.args[0].args)]:
            with suppress(TypeError, ValueError):
                if identity(Algebra(), node, *hints) is not None:
                    return node, hints
    raise AssertionError(f"{name} fits nowhere")


def overstate_the_lower_bound(text):
    return text.replace("Rbar_le (1/30) (", "Rbar_le (1/29) (").replace("1/30 + 0", "1/29 + 0")


def understate_the_upper_bound(text):
    return text.replace("(1/4)) (1/30)", "(1/4)) (1/31)")


def drop_a_cell(text):
    """The part over a cut is left to the cell under it."""
    under, over = re.findall(r"exact \((cell_\d+) p D V\)\. \}", text)[:2]
    return text.replace(f"exact ({over} p D V)", f"exact ({under} p D V)")


def drop_a_vertex(text):
    vertices = re.search(r"Lemma cell_\d+ .* inside 3 (\[\[.*\]\]) p", text)[1]
    return text.replace(vertices, f"[{vertices.split(']; ', 1)[1]}")


def alter_a_witness(text):
    return re.sub(r"(Definition witness_\d+ := vector \[)", r"\g<1>1 + ", text, count=1)


@pytest.mark.parametrize(
    "forge",
    [
        lambda text: None,
        overstate_the_lower_bound,
        understate_the_upper_bound,
        drop_a_cell,
        drop_a_vertex,
        alter_a_witness,
    ],
)
def test_only_the_genuine_file_passes(forge, tmp_path):
    text = exported("torch-multimarginloss-p-1", tmp_path)
    forged = forge(text)
    assert forged != text
    done = coqc(forged or text, tmp_path)
    assert (done.returncode == 0) == (forged is None), done.stderr
    assert "Syntax" not in done.stderr
