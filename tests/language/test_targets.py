"""Targets, decoders, and the spellings in which indices are numbers."""

import random

import pytest
from gmpy2 import mpq

from rigorous_calib._api.posing import pose
from rigorous_calib._search.pointwise.models import model_of
from rigorous_calib._trusted.checker.facts import Witness
from rigorous_calib._trusted.errors import InputError


def hinge(t):
    return max(0, 1 + t)


def ranked(values):
    return sorted(values, reverse=True)


def others(s, y):
    return [x for k, x in enumerate(s) if k != y]


def coded(s):
    return [*s, -sum(s)]


def setting(**options):
    return pose("0", options.pop("classes", 3), **options).problem.setting


# With 4 outcomes: the options, and the same function in Python.
ORDINAL = {"target": "abs(a - y)"}
DEFINITIONS = {
    "all_threshold(hinge)": (
        {},
        lambda s, y: sum(hinge(-x if k < y else x) for k, x in enumerate(s)),
    ),
    "immediate_threshold(hinge)": (
        {},
        lambda s, y: (hinge(-s[y - 1]) if y else 0) + (hinge(s[y]) if y < 3 else 0),
    ),
    "cost_llw(hinge)": (ORDINAL, lambda s, y: sum(abs(k - y) * hinge(x) for k, x in enumerate(s))),
    "margin_rescaled": (ORDINAL, lambda s, y: max(abs(k - y) + x - s[y] for k, x in enumerate(s))),
    "slack_rescaled": (
        ORDINAL,
        lambda s, y: max(abs(k - y) * (1 + x - s[y]) for k, x in enumerate(s)),
    ),
    "top_hinge(2)": ({}, lambda s, y: hinge(sum(ranked(others(s, y))[:2]) / 2 - s[y])),
    "top_kth_hinge(2)": ({}, lambda s, y: hinge(ranked(s)[2] - s[y])),
    "abstain_cs": ({}, lambda s, y: hinge(max(others(s, y)) - s[y])),
    "abstain_ova(hinge)": ({}, lambda s, y: hinge(-s[y]) + sum(map(hinge, others(s, y)))),
    "defer_ova(hinge)": (
        {},
        lambda s, y: sum(
            hinge(-x if k in (y // 2, 2 * (y % 2) or None) else x) for k, x in enumerate(s)
        ),
    ),
    "binary_relevance(hinge)": (
        {},
        lambda s, y: hinge(-s[0] if y % 2 else s[0]) + hinge(-s[1] if y > 1 else s[1]),
    ),
    "simplex_squared": (
        {},
        lambda s, y: 1 - 2 * coded(s)[y] + sum(x * x for x in coded(s)) * 3 / 4,
    ),
    "simplex_hinge": ({}, lambda s, y: sum(max(0, mpq(1, 3) + x) for x in others(coded(s), y))),
    "kth(2, s[k] for k != y) + s[K - 1]": ({}, lambda s, y: ranked(others(s, y))[1] + s[3]),
    "sum(abs(k - y)*s[k] for k)": ({}, lambda s, y: sum(abs(k - y) * x for k, x in enumerate(s))),
    "min(s[k] for k <= y) + [y == K - 1]": ({}, lambda s, y: min(s[: y + 1]) + (y == 3)),
    "sum(sum(s[j] for j > k) for k < K - 1)": ({}, lambda s, y: s[1] + 2 * s[2] + 3 * s[3]),
    "sum([k < y]*c[y,k]*s_k for k)": ({}, lambda s, y: sum(s[:y])),
}
IN_OTHER_WORDS = {
    "cumulative_logit": "entry(y, softplus(s[0]), -log(sigmoid(s[0]) - sigmoid(s[1])),"
    " -log(sigmoid(s[1]) - sigmoid(s[2])), softplus(-s[2]))",
    "abstain_softmax(1/4)": "-log(q[y]) - (3/4)*log(q[4])",
    "defer_softmax": "-entry(y, log(q[0]), log(q[0]), log(q[1]), log(q[1])) - bit(y, 0)*log(q[2])",
}


@pytest.mark.parametrize("loss", DEFINITIONS)
def test_loss(loss):
    options, expected = DEFINITIONS[loss]
    model, rng = model_of(pose(loss, 4, **options).problem, (1,) * 4), random.Random(0)
    for _ in range(10):
        s = tuple(mpq(rng.randint(-9, 9), 4) for _ in range(model.dim))
        assert model.costs(Witness(s)) == [expected(s, y) for y in range(4)]


@pytest.mark.parametrize("loss", IN_OTHER_WORDS)
def test_smooth_loss(loss):
    named = pose(loss, 4).problem
    options = {key: named.setting[key] for key in ("target", "dim")}
    typed = pose(IN_OTHER_WORDS[loss], 4, decode=named.setting["decoder"], **options).problem
    assert model_of(named, (1,) * 4).graph.losses == model_of(typed, (1,) * 4).graph.losses


@pytest.mark.parametrize(
    ("options", "costs"),
    [
        ({"target": "[a != y]*entry(y, 2, 1, 5)"}, "0,1,5; 2,0,5; 2,1,0"),
        ({"target": "|a - y|^2/K"}, "0,1/3,4/3; 1/3,0,1/3; 4/3,1/3,0"),
        ({"target": "[[0, 1, 4], [2, 0, 1], [1, 3, 0]]"}, "0,1,4; 2,0,1; 1,3,0"),
        ({"target": "0 1 .5\n2 0 1\n1 3 0\n"}, "0,1,1/2; 2,0,1; 1,3,0"),
        ({"target": "abstain(0.25)", "dim": 4}, "0,1,1; 1,0,1; 1,1,0; 1/4,1/4,1/4"),
        ({"target": "top(2)"}, "0,0,1; 0,1,0; 1,0,0"),
        ({"target": "hamming", "classes": 4}, "0,1/2,1/2,1; 1/2,0,1,1/2; 1/2,1,0,1/2; 1,1/2,1/2,0"),
    ],
)
def test_target(options, costs):
    assert setting(**options)["target"] == costs


@pytest.mark.parametrize(
    ("options", "classes", "action"),
    [
        ({"decode": "count", "dim": 3}, 4, lambda s: sum(x > 0 for x in s)),
        ({"decode": "signs", "dim": 2}, 4, lambda s: (s[0] > 0) + 2 * (s[1] > 0)),
        ({"decode": "thresholds(-1, 1)", "dim": 1}, 3, lambda s: (s[0] > -1) + (s[0] > 1)),
        ({"decode": "argmin(s)"}, 3, lambda s: s.index(min(s))),
        ({"decode": "argmax(-s[k] for k)"}, 3, lambda s: s.index(min(s))),
        ({"target": "top(2)"}, 3, lambda s: 2 - s.index(min(s))),
    ],
)
def test_decoder(options, classes, action):
    model, rng = model_of(pose("0", classes, **options).problem, (1,) * classes), random.Random(0)
    for _ in range(30):
        s = tuple(mpq(rng.uniform(-2, 2)) for _ in range(model.dim))
        assert [a for a in range(classes) if model.predicts(Witness(s), a)] == [action(s)]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,4\n2,0,0.5\n1,3,0",
        "\ufeff0;1;4\r\n\r\n2;0;0,5\r\n;;\r\n1;3;0\r\n",
        "low,mid,high\n0,1,4\n2,0,1/2\n1,3,0\n",
        ";low;mid;high\nwait;0;1;4\ntest;2;0;0.5\ntreat;1;3;0\n",
        ",0,1,2\n0,0,1,4\n1,2,0,0.5\n2,1,3,0\n",
        "action,0,1,2\n0,0,1,4\n1,2,0,0.5\n2,1,3,0\n",
        'wait,0,1,4\n"test, again",2,0,"0,5"\ntreat,1,3,0\n',
        ",,,,\n,0,1,4,\n,2,0,.5,\n,1,3,0,\n",
        "0\t1\t4\n2\t0\t0.5\n1\t3\t0\n",
        "0,1,4; 2,0,1/2; 1,3,0",
        "sep=;\nCosts, 2024\nlow;mid;high\neur;eur;eur\n0;1;4\n2;0;0,5\n1;3;0\n",
        "Costs\n\n0,1,4\n2,0,0.5\n1,3,0",
    ],
)
def test_spreadsheet(text, tmp_path):
    (tmp_path / "costs.CSV").write_bytes(text.encode())
    assert setting(target=str(tmp_path / "costs.CSV"))["target"] == "0,1,4; 2,0,1/2; 1,3,0"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"0,1,2\n0,1,4\n2,0,1\n1,3,0", "may be a header"),
        (b"0;1;1,000\n2;0;1\n1;3;0", "decimals or thousands"),
        (b"0;1,5;1.250\n2;0;1\n1;3;0", "decimals or thousands"),
        (b"a,0,1,4\nb,2,0,1\nTotal,2,1,5", "seems to sum up"),
        (b"0,1\n2,0,1\n1,3,0", "ragged"),
        (b"0,x,4\n2,0,1\n1,3,0", "row 0, column 1"),
        (b"0,1,4\n2,,1\n1,3,0", "row 1, column 1"),
        (b"0,1,4\n2,0\n1,3,0", "ragged"),
        (b"0,1,4\n2,,1\n1,3,0", "row 1, column 1 is empty"),
        (b"", "two actions or more"),
        ("0,1,4".encode("utf-16"), "not UTF-8"),
    ],
)
def test_doubtful_spreadsheet(data, cause, tmp_path):
    (tmp_path / "costs.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        setting(target=tmp_path / "costs.csv")


@pytest.mark.parametrize(
    ("loss", "options", "cause"),
    [
        ("0", {"target": "0,1; 1,0"}, "2 columns, but K = 3"),
        ("0", {"target": "1,1,1; 1,1,1; 1,1,1"}, "same costs"),
        ("0", {"target": "gamma*abs(a - y)"}, "unknown name 'gamma'"),
        ("0", {"target": "s[y]"}, "no scores"),
        ("0", {"target": "sqrt(abs(a - y))"}, "not a rational"),
        ("0", {"target": "hamming"}, r"K = 2\^n"),
        ("0", {"target": "top(3)"}, "from 1 to K - 1"),
        ("0", {"target": [0, 1, 2]}, "list of rows"),
        ("0", {"decode": "argmax(s[y], 0, 0)"}, "not the outcome"),
        ("0", {"decode": "argmax(log(s))"}, "defined for all real scores"),
        ("0", {"decode": "argmax(s[0], s[1], s[3])"}, r"no s\[3\]"),
        ("0", {"decode": "thresholds(1, 2)"}, "--dim 1"),
        ("0", {"decode": "thresholds(2, 1)", "dim": 1}, "increasing order"),
        ("0", {"decode": "median"}, "unknown decoder"),
        ("0", {"dim": 0}, "1 or more"),
        ("s[y + 1]", {}, r"no s\[3\]"),
        ("s[y/2]", {}, "whole number"),
        ("kth(0, s)", {}, "counts from 1"),
        ("max(s[k] for k < y)", {}, "over no score"),
        ("c[K,y]", {}, "3 actions"),
        ("sum_{k=1}^K k*s_k", {}, "cannot be a number"),
        ("sum_{k=1}^K s_k + s[K - 1]", {}, "counts the classes from 1"),
        ("sum_{k=1}^K s_k", {"dim": 4, "target": "abstain(0)"}, "but there are 4 scores"),
        ("0", {"dim": 4, "decode": "argmax(0, s[3], max(s[k] for k in range(K)))"}, "4 scores"),
        ("keras.Hinge", {"dim": 4, "target": "abstain(0)"}, "takes K = 3 for the number"),
        (
            "torch.CrossEntropyLoss(label_smoothing=0.1)",
            {"dim": 4, "target": "abstain(0)"},
            "K = 3",
        ),
        ("all_threshold(exp) + top_hinge(2)", {"scores": "real"}, "each bring their own target"),
    ],
)
def test_refusal(loss, options, cause):
    with pytest.raises(InputError, match=cause):
        pose(loss, 3, **options)


def test_numbers_as_indices_need_one_class_count():
    with pytest.raises(InputError, match="needs one number of classes"):
        pose("abs(s[0] - y)", "all")


@pytest.mark.parametrize("name", ["costs.xlsx", "data/costs.TXT "])
def test_file_of_another_kind_is_named_as_such(name):
    with pytest.raises(InputError, match="only from a .csv file"):
        setting(target=name)
