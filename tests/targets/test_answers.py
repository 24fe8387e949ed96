"""Values and verdicts that are known on paper, through every command."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

import rigorous_calib as rc
from rigorous_calib import symbolic as sym
from rigorous_calib._cli.main import main

from .posed import ABSOLUTE

ASYMMETRIC = "0,1,4; 2,0,1; 1,3,0"
CHOW = {"target": "abstain(1/4)", "decode": "argmax(q, 3/4)"}


def divergence(p, q):
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


@pytest.mark.parametrize(
    ("loss", "classes", "options", "eps", "value"),
    [
        ("all_threshold(hinge)", 3, {}, "1/4", "1/4"),
        ("all_threshold(hinge)", 3, {"scores": "real"}, 2, 2),
        ("immediate_threshold(hinge)", 3, {}, "1/2", 0),
        ("margin_rescaled", 3, {"target": ABSOLUTE}, 1, "1/2"),
        ("slack_rescaled", 3, {"target": ASYMMETRIC}, 2, "7/4"),
        ("cost_llw(hinge)", 4, {"target": ABSOLUTE}, 3, "16/3"),
        ("top_hinge(2)", 4, {}, "1/2", "1/4"),
        ("abstain_cs(1/4)", 3, {}, "1/8", "1/16"),
        ("abstain_ova(hinge)", 3, {}, "1/8", "1/4"),
        ("binary_relevance(hinge)", 4, {}, "1/4", "1/2"),
        ("simplex_hinge", 3, {}, "1/4", "1/8"),
    ],
)
def test_exact_value(loss, classes, options, eps, value):
    found = rc.delta_max(loss, classes, eps, 0, **options)
    assert found.lower == found.upper == Fraction(value)
    assert found.witness.regret >= Fraction(eps)
    rc.verify(found, "mpfr")


@pytest.mark.parametrize(
    ("loss", "classes", "options", "eps", "value"),
    [
        ("softmax", 4, CHOW, "1/8", divergence(5 / 8, 3 / 4)),
        ("cumulative_logit", 3, {}, 1, divergence(3 / 4, 1 / 2)),
        ("all_threshold(logistic)", 3, {}, 1, 2 * divergence(3 / 4, 1 / 2)),
        ("defer_ova(logistic)", 4, {}, "1/4", 2 * divergence(5 / 8, 1 / 2)),
        ("simplex_squared", 4, {}, "1/2", 1 / 6),
        ("cost_llw(exp)", 2, {"target": "2*[a != y]"}, 1, 2 - math.sqrt(3)),
    ],
)
def test_smooth_value(loss, classes, options, eps, value):
    found = rc.delta_max(loss, classes, eps, "1e-6", **options)
    assert found.stopped is None and found.lower - 1e-12 <= value <= found.upper + 1e-12
    rc.verify(found, "mpfr")


@pytest.mark.parametrize(
    ("loss", "classes", "options", "verdict"),
    [
        ("softmax", 3, {"target": ABSOLUTE}, "refuted"),
        ("llw(hinge)", 3, {"decode": "argmax(s[0] + 10, s[1], s[2])"}, "refuted"),
        ("all_threshold(logistic)", 3, {}, "proved"),
        ("ova(logistic)", 2, {"target": "abstain(1/4)", "decode": "argmax(s, log(3))"}, "proved"),
        ("softmax", 3, {"target": ASYMMETRIC, "decode": "bayes"}, "proved"),
        ("abstain_softmax(1/4)", 3, {}, "proved"),
        ("defer_softmax", 4, {}, "proved"),
        ("cost_llw(squared_hinge)", 3, {"target": ASYMMETRIC}, "proved"),
        ("margin_rescaled", 3, {"target": ABSOLUTE}, "proved"),
    ],
)
def test_calibration(loss, classes, options, verdict):
    found = rc.prove("calibrated", loss, classes, **options)
    assert found.verdict == verdict == rc.verify(found, "mpfr").verdict


def test_twice_the_costs_need_a_quarter_of_the_constant():
    doubled = {"target": "2*[a != y]"}
    assert rc.prove("delta_max >= eps^2/8", "softmax", 3, **doubled)
    assert rc.prove("delta_max >= eps^2/2", "softmax", 3, **doubled).verdict == "refuted"


def test_a_counterexample_names_both_actions_and_the_regret():
    found = rc.prove("calibrated", "softmax", 3, target=ABSOLUTE)
    example = found.counterexample
    costs = [sum(x * abs(a - y) for y, x in enumerate(example.p)) for a in range(3)]
    assert example.regret == costs[example.predicted] - costs[example.better] >= example.eps
    assert example.scores[example.predicted] == max(example.scores)
    assert f"action {example.better} is better, by {example.regret}" in repr(found)
    shown = found.to_json()
    assert shown["target"][0] == ["0", "1", "2"] and shown["counterexample"]["better"] == 1


def test_the_zero_one_problem_written_out_gives_the_same_file():
    plain = bytes(rc.delta_max("ww(hinge)", 3, "1/4").certificate)
    for target in ("0,1,1; 1,0,1; 1,1,0", "[a != y]", "top(1)", 1 - np.eye(3)):
        found = rc.delta_max("ww(hinge)", 3, "1/4", target=target, decode="argmax(s)", dim=3)
        assert bytes(found.certificate) == plain


def test_python_functions_and_arrays():
    costs = np.abs(np.subtract.outer(range(3), range(3)))
    found = rc.delta_max(
        lambda s, y: abs(s[0] - y), 3, 1, 0, target=costs, dim=1,
        decode=lambda s: [0, s[0] - 0.5, 2 * s[0] - 2],
    )  # fmt: skip
    assert found.lower == found.upper == Fraction(1, 2)
    by_function = CHOW | {"decode": lambda s: [sym.softmax(s), 0.75]}
    chow = rc.delta_max("softmax", 2, "1/8", "1e-6", **by_function)
    assert chow.to_json()["decode"] == "argmax(q[0], q[1], 3/4)"


def test_value_at_one_distribution():
    found = rc.delta_max("softmax", 2, "1/8", "1e-8", at="5/8,3/8", **CHOW)
    assert found.lower <= divergence(5 / 8, 3 / 4) <= found.upper and not found.stopped


def test_curve_reaches_the_largest_regret_across_a_jump():
    curves = rc.curve("abstain_cs(1/4)", 2, target="0,2; 2,0; 1/2,1/2")
    (band,) = curves
    assert band.shortfall is None and "(0, 2]" in repr(band)
    for eps in ("1/4", "1", "1.6", "2"):
        exact = rc.delta_max("abstain_cs(1/4)", 2, eps, 0, target="0,2; 2,0; 1/2,1/2").lower
        assert band.lower(eps) <= exact <= band.upper(eps)
    assert curves.to_csv().splitlines()[-1].split(",")[2] == "2.00"
    (axes,) = curves.plot().axes
    assert axes.get_xlim() == (0, 2) and "regret" in axes.get_xlabel()


def test_best_slope_is_exact():
    found = rc.rate("abstain_cs(1/4)", 3, "eps", 0)
    assert found.lower == found.upper == Fraction(1, 2) and "expected regret" in repr(found)


def test_risk_bound_names_the_regret():
    found = rc.risk_bound("margin_rescaled", 3, "0.1", target=ABSOLUTE)
    assert found.upper == Fraction(1, 5) and "expected regret of at most 1/5" in repr(found)


def test_idle_actions_get_a_warning():
    with pytest.warns(UserWarning) as caught:
        found = rc.delta_max("softmax", 3, "1/4", "1e-4", target="abstain(3/4)", decode="bayes")
    messages = " ".join(str(warning.message) for warning in caught)
    assert (
        "no scores select action 3" in messages
        and "action 3 (counting from 0) is never" in messages
    )
    assert found.stopped is None


def test_claims_file_with_a_file_of_costs(tmp_path, capsys):
    (tmp_path / "costs.csv").write_text(ASYMMETRIC.replace("; ", "\n"))
    entry = (
        '[[entry]]\nname = "{}"\nloss = "slack_rescaled"\nclasses = 3\nsource = "x"\ntarget = {}\n'
    )
    value = 'kind = "delta_max"\neps = 2\ntol = 0\nexpect = "7/4"\n'
    claim = 'claim = "calibrated"\nexpect = "refuted"\n'
    text = entry.format("a", '"costs.csv"') + value + entry.format("b", "[[0,1,4],[2,0,1],[1,3,0]]")
    (tmp_path / "claims.toml").write_text(text + claim)
    assert main(["regenerate", str(tmp_path / "claims.toml")]) == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["statement"]["dim"] == 3
    plain = text.replace('target = "costs.csv"', "").replace("eps = 2", "eps = 1") + claim
    (tmp_path / "claims.toml").write_text(plain)
    assert main(["regenerate", "--check", str(tmp_path / "claims.toml")]) == 1
    assert "'target' differs" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bound softmax -K 3 --eps 3 --target abs(a-y)", "the largest regret is 2"),
        ("bound softmax -K all --eps 1 --target abs(a-y)", "-K all needs the 0-1 target"),
        ("bound softmax -K 9 --eps 1 --target abs(a-y)", "at most 8 outcomes"),
        ("bound softmax -K 1000000 --eps 1 --target abs(a-y)", "at most 8 outcomes"),
        ("bound softmax -K 8 --eps 1 --target top(4)", "70 actions"),
        ("bound softmax -K 3 --eps 1 --dim 13", "at most 12 scores"),
        ("bound softmax -K 3 --eps 1 --target 0,1,4;2,0;1,3,0", "ragged"),
        (
            "bound softmax -K 3 --eps 1 --target abstain(1/4)",
            "among 3 actions, but the target has 4",
        ),
        ("bound s[y]^2 -K 3 --eps 1 --dim 2 --decode count", "there is no s[2]"),
        ("bound ova(exp) -K 3 --eps 1 --target abs(a-y) --decode bayes", "piecewise linear"),
        ("bound softmax -K 3 --eps 1 --target missing.csv", "missing.csv"),
        ("prove delta_max>=delta_binary --loss softmax -K 3 --target top(2)", "delta_binary is"),
        ("prove condition7 --loss llw(exp) --target top(2)", "about the 0-1 target"),
        ("binary all_threshold(hinge) --eps 1/2", "delta_binary is"),
        ("conditions all_threshold(hinge)", "its own target"),
        ("curve softmax all_threshold(hinge) -K 3", "different targets"),
    ],
)
def test_bad_input_names_its_cause(command, cause, capsys):
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("loss", ["sparsemax", "entmax(3/2)"])
def test_sparse_loss_meets_another_target(loss):
    """Its best scores rank the classes by probability, and the likeliest is not the median."""
    assert rc.prove("calibrated", loss, 3, target="abs(a - y)").verdict == "refuted"
