"""The files that release 2.0.0 stored still open, and between them use all of format 2."""

import re
import shutil
from fractions import Fraction

import jsonschema
import pytest
from proofs import ROOT

import rigorous_calib as rc
from rigorous_calib._cli.main import main

from .features import features
from .stored import assert_check_passes_and_changes_no_file, assert_opens_whole, load, tables_of

RELEASED = ROOT / "tests/released/2"
CLAIMS = RELEASED / "claims/claims.toml"
FILES = sorted(RELEASED.rglob("*.json"))
each_file = pytest.mark.parametrize(
    "file", FILES, ids=lambda file: file.relative_to(RELEASED).with_suffix("").as_posix()
)

# What format 2 had when it was released, by the start of each name. Additions do not belong here.
WORDS = {
    "rule=": """admissible against_condition7 at binary capped closed_form closed_roof compare
        concavity convex coupled cover curves decoupled direction dominated dominating gain graph
        harmonic homogeneous idle lemma llw_gaps margin move outranked pairs pairwise pairwise_move
        parabola part power probabilities reciprocal refine relative rescaled respell_pieces
        respell_sums rewrite roof separable separable_floor separable_tie separable_witness share
        sharp shift simplex smooth_gain subgradient termwise tie unbounded witness""",
    "formula=": """+ * ^ max min exp log abs softplus sigmoid step s q same entry sum largest
        logsumexp sparsemax entmax delta_binary""",
    "atom=": """variable linear exp log sigmoid softplus step power logsumexp max product sparsemax
        entmax xlogx norm curve""",
    "identity=": """exp_of_logs log_of_exp log_of_exponentials log_of_multiple log_of_power
        log_of_product log_of_sigmoid log_of_sigmoid_tail logsumexp_of_two max_of_rising
        power_of_abs power_of_exp power_of_hinge power_of_multiple power_of_power power_of_product
        power_reflected product_of_exponentials product_of_powers product_with_log
        reciprocal_as_sigmoid root_as_norm root_of_exponentials sigmoid_reflected
        softplus_of_zero""",
    "inequality=": "case cut exact falls rises times",
    "boxes.": "cut slopes pairs sum walls empty cases",
    "scores.": "min max sum open decreasing",
    # The optional keys and the choices of statements.
    "delta_max.": "at positive target classes=all lower=inf lower=null upper=null",
    "delta_binary.": "lower=null upper=null",
    "claim.": """target read_as classes=all failure.lower failure.upper instead.claim=bound
        instead.claim=upper_bound instead.claim=equality""",
    "claim family.": "classes=all failure.claimed holds_on",
    "rate.": "target classes=all worst instead upper=null",
    "rate family.": "classes=all worst upper=null",
    "curve.": "target classes=all upper",
    "risk.": "target classes=all noise",
    "conditions.": "classes=all read_as values.zeta values.theorem_3_9 values.theorem_3_10",
    "conditions.verdicts.": """assumption2 condition1 condition2 condition3 condition4 condition5
        condition6 condition7 condition8 order_preserving""",
    # Those of steps.
    "at.": "wrong direction right.direction",
    "binary.": "centre.direction points.direction",
    "closed_form.": "form=decoupled form=margin core=null",
    "closed_roof.": "form=decoupled form=margin core=null",
    "concavity.": "core=null",
    "coupled.": "classes=all sharpness",
    "cover.": "roots.cells.cut roots.cells.scores roots.cells.direction",
    "curves.": "counts of=scores of=simplex",
    "decoupled.": "shape=any shape=falling shape=valley core=null",
    "direction.": "moves.factor",
    "gain.": "constant floor convex_to link near near.mean far",
    "graph.": "counts",
    "harmonic.": "from=null",
    "idle.": "form=terms form=reductions",
    "margin.": "core core=null",
    "move.": "band=null sharpness origin floor low high",
    "outranked.": "counts direction",
    "pairwise.": "rate",
    "parabola.": "form=terms form=margin",
    "refine.": "shared cells.direction",
    "relative.": "classes=all",
    "respell_pieces.": "group",
    "respell_sums.": "group",
    "rewrite.": "counts",
    "separable.": "classes=all",
    "separable_floor.strips.": "multipliers pivot.serves=above pivot.serves=below",
    "separable_tie.": "coordinates=inf coordinates=-inf",
    "share.": "sharpness move",
    "sharp.": "last=moves last=stays last=balances",
    "simplex.": "wall",
    "smooth_gain.": "coordinates=scores coordinates=simplex",
    "subgradient.": "counts",
    "tie.": "form=terms form=convex form=margin",
    "witness.": "counts direction",
}
VERDICTS = ["proved", "refuted", "undecided"]
PHRASES = {
    "view=": ["scores", "scores, curves", "simplex", "simplex, curves"],
    "lemma.form=": ["symmetric", "convex", "decoupled", "convex llw", "rising llw"],
    "fact=": ["wall n", "order n", "sum >=", "sum <=", "n sum >=", "n sum <=", "n line"]
    + ["n.n >= n.n"],
    **{f"claim: {x} ": VERDICTS for x in ("calibrated", "bound", "upper_bound", "equality")},
    **{f"claim: {x} ": VERDICTS[:2] for x in ("condition7", "condition8")},
    **{f"claim family: {x} ": VERDICTS for x in ("calibrated", "bound")},
}
READINGS = 6
ENTRY_KEYS = "name kind loss scores expect source note claim classes eps tol at"
ENTRY_KEYS += " shape target decode dim parameters"


@each_file
def test_certificate_still_verifies(file):
    document = load(file)
    assert document["format"] == "rigorous-calib/2"
    for arithmetic in ("arb", "mpfr"):
        assert rc.verify(file, arithmetic).statement == document["statement"]


def test_files_use_all_that_format_2_has():
    """rewrites/nested.json also has each identity whose right side is rewritten in turn."""
    used = set().union(*(features(load(file)) for file in FILES))
    wanted = {start + word for start, words in WORDS.items() for word in words.split()}
    wanted |= {start + phrase for start, phrases in PHRASES.items() for phrase in phrases}
    assert wanted - used == set()
    assert sum(name.startswith("reading=") for name in used) == READINGS


def test_claims_file_still_opens():
    assert {key for table in tables_of(CLAIMS) for key in table} == set(ENTRY_KEYS.split())
    assert_opens_whole(
        CLAIMS, CLAIMS.parent, 21, {"kind", "loss", "scores", "target", "parameters"}
    )


def resumed(name, folder, *question):
    """The statements before and after a run that goes on from the stored file, to its end."""
    stored = RELEASED / f"unfinished/{name}.json"
    file = str(shutil.copy(stored, folder))
    assert "cover" in rc.verify(stored).rules
    assert main([name, *question, "-K", "3", "--resume", file, "-o", file]) == 0
    return load(stored)["statement"], rc.verify(file).statement


def is_narrower(old, new):
    (a, b), (c, d) = ((Fraction(x["lower"]), Fraction(x["upper"])) for x in (old, new))
    return a <= c <= d <= b and d - c < b - a


def test_unfinished_bound_is_continued(tmp_path):
    question = "ww(squared_hinge)", "--eps", "1/4", "--tol", "1e-5"
    assert is_narrower(*resumed("bound", tmp_path, *question))


def test_unfinished_claim_is_continued(tmp_path):
    question = "delta_max >= 0.3749*eps^2", "--loss", "llw(exp)", "--eps", "1/4..1"
    old, new = resumed("prove", tmp_path, *question)
    assert (old["verdict"], new["verdict"]) == ("undecided", "proved")


@pytest.mark.slow
def test_unfinished_rate_is_continued(tmp_path):
    assert is_narrower(*resumed("rate", tmp_path, "llw(exp)", "--shape", "eps^2", "--tol", "1/30"))


@pytest.mark.slow
def test_unfinished_risk_bound_is_continued(tmp_path):
    old, new = resumed("risk", tmp_path, "llw(exp)", "--excess", "0.01")
    assert Fraction(new["upper"]) < Fraction(old["upper"])


@pytest.mark.slow
def test_unfinished_curve_is_continued(tmp_path):
    old, new = resumed("curve", tmp_path, "cs(squared_hinge)", "--tol", "1/100")
    assert new["lower"] != old["lower"]


@pytest.mark.slow
def test_checking_the_claims_file_passes_and_changes_no_file(tmp_path):
    assert_check_passes_and_changes_no_file(CLAIMS.parent, tmp_path)


@pytest.mark.slow
@each_file
def test_certificate_is_explained(file):
    explained = rc.explain(file)
    assert explained.checked.statement == load(file)["statement"]
    assert not re.search(r"[$\\]|None|mpq|applied\s+its\s+rule", str(explained))
    assert explained.to_latex().isascii()


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(load(ROOT / "docs/certificate.schema.json"))


@pytest.mark.slow
@each_file
def test_certificate_fits_the_schema(file, validator):
    validator.validate(load(file))
