"""The prover of signs: exact zeros and tails are proved, and no false sign is."""

import random
from contextlib import suppress

import pytest
from flint import fmpz_poly
from gmpy2 import mpq
from mpmath import mp
from proofs import function, holds, real

from rigorous_calib._trusted.calculus.univariate import derivative, smooth_pieces
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.inequalities.signs.conversion import functions
from rigorous_calib._trusted.inequalities.signs.functions import Box
from rigorous_calib._trusted.inequalities.signs.polynomials import X, factored, has_root
from rigorous_calib._trusted.inequalities.signs.prover import is_positive
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.intervals.interval import Interval
from rigorous_calib._trusted.work import metered


def ends(text):
    return [{"-inf": NEG_INF, "inf": INF}.get(x) or mpq(x) for x in text.split()]


def sign(text, where):
    for strict, answer in ((True, "positive"), (False, "non-negative")):
        with suppress(Rejected):
            if is_positive(*functions([function(text)], *ends(where)), strict):
                return answer
    return None


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("T^2 - 2 T + 1", "-inf inf", "non-negative"),
        ("T^4 - 3 T + 3", "-inf inf", "positive"),
        ("e^T - 1 - T", "-inf inf", "non-negative"),
        ("(e^T - 2)^2", "-inf inf", "non-negative"),
        ("T - 1 - log(T)", "0 inf", "non-negative"),
        ("sigmoid(T) + sigmoid(-T) - 1", "-inf inf", "non-negative"),
        ("1 - sqrt(1 - T^2) - T^2/2", "0 1", "non-negative"),
        ("T^(3/2) - T^2", "0 1", "positive"),
        ("(-T)^(1/2)", "-inf 0", "positive"),
        ("1/(1 - T)", "-inf 1", "positive"),
        ("1 - e^(-T^2)", "-1 1", "non-negative"),
        ("(e^T - T)*(e^T + T^14)", "0 inf", "positive"),
    ],
)
def test_true_sign_is_proved(text, where, expected):
    assert sign(text, where) == expected


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("log(T)^2*(1 + T^10) - (1 - T)^2", "0 1"),
        ("e^(2T) + e^T + T^12 - T^3 - 1", "-inf inf"),
        ("e^(12T) + e^T + T^12 - T^3 - 1/2", "-inf inf"),
    ],
)
def test_a_quick_proof_is_not_charged_as_the_worst_factoring(text, where):
    with metered(10**6):
        assert is_positive(*functions([function(text)], *ends(where)), strict=False)


def test_a_step_pays_for_the_same_factors_once():
    x, y = X[-2:]
    with metered(10**6) as meter:
        first, price = factored((x + y) ** 30 - 1 - y), meter.used
        assert factored((x + y) ** 30 - 1 - y) == first
        assert factored((x + y) ** 30 - 2 - y) != first
    assert meter.used < 2.5 * price


def test_a_high_degree_in_one_generator_does_not_keep_factors_together():
    x, y = X[-2:]
    assert len(factored((x + y**14) * (x**2 - y))[1]) == 2


@pytest.mark.parametrize(
    ("text", "where"),
    [
        *[("(T - 1)^2 - 1e-30", "-inf inf"), ("T^2 - 2", "-9 9"), ("1 - 1e-30 T^2", "-inf inf")],
        *[("e^T - 1 - T - 1e-30", "-inf inf"), ("1e30 - T + e^-T", "0 inf"), ("1 + T^3", "-2 9")],
        *[("e^T - 1 - T - T^2/2", "-1 1"), ("T - 1e-20", "0 1"), ("-1/(1 - T)", "-inf 1")],
        *[
            ("1/T", "-1 3"),
            ("log(T)^2", "-1 3"),
            ("sqrt(T^2) - T^2 + 1/8", "-2 1/2"),
            ("2 + log(T)", "0 9"),
        ],
        *[
            ("-e^T", "0 1"),
            ("max(T, 1 - T) - 3/5", "0 2"),
            ("log(-1 - T^2)^2", "0 1"),
            ("T", "1 0"),
        ],
        *[
            ("1 + 3 T e^T", "-inf inf"),
            ("T^(1/2) - T^(1/3)", "0 9"),
            ("step(T) - 1/2", "-1 3"),
            ("(e^T - T)*(e^T - 3 T)", "0 9"),
            ("(e^T + T^2 - 2 T)*(e^T - 3 T)", "0 9"),
        ],
    ],
)
def test_false_sign_is_not(text, where):
    assert sign(text, where) is None


@pytest.mark.parametrize(
    ("text", "where"),
    [
        *[("e^(T/2 + 1) + e^(3T)", "-inf inf"), ("softplus(2T) sigmoid(T)", "-inf inf")],
        *[("log(12 (1 + T)/(3 - T)^2)", "-1 3"), ("(2 + T^2)^(1/3) (2 + T^2)^(1/2)", "-inf inf")],
        *[
            ("abs(T)^(3/2) + T", "-inf 0"),
            ("T^(1/2) log(T) + T^(-1/3)", "0 inf"),
            ("T log(T)", "0 inf"),
        ],
        *[
            ("log(1 + e^T + e^(2T))", "-inf inf"),
            ("sqrt(1 + T^2)/(T - 5)", "-inf 4"),
            ("max(T, 2T)", "0 9"),
        ],
        *[
            ("e^(softplus(T)/2 + log(2 + T^2))", "-inf inf"),
            ("log(sqrt(3 + T) + 1) e^(T^2)", "-3 9"),
        ],
        *[
            ("max(0, T)^(3/2) + T^3", "-inf 0"),
            ("log(1 - T) sqrt(4 - 4T)", "-inf 1"),
            ("(2 + T^2)^(3/2)", "-inf inf"),
        ],
    ],
)
def test_exact_form_has_the_same_values_and_slopes(text, where):
    node, (lo, hi) = function(text), ends(where)
    (f,), ((*_, smooth),) = functions([node], lo, hi), smooth_pieces(node, Interval(lo, hi))
    for t in (t for t in map(mpq, ("-5/2", "-1/3", "1/2", "7/3")) if lo < t < hi):
        for exact, plain in ((f, node), (f.derivative(), derivative(smooth))):
            found, true = exact.limit(t), span(plain, t)
            assert found.meets(true) and found.hi - found.lo < 1e-25
            for a, b in ((lo, t), (t, hi), (lo, hi), (t - mpq(1, 9), t + mpq(1, 9))):
                assert exact.values(Box(f.field, a, b)).meets(true)


@pytest.mark.parametrize(
    ("text", "where", "limits"),
    [
        ("sigmoid(T)", "-inf inf", (0, 1)),
        ("(1 - 2 T^3)/(1 + T^2)", "-inf inf", (mp.inf, -mp.inf)),
        ("(1 + 2T)/(T - 1)", "-inf 1", (2, -mp.inf)),
        ("T/(1 - T)^2", "1 inf", (mp.inf, 0)),
        ("T e^-T", "0 inf", (0, 0)),
        ("(T^3 + e^T)/(1 + T^3)", "0 inf", (1, mp.inf)),
        ("(T^3 + e^T)/(T^4 + 2 e^T)", "0 inf", (0.5, 0.5)),
        ("T log(T)", "0 1", (0, 0)),
        ("(e^T - 1)/T", "0 inf", (1, mp.inf)),
    ],
)
def test_limits_at_the_ends(text, where, limits):
    (f,) = functions([function(text)], *ends(where))
    for end, true in zip(ends(where), limits, strict=True):
        found = f.limit(end)
        assert real(found.lo) <= true <= real(found.hi) if mp.isinf(true) else holds(found, true)


@pytest.mark.parametrize("seed", range(40))
def test_random_function_is_never_below_its_proved_sign(seed):
    draw = random.Random(seed)
    atoms = ["T", "T^2", "T^3", "e^T", "e^-T", "softplus(T)", "sigmoid(T)", "sqrt(1 + T^2)", "1"]
    text = " + ".join(f"({draw.choice([-1, 1, 1, 2, 3])})*{x}" for x in draw.sample(atoms, 3))
    where = draw.choice(["-inf inf", "0 inf", "-inf 0", "-2 1", "-1 4"])
    (lo, hi), node = ends(where), function(text)
    points = [t for t in (mpq(n**3, 200) for n in range(-30, 31)) if lo < t < hi]
    assert sign(text, where) is None or all(span(node, t).hi >= 0 for t in points)


@pytest.mark.parametrize("text", ["1 - e^(-T^2)", "1 - e^(-T^2/(9 + T))", "e^(T^2) - 1"])
def test_zero_at_the_extreme_of_a_generator_is_seen(text):
    assert sign(text, "-1 3") != "positive"


def test_only_the_euclidean_norm_has_an_exact_form():
    with pytest.raises(Rejected, match="no exact form"):
        functions([function("(1 + abs(T)^3)^(1/3)")], mpq(0), mpq(1))


def test_roots_are_found_just_where_flint_isolates_them():
    draw, answers = random.Random(0), []
    for _ in range(150):
        numbers = [draw.randint(-9, 9) for _ in range(draw.randint(3, 9))]
        for factor, _ in fmpz_poly([*numbers, 1]).factor()[1]:
            roots = [float(z.real) for z, _ in factor.complex_roots() if z.imag == 0]
            p = sum(c * X[3] ** n for n, c in enumerate(factor.coeffs()))
            a, b = sorted(mpq(draw.randint(-40, 40), 11) for _ in range(2))
            for lo, hi in ((a, b), (a, a), (NEG_INF, a), (b, INF), (NEG_INF, INF)):
                answers.append(has_root(p, lo, hi))
                assert answers[-1] == any(float(lo) < x < float(hi) for x in roots)
    assert 200 < sum(answers) < len(answers) - 200


@pytest.mark.parametrize("side", [1, -1])
def test_two_close_roots_are_told_from_none(side):
    """At 1/1000 the square is 0, so the power decides."""
    p = (1000 * X[0] - 1) ** 2 + side * X[0] ** 20
    assert has_root(p, mpq(0), mpq(1, 2)) == (side < 0)
