"""Enclosures, limits and signs at the borders: poles, open ends and exact zeros."""

import pytest
from gmpy2 import mpq
from proofs import function

from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.atoms.logsumexp import LogSumExp
from rigorous_calib._trusted.formulas.graph import linear, make, scale, variable
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.inequalities.bounds import _centre, first_order, has_exact_sign
from rigorous_calib._trusted.inequalities.derivatives import SMOOTH, own_switches
from rigorous_calib._trusted.inequalities.signs import pieces
from rigorous_calib._trusted.inequalities.signs.conversion import functions
from rigorous_calib._trusted.inequalities.signs.functions import Box
from rigorous_calib._trusted.inequalities.signs.polynomials import X, factored
from rigorous_calib._trusted.inequalities.signs.prover import is_positive
from rigorous_calib._trusted.inequalities.spans import Enclosures, Span
from rigorous_calib._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO
from rigorous_calib._trusted.intervals.interval import REALS, Interval
from rigorous_calib._trusted.rewrites.atoms.sparsemax import Sparsemax
from rigorous_calib._trusted.rewrites.standard import STANDARD

TWO = mpq(2)
U = variable(1)


def exact(text, lo=ZERO, hi=INF):
    return functions([function(text)], lo, hi)[0]


@pytest.mark.parametrize(
    ("text", "t", "limit"),
    [("(e^T - 1)/T", ZERO, 1), ("T/(e^T - 1)", ZERO, 1), ("T/log(1 + T) - e^T", INF, NEG_INF)]
    + [("(T + log(1 + T))/T", INF, 1), ("(e^T + T)/T", INF, INF), ("T^2/(e^T + T)", INF, 0)],
)
def test_limit_of_an_indeterminate_form(text, t, limit):
    found = exact(text).limit(t)
    assert found.lo <= limit <= found.hi


@pytest.mark.parametrize("known", [Interval(NEG_INF, -ONE), Interval(ONE, INF), REALS])
def test_generator_with_an_infinite_end_need_not_escape(known):
    f = exact("1/log(T)", TWO)
    box = Box(f.field, mpq(3), mpq(3))
    box.update(dict.fromkeys(f.field.generators, known))
    found = f.values(box)
    assert found.lo < found.hi


def test_zero_over_a_rounded_zero_may_be_anything():
    f = exact("T/log(1 + T)")
    box = Box(f.field, ZERO, ZERO)
    box.update(dict.fromkeys(f.field.generators, Interval(ZERO, HALF)))
    assert f.values(box).hi >= 1


def test_root_squared_is_its_argument():
    f = exact("sqrt(1 + T)")
    assert (f * f - f.field.t - 1).is_zero


def test_one_factor_with_a_root_spoils_the_sign():
    assert is_positive(exact("(1 + T^2) (T - 1/2)^2", ZERO, TWO), strict=False)
    assert not is_positive(exact("(1 + T^2) (T - 1/2)", ZERO, TWO), strict=False)


def test_quotient_is_enclosed_on_a_part():
    f = exact("1/T")
    found = f.values(Box(f.field, ONE, TWO))
    assert (found.lo, found.hi) == (HALF, 1)


def test_each_doubtful_factor_must_keep_its_sign():
    assert is_positive(exact("(e^T - T) (e^T - 2 T)", -ONE, ONE))
    assert not is_positive(exact("(e^T - T) (e^T - 3 T)", -ONE, ONE))


@pytest.mark.parametrize(
    ("reason", "call"),
    [
        ("is empty", lambda: exact("T", ONE, ONE)),
        ("too many", lambda: exact(" + ".join(f"log(1 + {n} T)" for n in range(1, 17)))),
        ("too close", lambda: (f := exact("T", -ONE, ONE)).sign_of(f.top)),
        ("too large", lambda: pieces.value(function("exp(9000 T)"), ONE)),
        ("sticks out", lambda: pieces.least(function("T^2"), Interval(-ONE, TWO), ZERO, ONE)),
        ("sticks out", lambda: pieces.least(function("T^2"), Interval(-TWO, ONE), ZERO, ONE)),
        ("no minimum", lambda: pieces.least(function("e + max(0, -T)"), REALS, ZERO, ONE)),
        ("not be smooth", lambda: own_switches(make(Sparsemax(), [T, U]), SMOOTH)),
    ],
)
def test_refusal(reason, call):
    with pytest.raises(Rejected, match=reason):
        call()


@pytest.mark.parametrize("text", ["e + max(-2 T, T)", "e + max(-T, 2 T)"])
def test_bracket_takes_the_safe_end_of_each_value(text):
    e, found = span(function("e"), ZERO), pieces.least(function(text), REALS, ZERO, ONE)
    assert (found.lo, found.hi) == (2 * e.lo - e.hi - 2, e.hi)


@pytest.mark.parametrize("way", [1, -1])
def test_jump_whose_enclosure_ends_at_zero_is_a_corner(way):
    e = function("e")
    hair = linear([(1, e)], -span(e, ZERO).lo)
    node = scale(way, STANDARD.multiply(hair, function("max(0, T)")))
    assert pieces.corners(node, NEG_INF, INF) == [0]


def test_centre_lies_in_its_side():
    assert 1 <= _centre(Span(ONE, TWO), Interval(-ONE, ONE)) <= 2


@pytest.mark.parametrize(
    ("text", "side"),
    [("step(-T)", Span(ZERO, INF, hi_open=True)), ("step(T) - T", Span(NEG_INF, ZERO, True))],
)
def test_first_order_form_sees_a_jump_at_the_finite_end(text, side):
    assert first_order(function(text), Enclosures({T: side})) <= 0


@pytest.mark.parametrize("text", ["1 - T", "(T - 3/4)^2 - 1/100 + max(0, 1/2 - T)"])
def test_exact_sign_holds_on_each_piece_and_at_each_end(text):
    assert not has_exact_sign(function(text), {T: Span(ZERO, ONE)}, strict=True)


def test_sum_and_product_of_spans():
    one, other = Span(ONE, TWO), Span(mpq(-5), mpq(3))
    assert one.plus(other) == Span(-4, 5)
    assert one.times(other) == Span(-10, 6)


@pytest.mark.parametrize(
    ("node", "sides", "open_ends"),
    [
        (function("T^2"), [Span.open(NEG_INF, INF)], (False, True)),
        (make(LogSumExp(), [T, U]), [Span(NEG_INF, ZERO, True)] * 2, (True, False)),
        (make(LogSumExp(), [T, U]), [Span(ZERO, ONE), Span(ZERO, INF)], (False, False)),
    ],
)
def test_end_that_is_reached_is_not_open(node, sides, open_ends):
    assert Enclosures(dict(zip((T, U), sides, strict=False))).span(node)[2:] == open_ends


def test_polynomial_in_one_generator_is_always_split():
    """The test for roots needs that no factor of higher degree has one at a rational cut."""
    _, factors = factored(X[0] ** 61 - 1)
    assert sorted(p.total_degree() for p, _ in factors) == [1, 60]
