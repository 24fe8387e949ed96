"""Rates and intervals measured from s_y, against the formula's own values."""

import random

import pytest
from formula_values import value
from gmpy2 import mpq
from proofs import admissible_counts, alone, problem, refused

from rigorous_calib._trusted.calculus.relative import relative
from rigorous_calib._trusted.intervals.ends import INF, ZERO
from rigorous_calib._trusted.intervals.interval import REALS, Interval

LEAVES = ["s[y]", "q[y]", "K", "1", "1/2", "[y == 1]", "s[1]"]


def random_formula(draw, depth, leaves=LEAVES, names="kj"):
    if depth == 0:
        return draw.choice(leaves)
    if names and draw.random() < 0.5:
        k = names[0]
        inner = [
            *leaves,
            f"s[{k}]",
            f"(s[{k}] - s[y])",
            f"[{k} == y]",
            f"[{k} == 0]",
            "[k == j]" if k == "j" else "1",
        ]
        head = draw.choice(["sum(", "max(", "min(", "logsumexp(", "sparsemax(", "entmax(3, "])
        body = random_formula(draw, depth - 1, inner, names[1:])
        return f"{head}{body} for {k}{draw.choice(['', ' != y'])})"
    a, b = (random_formula(draw, depth - 1, leaves, names) for _ in range(2))
    shapes = [
        "({} + {})",
        "({} - {})",
        "({}*{})",
        "max({}, {})",
        "min({}, {})",
        "abs({})",
        "(-2*{})",
    ]
    return draw.choice([*shapes, "sigmoid({})"]).format(a, b)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(10))
def test_rate_and_interval_hold(seed):
    draw = random.Random(seed)
    for _ in range(40):
        loss, size = problem(random_formula(draw, draw.randint(1, 3))).loss, draw.randint(2, 4)
        leads = draw.choice([(REALS, REALS), (Interval(ZERO, INF), Interval(mpq(-1), mpq(-1)))])
        rate, rest = relative(loss, draw.choice([size, "all"]), *leads)
        gaps = [min(max(draw.uniform(-2, 2), float(x.lo)), float(x.hi)) for x in leads + leads[1:]]
        shifts = draw.uniform(-2, 2), draw.uniform(-2, 2)
        values = [value(loss, [c + x for x in [0, *gaps][:size]], 0) for c in shifts]
        parts = [x - float(rate or 0) * c for x, c in zip(values, shifts, strict=True)]
        assert float(rest.lo) - 1e-7 <= parts[0] <= float(rest.hi) + 1e-7
        assert rate is None or abs(parts[0] - parts[1]) < 1e-7


@pytest.mark.parametrize(
    "loss", ["softmax + max(q)", "softmax + sum(abs(s))", "label_smoothing(1/10)", "entmax(3)"]
)
def test_admissible(loss):
    assert admissible_counts(alone(loss, 5, {"rule": "relative", "classes": 5})) == {5}


@pytest.mark.parametrize(
    ("reason", "loss"),
    [
        ("beyond K", "(1 + [y == 3])*softmax"),
        ("bounded below", "logsumexp(s) - s[y] + s[0] - s[1]"),
        ("constants for each class", "entry(y, 1, 2, 3)*softmax"),
        ("bounded below", "logsumexp(s) - 2 s[y]"),
        ("bounded below", "logsumexp(s[k] for k != y) - s[y]"),
        ("bounded below", "logsumexp(s) - 2 s[y] + sum(sigmoid(s))"),
        ("defined", "softmax + log(max(s) - s[y])^2"),
        ("other than y", "sum(max(s[j] - s[k] for j != k)^2 for k)"),
        ("no room", 'softmax on {"min": "1", "sum": "2"}'),
    ],
)
def test_each_hypothesis(reason, loss):
    refused(reason, loss, 3, {"rule": "relative", "classes": 3})
