"""Python functions of symbolic scores build the trees that text does."""

import math

import numpy as np
import pytest
from formula_values import softmax, value

from rigorous_calib import symbolic as sym
from rigorous_calib._language import read_loss
from rigorous_calib._trusted.errors import InputError
from rigorous_calib._trusted.formulas.tree import is_symmetric


@pytest.mark.parametrize(
    "loss, text",
    [
        (lambda s, y: sym.logsumexp(s) - s[y], "softmax"),
        (lambda s, y: sym.sum(sym.relu(1 + s - s[y]) ** 2, skip=y), "ww(squared_hinge)"),
        (lambda s, y: sym.max(lambda k: sym.softplus(s[k] - s[y]), skip=y), "cs(logistic)"),
        (lambda s, y: sym.sum(lambda k: (sym.softmax(s)[k] - (k == y)) ** 2), "brier"),
        (lambda s, y, K: sym.maximum(0, K - 1 - s[y]), "liu(K-1)"),
        (lambda s, y, c=0.1: np.float64(c) * abs(s[0]) / 3, "|s[0]|/30"),
        (lambda s, y: sym.sum(lambda k: (k != y) * 2 ** s[k]), "sum([k != y]*2^s_k for k)"),
        (lambda s, y: sym.per_class([1, 0.5])[y] * sym.sqrt(s[y]), "entry(y, 1, 1/2) √s_y"),
        (sym.family("llw", lambda t: sym.minimum(1, sym.relu(1 + t))), "llw(ramp)"),
        (sym.family("ww", lambda t: sym.where(t < 1, t, 1)), "ww(t if t < 1 else 1)"),
        (sym.family("ova", sym.sigmoid), "ova(sigmoid)"),
        (sym.family("zhang", psi=lambda t: -t, phi="exp", F=sym.log), "zhang(-t, exp, log)"),
        (sym.family("gce", 0.5), "gce(1/2)"),
    ],
)
def test_same_tree_as_text(loss, text):
    assert read_loss(loss).formula == read_loss(text).formula


def test_class_dependent_margins():
    margins = np.array([[0, 1, 2], [3, 0, 4], [5, 6, 0]])
    m, s = sym.per_class(margins), [0.5, -1, 2]
    by_row = read_loss(lambda s, y: sym.sum(sym.exp(m[y] + s), skip=y))
    by_pair = read_loss(lambda s, y: sym.sum(lambda k: sym.exp(m[y, k] + s[k]), skip=y))
    assert by_row.formula == by_pair.formula == read_loss(by_row.name).formula
    assert not is_symmetric(by_row.formula)
    assert value(by_row.formula, s, 1) == pytest.approx(math.exp(3.5) + math.exp(6))


MATRIX = np.array([[0, 1, 2], [3, 0, 4], [5, 6, 0]])


@pytest.mark.parametrize(
    "loss",
    [
        lambda lib, m, s, y: lib.sum((m + s)[y] ** 2),
        lambda lib, m, s, y: lib.sum(lib.exp(s * m)[y]),
        lambda lib, m, s, y: (m - s)[y, 2],
        lambda lib, m, s, y: lib.max((0 * m + s)[y]),
        lambda lib, m, s, y: lib.sum(lib.maximum(m[y], s)),
        lambda lib, m, s, y: lib.sum(lib.where(m > 2, s, -1)[y]),
    ],
)
def test_vectors_and_matrices_broadcast_as_in_numpy(loss):
    formula = read_loss(lambda s, y: loss(sym, sym.per_class(MATRIX), s, y)).formula
    s = np.array([0.5, -1, 2])
    for y in range(3):
        assert value(formula, s, y) == pytest.approx(loss(np, MATRIX, s, y))


@pytest.mark.parametrize(
    "condition",
    [
        lambda t: (t > 0) * (t < 1),
        lambda t: 1 - (t == 1),
        lambda t: 1 * (t < 0) + (2 * t > 2),
        lambda t: 1 * (t >= 0) - (t >= 1),
    ],
)
def test_where_takes_combined_comparisons(condition):
    formula = read_loss(lambda s, y: sym.where(condition(s[y]), 3, 5)).formula
    for t in (-1, 0, 0.5, 1, 2):
        assert value(formula, [t, 0], 0) == (3 if condition(t) else 5)


def test_softmax_of_scaled_scores():
    loss = read_loss(lambda s, y: sym.softmax(s / 2)[y])
    assert value(loss.formula, [1, 2, 4], 1) == pytest.approx(softmax([0.5, 1, 2])[1])


def doubling(s, y):
    x = s[y]
    for _ in range(100):
        x = sym.exp(x) + x
    return x


@pytest.mark.parametrize(
    "loss, advice",
    [
        (lambda s, y: max(0, 1 - s[y]), "maximum"),
        (lambda s, y: 1 if s[y] > 0 else 0, "where"),
        (lambda s, y: 1 if y == 0 else 2, "where"),
        (lambda s, y: math.exp(s[y]), "use exp"),
        (lambda s, y: np.exp(s[y]), "rigorous_calib.symbolic"),
        (lambda s, y: sum(s), "skip=y"),
        (lambda s, y: len(s), "third argument"),
        (lambda s, y, K: sum(s[k] for k in range(K)), "cannot loop"),
        (lambda s, y: [1, 2][y], "per_class"),
        (lambda s, y: s[y] ^ 2, r"\*\*"),
        (lambda s, y: s[y] + y, "needs one number of classes"),
        (lambda s, y: s[-1], "from 0"),
        (lambda s, y: s[y][y], "only a vector"),
        (lambda s, y: s - s[y], "one value for each class"),
        (lambda s, y: sym.sum(s[y]), "takes a vector"),
        (lambda s, y: sym.per_class(3)[y], "takes a list"),
        (lambda s, y: sym.where(s[y], 1, 0), "x != 0.*x > 0"),
        (lambda s, y: sym.where((s[y] > 0) + (s[y] > 1), 1, 0), "x != 0.*x > 0"),
        (lambda s, y: sym.where(sym.per_class([0, 2])[y], 1, 0), "x != 0.*x > 0"),
        (lambda s, y: None, "NoneType"),
        (lambda t: t, "family"),
        (doubling, "1000 parts"),
    ],
)
def test_what_cannot_be_traced(loss, advice):
    with pytest.raises(InputError, match=advice):
        read_loss(loss)
