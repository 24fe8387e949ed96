"""The standard form and its enclosures agree with the formula as it was typed."""

import math
import random
import re
from functools import reduce

import pytest
from formula_values import value
from gmpy2 import mpq
from proofs import (
    model,
    problem,
)

from rigorous_calib._trusted.checker.facts import Witness
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.formulas.ranges import Limits, Ranges
from rigorous_calib._trusted.intervals.ends import INF
from rigorous_calib._trusted.intervals.interval import Interval
from rigorous_calib._trusted.problem.scores import ScoreSet
from rigorous_calib._trusted.words.formulas import show

# Each rewriting of the normal form, and its near misses. a and b are two scores.
SPELLINGS = """
exp(2 log(1+a^2) - log(2+b^2)); exp(1 + log(1+a^2)); log(3 e^a); log(-2*(-1-a^2)); log(sigmoid(a))
log(e^a sigmoid(b)); log(a*b*a*b + 1); log(softplus(a)^3); log(a^2); log(a^2*b^2)
log(1 - sigmoid(a))
log(2 - sigmoid(a)); log(1 - sigmoid(a)/2); log(2 + 3 e^a + e^b); log(100 - e^a); log(e^a + a^2)
log(e^a + sigmoid(b)); sqrt(e^a + sigmoid(b))
sigmoid(-a); softplus(0) + a; step(a - a); step(a); (-2a)^3; (4 a^2)^(1/2); (-2*(-1-a^2))^(1/2)
(e^a)^(3/2); (a b)^3; (a^2 b^2)^(1/2); (a^2)^(3/2); (a^3)^2; (max(0,a)^2)^(1/2); (a^-2)^(1/2)
1/(1 + e^a); 1/(2 + e^a); 1/(1 + 2 e^a); (1 + e^a)^-2; sqrt(e^a + 2 e^b); sqrt(100 - e^a)
sqrt(a^2 + 4 b^2 + 1); sqrt(a^2 + b^4); (abs(a)^3 + max(0,b)^3)^(1/3); (a^3 + b^3 + 99)^(1/3)
sqrt(99 - a^2); sqrt(99 + a^2 - b^2); (abs(a)^(1/2) + abs(b)^(1/2))^(1/2); sqrt(a^2 + 1 - 1/100)
abs(a - b)^3; max(a, b)^2; max(0, a)^3; max(1, a)^2; max(0, a, b)^2; (1 - a)^3; (9 - a)^(1/2)
e^a e^b; a a^2 / a; a abs(a)^3; (1 + a^2) log(1 + a^2); (1 + a^2) log(1 + b^2); max(1, 2, a)
max(e^a, e^b); max(softplus(a), softplus(b)); max(e^a, softplus(b)); min(a, b, 1); max(max(a, 1), b)
logsumexp(s); log(e^a + e^(b^2)); q[y]; sparsemax(s); entmax(3/2, s); entmax(3, s[k]^2 for k != y)
max(s[k] for k != y); ww(logistic); brier
"""
LOSSES = [
    re.sub(r"(?<![a-z])b(?![a-z])", "s[1]", re.sub(r"(?<![a-z])a(?![a-z])", "s[y]", text.strip()))
    for text in re.split("[;\n]", SPELLINGS.strip())
]


@pytest.mark.parametrize("loss", LOSSES)
def test_graph_has_the_value_of_the_formula_and_encloses_it(loss):
    given, draw = problem(loss), random.Random(loss)
    node = model(loss, [1, 1, 1]).losses[0]
    for _ in range(12):
        s = [mpq(draw.choice([-1, 1]) * draw.randint(2, 30), 10) for _ in range(3)]
        true, found = value(given.loss, list(map(float, s)), 0), Limits(s)[node]
        assert math.isclose(found.lo, true, rel_tol=1e-9, abs_tol=1e-9) and found.lo <= found.hi
        box = [Interval(x - mpq(draw.randint(0, 3), 2), x + mpq(draw.randint(0, 3), 2)) for x in s]
        around = Ranges(box)[node]
        assert around.meets(found)


@pytest.mark.parametrize(
    "loss", ["softmax", "ww(exp)", "cs(hinge)", "brier", "sum(s[k]*ww(exp) for k)"]
)
def test_equal_classes_listed_once(loss):
    grouped = model(loss, [2, 3])
    s = [mpq(1, 2), mpq(-1)]
    true = [value(problem(loss).loss, [0.5, 0.5, -1, -1, -1], y) for y in (0, 4)]
    assert list(map(float, grouped.costs(Witness(s)))) == pytest.approx([2 * true[0], 3 * true[1]])


@pytest.mark.parametrize(
    "loss", ["s[1] + s[y]", "entry(y, 1, 2)*s[y]", "entry(y, 1, 2, 3, 4)*s[y]"]
)
def test_groups_are_refused_where_they_would_change_the_loss(loss):
    with pytest.raises(Rejected):
        model(loss, [1, 3])


@pytest.mark.parametrize("loss", ["s[3]", "entry(y, 1, 2, 3, 4)*s[y]", "exp(s[y])^(1001K)"])
def test_formula_that_does_not_fit_the_class_count(loss):
    with pytest.raises(Rejected):
        model(loss, [1, 1, 1])


@pytest.mark.parametrize(
    ("loss", "start", "direction", "cost"),
    [
        ("exp(s[y])", (0, 0), (-1, 0), 0),
        ("exp(s[y])", (0, 0), (1, 0), INF),
        ("max(0, 1 + s[1] - s[y])", (0, 2), (1, 1), 3),
        ("exp(s[y])*(2 + s[1]^2)", (0, 0), (-1, 1), INF),
        ("1 - step(-exp(s[y]))", (0, 0), (-1, 0), 1),
        ("-1/s[y]", (0, 1), None, INF),
        ("1/s[y]", (0, 1), None, INF),
        ("exp(-s[y]^-1)", (0, 1), None, INF),
        ("s[1] + exp(s[y])", (0, 1), (-1, 0), 1),
        ("sparsemax(s)", (2, 0), (0, -1), 2),
        ("logsumexp(s[k]^3 for k)", (1, 0), (0, -1), 1),
        ("exp(s[y]) - exp(s[1])", (0, 0), (1, 1), INF),
    ],
)
def test_cost_of_a_limit_is_never_too_low(loss, start, direction, cost):
    witness = Witness(tuple(map(mpq, start)), direction and tuple(map(mpq, direction)))
    assert model(loss, [1, 1]).costs(witness)[0] == cost


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (["sum", "y", None, ["s", "y"]], "new one-letter"),
        (["sum", "k", None, ["sum", "k", None, ["s", "k"]]], "new one-letter"),
        (["delta_binary", "0"], "no meaning"),
        (["+", *"1" * 1000], "parts"),
        (reduce(lambda x, _: ["exp", x], range(40), "1"), "deep"),
    ],
)
def test_malformed_formula(formula, reason):
    with pytest.raises(Rejected, match=reason):
        tree.from_json(formula, "K y")


def test_printed_reduction_keeps_its_skip_and_its_body():
    for loss in ("sum(s[k] for k != y)", "sum(q[k] for k)"):
        assert show(problem(loss).loss) == loss


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({"min": "0", "open": True}, "in (0, inf)"),
        ({"max": "1", "open": True}, "in (-inf, 1)"),
        ({"min": "-1", "sum": "0"}, "in [-1, inf), with sum 0"),
        ({"max": "2"}, "in (-inf, 2]"),
    ],
)
def test_score_set_is_printed_as_it_is_stated(stated, words):
    scores = ScoreSet.from_json(stated)
    assert (str(scores), scores.to_json()) == (words, stated)


@pytest.mark.parametrize("stated", [{"min": "0", "open": False}, {"min": "1", "max": "1"}])
def test_malformed_score_set(stated):
    with pytest.raises(Rejected):
        ScoreSet.from_json(stated)
