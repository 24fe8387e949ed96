"""The rules that refute `calibrated`: each hypothesis, the guards, and sampled risks."""

import random

import pytest
from gmpy2 import mpq
from proofs import accepted, facts, problem, refused, rejected, step
from sampling import document, least_risk, risk_of

import rigorous_calib as rc
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.theorems.outranked import outranked_proofs
from rigorous_calib._search.theorems.zeros import ZEROS
from rigorous_calib._trusted.claims.facts import Zero
from rigorous_calib._trusted.theorems.convex_in_q import is_convex_in_q

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CORNER = {"rule": "sharp", "classes": 10, "counts": [1, 1, 8], "best": 0, "predicted": 1}
CORNER |= {"p": ["11/20", "9/20", "0"], "scores": ["1", "1", "-1"], "last": "moves"}
CORNER |= {"rays": [[["-1", "-1", "1"]]]}
KINK = CORNER | {"counts": [1, 9], "p": ["101/1001", "100/1001"], "scores": ["0", "0"]}
KINK |= {"last": "stays", "rays": [[["-1", "0"]], [["1", "0"]]]}
BALANCED = CORNER | {
    "scores": ["1", "1", "-1/4"],
    "last": "balances",
    "rays": [[["-1", "-1", "0"]]],
}
TIE = {"rule": "separable_tie", "classes": 3, "counts": [1, 1, 1], "p": ["2/5", "3/10", "3/10"]}
TIE |= {"coordinates": ["-inf", "-inf"], "multiplier": "0"}
CLIPPED = "max(0, 3/10 - q[y])"
FLAT = TIE | {"coordinates": ["1/3"] * 3}
ESCAPING = TIE | {"p": ["2/3", "1/3", "0"], "coordinates": ["inf", "inf", "-inf"]}


@pytest.fixture(scope="module")
def outranked():
    right = next(outranked_proofs(problem("entry(y, 1, 2)*softmax", 2), Budget()))[-1]
    assert right["p"] == ["3/5", "2/5"]
    return right


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("cost more", {"scores": ["0", "0"]}),
        ("cost more", {"p": ["2/3", "1/3"], "eps": "1/3"}),
        ("cost more", {"right": [[{}]]}),
        ("where 2 are needed", {"eps": "1/4"}),
        ("not positive", {"eps": "0", "right": []}),
        ("not a distribution", {"p": ["3/5", "1/5"]}),
    ],
)
def test_outranked_hypotheses(outranked, reason, changes):
    loss = "entry(y, 1, 2)*softmax"
    assert facts(loss, 2, outranked).every(Zero) == [Zero(2, mpq(1, 5))]
    refused(reason, loss, 2, outranked | changes)


def test_outranked_needs_its_problem(outranked):
    refused("bounded below", "entry(y, 1, 2)*softmax", 2, outranked, admissible=(3,))
    refused("another class count", "(1 + [y == 1])*softmax", 3, outranked)
    refused("not in the score set", "entry(y, 1, 2)*softmax on [0,1/100]", 2, outranked)


def test_outranked_needs_each_right_class_alone():
    loss = "(1 + [y == 0])*softmax"
    given = next(outranked_proofs(problem(loss, 9), Budget(), (1, 1, 7)))[-1]
    assert facts(loss, 9, given).every(Zero)
    refused("a right class is in a group", loss, 9, given | {"p": ["0", "0", "1/7"], "eps": "1/7"})
    refused("names is in a group", "(1 + [y == 2])*softmax", 9, given)
    refused("convex", "([y == 0] - 1/2)*softmax", 9, given)
    refused("constants for each class", "entry(y, 1, 2, 3, 4, 5, 6, 7, 8, 9)*softmax", 9, given)


def test_outranked_needs_a_strict_inequality():
    """At p = (1, 0), these scores attain H, and so does the first class."""
    equal = {"rule": "outranked", "classes": 2, "view": "scores", "eps": "1", "p": ["1", "0"]}
    refused("cost more", "ww(hinge)", 2, equal | {"scores": ["1", "0"], "right": [[{}]]})


@pytest.mark.parametrize(
    ("loss", "given"),
    [
        ("softmax on [-1,1]", CORNER),
        ("focal(2) on [-1,1]", CORNER),
        ("cs(logistic)", KINK),
        ("softmax + max(q)/10", KINK),
        ("llw(logistic) on sum-zero,[-1,1]", BALANCED),
    ],
)
def test_sharp_gives_an_exact_zero(loss, given):
    gap = mpq(given["p"][0]) - mpq(given["p"][1])
    assert facts(loss, 10, given).upper(gap) == 0


@pytest.mark.parametrize(
    ("reason", "loss", "given"),
    [
        ("names is in a group", "(1 + [y == 1])*cs(logistic)", KINK),
        ("constants for each class", "entry(y, 1, 2)*cs(logistic)", KINK),
        # The tie is a local minimum, but far scores are better, and the loss is calibrated.
        ("convex", "min(cs(logistic), 9*cs(ramp))", KINK),
        ("convex", "1 - q[y]^3 on [-1,1]", CORNER),
        ("convex", "mae on sum-zero,[-1,1]", BALANCED),
        ("common shift", "cs(logistic) + exp(s[y])/1000", KINK),
        ("not fixed", "llw(logistic) on [-1,1]", BALANCED),
        ("not in the score set", "softmax on (-1,1)", CORNER),
        ("wrong class", "softmax on [-1,1]", CORNER | {"best": 1, "predicted": 0}),
        ("wrong class", "softmax on [-1,1]", CORNER | {"predicted": 2}),
        ("not a distribution", "softmax on [-1,1]", CORNER | {"p": ["1/2", "1/4", "0"]}),
        ("miss K", "softmax on [-1,1]", CORNER | {"counts": [1, 1, 7]}),
        ("another class count", "softmax on [-1,1]", CORNER | {"counts": [1, 1, 9], "classes": 11}),
        ("over 4 groups", "softmax on [-1,1]", CORNER | {"counts": [2] * 5}),
        ("where 8 are needed", "softmax on [-2,2]", CORNER),
        ("where 2 are needed", "cs(logistic)", KINK | {"rays": [[["-1", "0"]]]}),
        ("where 2 are needed", "cs(logistic) on [0,1]", KINK | {"rays": [[["-1", "0"]]]}),
        ("no ray", "softmax", KINK | {"rays": [[], []]}),
        ("some direction", "softmax", KINK),
        ("some direction", "softmax on [-1,1]", CORNER | {"p": ["9/10", "1/10", "0"]}),
        ("some direction", "cs(logistic)", KINK | {"rays": [[["1", "0"]], [["1", "0"]]]}),
        ("some direction", "llw(logistic) on sum-zero,[-1,1]", BALANCED | {"p": ["1", "0", "0"]}),
        ("shown to lead", "cs(logistic) + max(s) - min(s)", KINK | {"rays": [[["1", "1"]]] * 2}),
    ],
)
def test_sharp_hypotheses(reason, loss, given):
    refused(reason, loss, 10, given)


@pytest.mark.parametrize(
    ("loss", "is_convex"),
    [
        ("mae", True),
        ("2*(softmax + max(q))", True),
        ("logsumexp(2 s) - 2 s[y]", True),
        ("logsumexp(2 s) - 2 s[y] + max(q)", False),
        ("softmax - max(q)", False),
        ("-1*(softmax + max(q))", False),
        ("1 - q[y]^2", False),
        ("softmax + max(s) - min(s)", False),
        ("ova(squared)", False),
        ("sparsemax", False),
    ],
)
def test_convexity_in_q(loss, is_convex):
    assert is_convex_in_q(problem(loss).loss, 3) == is_convex


@pytest.mark.parametrize(
    ("loss", "given", "gap"),
    [("ova(sigmoid)", TIE, "1/10"), (CLIPPED, FLAT, "1/10"), ("zzh(exp)", ESCAPING, "1/3")],
)
def test_tie_gives_a_zero(loss, given, gap):
    assert facts(loss, "all", given).every(Zero) == [Zero(3, mpq(gap))]


@pytest.mark.parametrize(
    ("reason", "loss", "given"),
    [
        ("not of the form", "cs(sigmoid)", TIE),
        ("most probable", "ova(sigmoid)", TIE | {"p": ["2/5", "1/5", "2/5"]}),
        ("leads the second", "ova(squared)", TIE | {"coordinates": ["-1/5", "-2/5"]}),
        ("least at its coordinate", "ova(squared)", TIE | {"coordinates": ["-2/5", "-2/5"]}),
        ("least at its coordinate", "ova(squared)", TIE | {"coordinates": ["-1/5", "-1/5"]}),
        ("least at its coordinate", "ova(logistic)", TIE),
        ("least at its coordinate", "ova(sigmoid)", TIE | {"p": ["3/5", "1/5", "1/5"]}),
        ("a multiplier needs", "ova(logistic)", TIE | {"multiplier": "1"}),
        ("a multiplier needs", "zzh(exp)", ESCAPING | {"multiplier": "1"}),
        ("infinite", "zzh(exp)", TIE | {"coordinates": ["inf"] * 3}),
        ("miss the fixed sum", "mae", TIE | {"coordinates": ["1"] * 3}),
        ("where 3 are needed", "mae", TIE | {"coordinates": ["1"] * 2}),
        ("outside its interval", "ova(sigmoid) on [-1,1]", TIE),
    ],
)
def test_tie_hypotheses(reason, loss, given):
    refused(reason, loss, 3, given)


def test_tie_needs_its_problem():
    refused("bounded below", "ova(sigmoid)", 3, TIE, admissible=(2,))
    refused("another class count", "ova(sigmoid)", 4, TIE)


@pytest.mark.parametrize(
    ("loss", "scores", "classes"),
    [
        ("ww(hinge)", None, 1000),
        ("-log(min(q[y], 0.3))", None, 3),
        ("-log(min(q[y], 0.5))", None, 1000),
        ("cs(logistic)", None, 3),
        ("cs(logistic)", None, "all"),
        ("softmax + max(q)/10", None, 3),
        ("softmax + sqrt(sum(s[k]^2 for k))/10", None, 3),
        ("softmax + sum(abs(s))/10", None, 1000),
        ("softmax + sum(abs(q - 1/K))/10", None, 100),
        ("softmax", "[-1,1]", 10),
        ("softmax", "[-10,10]", "all"),
        ("logsumexp(30*(s[k] - 0.35*[k==y]) for k) - 30*(s[y] - 0.35)", "[-1,1]", 1000),
        ("sum(q[k]^2 for k) - (q[y] - 1/3)^3", None, 3),
        ("q[y]*(q[y] - 3/5)^2", None, 3),
        ("log(q[y])/sum(log(q[k]) for k)", None, 3),
        ("ova(sigmoid)", None, 3),
        ("ova(sigmoid)", None, 30),
        ("zzh(exp)", None, 1000),
        ("entry(y, 1, 2, 5)*softmax", None, 3),
        ("(1 + [y == 0])*focal(2)", None, 10),
        ("(1 + [y == 0])*softmax", None, 1000),
        ("logsumexp(s[k] + [k == 1] for k) - s[y]", None, 1000),
        ("softmax + max(abs(s))/10", None, 10),
        ("logsumexp(s[k] - (1 + [y == 0])*[k == y]/4 for k) - s[y]", "[-1,1]", 1000),
        ("logsumexp(s[k] + log(entry(k, 7, 2, 1)) for k) - s[y]", None, 3),
    ],
)
def test_refuted_with_a_counterexample(loss, scores, classes):
    verdict = rc.prove("calibrated", loss, classes, scores=scores)
    found = verdict.counterexample
    assert rc.verify(verdict.certificate, "mpfr").verdict == "refuted"
    assert max(found.p) - found.p[found.predicted] >= found.eps > 0
    assert found.scores[found.predicted] == max(found.scores) and 0 <= found.excess < 1e-6


@pytest.mark.parametrize(
    ("loss", "classes", "calibrated", "reason"),
    [
        ("cs(logistic)", 100, "ww(logistic)", "some direction"),
        ("ova(sigmoid)", 30, "ova(sigmoid(t)^2)", "least at its coordinate"),
    ],
)
def test_certificate_does_not_serve_a_calibrated_loss(loss, classes, calibrated, reason):
    proof = document(rc.prove("calibrated", loss, classes))
    assert accepted(proof).verdict == "refuted"
    proof["statement"] |= problem(calibrated, classes).to_json()
    proof["proof"] = [{"rule": "termwise"}, proof["proof"][-1]]
    rejected(proof, reason)


def test_outranked_certificate_needs_scores_that_win():
    proof = document(rc.prove("calibrated", "entry(y, 1, 2)*ova(logistic)", 2))
    assert accepted(proof).verdict == "refuted"
    step(proof, "outranked")["scores"] = ["9", "0"]
    rejected(proof, "cost more")


def test_zero_serves_its_own_eps_and_class_count():
    proof = document(rc.prove("calibrated", "ova(sigmoid)", 30))
    failure = proof["statement"]["failure"]
    for classes, changes in ((30, {"eps": "9/10"}), ("all", {"classes": 2})):
        statement = proof["statement"] | {"classes": classes, "failure": failure | changes}
        rejected(
            proof | {"statement": statement, "proof": [{"rule": "termwise"}, *proof["proof"]]},
            "to be 0",
        )


def random_loss(draw):
    a, b = draw.randint(1, 5), draw.randint(1, 5)
    base = draw.choice(["softmax", "focal(2)", "gce(1/2)", "brier", "ova(logistic)", "ww(exp)"])
    return draw.choice(
        [
            f"{base} on [-{a}/4,{b}/4]",
            f"{base} + {a}*max(q)/10",
            f"{base} + {a}*sum(abs(s))/20",
            f"{base} + {a}*(max(s) - min(s))/20",
            f"entry(y, {a}, {b}, 2)*({base})",
            f"{draw.choice(['ova', 'cs'])}({a}*softplus(t) + {b}*max(0, 1 + t))",
            f"ova({a}*sigmoid({b}*t))",
            f"max(0, {a}/10 - q[y])^2",
        ]
    )


@pytest.mark.parametrize("seed", range(30))
def test_no_sampled_scores_beat_a_counterexample(seed):
    draw = random.Random(seed)
    for _ in range(20):  # until a loss is drawn that a rule refutes
        loss = random_loss(draw)
        if found := ZEROS.calibration(Draft.of(problem(loss, 3)), Budget().at_most(5)):
            break
    formula, _, scores = loss.partition(" on ")
    shown = rc.prove("calibrated", formula, 3, scores=scores or None).counterexample
    assert found.verdict == "refuted"
    p, s = (
        [x for x, n in zip(xs, shown.counts or [1] * 3, strict=True) for _ in range(n)]
        for xs in (
            shown.p,
            [x + 40 * d for x, d in zip(shown.scores, shown.direction or [0] * 3, strict=False)],
        )
    )
    assert risk_of(loss, p, list(map(float, s))) <= least_risk(loss, p, draw) + 1e-6


@pytest.mark.parametrize("classes", [3, 100])
@pytest.mark.parametrize(
    "loss",
    ["softmax", "focal(2)", "mae", "ova(logistic)", "llw(hinge)", "sparsemax", "ww(squared_hinge)"],
)
def test_no_calibrated_loss_is_refuted(loss, classes):
    assert ZEROS.calibration(Draft.of(problem(loss, classes)), Budget()) is None
