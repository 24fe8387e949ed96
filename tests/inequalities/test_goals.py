"""The prover for inequalities: what it finds, what it refuses, and each of its hypotheses."""

import random

import pytest
from gmpy2 import mpq

from rigorous_calib._language import read_claim
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.inequalities.boxes import Unproved, prove
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.expansion import Expansion
from rigorous_calib._trusted.formulas.graph import variable
from rigorous_calib._trusted.inequalities.bounds import first_order, times_power
from rigorous_calib._trusted.inequalities.goals import Above, Goal, check
from rigorous_calib._trusted.inequalities.spans import Enclosures, Span
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF, ZERO
from rigorous_calib._trusted.rewrites.standard import STANDARD

X, Y = variable(0), variable(1)
INFINITE = {"inf": INF, "-inf": NEG_INF}


def node(text):
    formula = read_claim("delta_max >= " + text.replace("X", "eps").replace("Y", "K")).bound
    return Expansion(STANDARD, {"eps": X, "K": Y}).node(formula)


def side(text):
    lo, hi = (INFINITE.get(end) or mpq(end) for end in text[1:-1].split(","))
    return Span(lo, hi, text[0] == "(", text[-1] == ")")


def above(text):
    """'f > 0', 'f >= 0' or 'f > -inf'."""
    formula, relation, level = text.rsplit(" ", 2)
    return Above(node(formula), relation == ">", INFINITE.get(level, ZERO))


def goal(cases, sides):
    box = dict(zip((X, Y), map(side, sides.split()), strict=False))
    return Goal(box, [list(map(above, case.split(" and "))) for case in cases.split(" or ")])


@pytest.mark.parametrize(
    ("cases", "sides"),
    [
        ("1/X - 1 > 0", "(0,1)"),
        ("1/X > 0", "[1,inf)"),
        ("Y*log(X) > -inf", "(0,1] [0,inf)"),
        ("exp(X*Y) - 1 - X*Y - 2*(X*Y)^2/5 >= 0", "[0,1] [1,2]"),
        ("1/X + Y*log(X) > 0", "(0,1) [0,2]"),
        ("X^(-1/2) + Y*log(X) > 0", "(0,1) [0,1]"),
        ("X^2 + Y^2 - 0.45 >= 0 or 1 - X - Y > 0", "[0,1] [0,1]"),
        ("exp(X) - X > 0", "(-inf,inf)"),
        ("max(X, Y) - X/2 - Y/2 + 1/10 > 0 and X + 1 >= 0", "[-1,1] [-1,1]"),
    ],
)
def test_true_goal_is_proved(cases, sides):
    proof = prove(goal(cases, sides), Budget())
    check(goal(cases, sides), proof)
    with pytest.raises(Rejected, match="leaves a box open"):
        check(goal(cases, sides), proof[:-1])


def test_search_names_a_point_at_which_a_goal_is_false():
    with pytest.raises(Unproved) as failure:
        prove(goal("(X - 1/3)^2 - 1/1000 >= 0", "[0,1]"), Budget())
    assert failure.value.is_false and abs(failure.value.box[X].lo - mpq(1, 3)) < 0.04


@pytest.mark.parametrize(
    ("cases", "sides", "proof", "reason"),
    [
        ("1/X - 1 > 0", "(0,1]", [0], "fails on a box"),
        ("1/X > 0", "[1,inf]", [0], "fails on a box"),
        ("X*Y > 0", "(0,1) [0,1]", [0], "fails on a box"),
        ("X - Y > -inf", "(-inf,0) [0,inf]", [0], "fails on a box"),
        ("X*Y > -inf", "(-inf,-1) [1,inf]", [0], "fails on a box"),
        ("log(X) > -inf", "(-1,1)", [0], "fails on a box"),
        ("-1/X^2 > -inf", "(-1,1)", [0], "fails on a box"),
        ("max(0, X)^3 > 0", "(-1,1)", [0], "fails on a box"),
        ("max(0, X) > 0", "(-1,1)", [0], "fails on a box"),
        ("1 - max(X, Y) > 0", "(0,1) (0,1]", [0], "fails on a box"),
        ("X > 0 and -X > 0", "(0,1)", [0], "fails on a box"),
        ("X > 0 or -X > 0", "[-1,1]", [["cut", 0, "0"], 1, 0], "fails on a box"),
        # With no regard for the pole or the jump, each slope would lead to a positive end.
        ("1/X >= 0", "[-1,1]", [0], "fails on a box"),
        ("X + 1 - 2*[X >= 0] >= 0", "[-1,1]", [0], "fails on a box"),
        ("1/X >= 0", "[-1,1]", [["falls", 0], 0, 0], "jump or have a pole"),
        ("1/2 - X - [X >= 0] + X^2 >= 0", "[-1,0]", [["falls", 0], 0, 0], "jump or have a pole"),
        ("X*log(X) + log(X) >= 0", "(0,1)", [["rises", 0], 0, 0], "jump or have a pole"),
        ("abs(X)^(1/2) >= 0", "[-1,1]", [["rises", 0], 0, 0], "no derivative"),
        ("X >= 0", "(-inf,1)", [["rises", 0], 0, 0], "face lies at infinity"),
        ("-X >= 0", "[0,1]", [["rises", 0], 0, 0], "fails on a box"),
        ("X > 0", "[0,1]", [["rises", 0], 0, 0], "fails on a box"),
        ("1/X >= 0", "(-1,1)", [["times", 0, "1"], 0], "factor may tend"),
        ("X > 0", "[0,1]", [["times", 0, "-1"], 0], "factor may tend"),
        ("1/X > 0", "[1,inf]", [["times", 0, "1"], 0], "factor may tend"),
        ("-1/X > -inf", "(0,1]", [["times", 0, "1"], 0], "only a sign"),
        ("X >= 0 and -X >= 0", "[0,1]", [["rises", 0], 0, 0], "takes one inequality"),
        ("X >= 0 and -X >= 0", "[0,1]", [["case", 0], 0, 0], "fails on a box"),
        ("X > 0", "[0,1]", [["exact"]], "fails on an interval"),
        ("abs(X) > 0", "(-1,1)", [["exact"]], "fails on an interval"),
        ("[X >= 0] - X > 0", "(-1,1)", [["exact"]], "fails on an interval"),
        ("exp(X) > 0", "[-inf,0]", [["exact"]], "fails on an interval"),
        ("X >= 0", "(-1,1)", [["exact"]], "fails on an interval"),
        ("X + Y >= 0", "(0,1) (-1,0)", [["exact"]], "fails on an interval"),
        ("X >= 0", "[0,1]", [["cut", 0, "1"], 0, 0], "misses its box"),
        ("X >= 0", "[0,1]", [["cut", 1, "1/2"], 0, 0], "does not have"),
        ("X >= 0", "[0,1]", [0, 0], "goes on"),
        ("X >= 0", "[0,1]", [], "leaves a box open"),
        ("X >= 0", "[0,1]", [1], "not an integer"),
        ("X >= 0", "[0,1]", [[]], "not one of"),
        ("X >= 0", "[0,1]", [["case", 0]] * 500 + [0], "too deep"),
    ],
)
def test_damaged_proof_is_rejected(cases, sides, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(goal(cases, sides), proof)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["X", "Y", "X", "Y", "1", "(-1/2)"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    shapes = ["{} + {}", "{} - {}", "{}*{}", "max({}, {})", "exp({})", "sigmoid({})", "{}^2"]
    shapes += ["log(1 + {}^2)", "abs({})^(3/2)", "{}/(1 + abs({}))", "sqrt(1 + {}^2)"]
    return f"({rng.choice(shapes).format(a, b)})"


def value(f, x, y):
    return Enclosures({X: Span(x, x), Y: Span(y, y)})[f]


@pytest.mark.parametrize("seed", range(4))
def test_bounds_hold_at_sampled_points(seed):
    rng = random.Random(seed)
    for _ in range(40):
        f = node(random_formula(rng, 3))
        ends = [sorted(mpq(n, 2) for n in rng.sample(range(-3, 4), 2)) for _ in "XY"]
        sides = [Span(*pair, rng.random() < 0.5, rng.random() < 0.5) for pair in ends]
        on = Enclosures(dict(zip((X, Y), sides, strict=True)))
        least, span = first_order(f, on), on.span(f)
        grids = [
            [s.lo + (s.hi - s.lo) * k / 4 for k in range(s.lo_open, 5 - s.hi_open)] for s in sides
        ]
        for x, y in ((x, y) for x in grids[0] for y in grids[1]):
            found = value(f, x, y)
            assert least <= found.hi
            assert found.hi > span.lo or not span.lo_open
            assert found.lo < span.hi or not span.hi_open


@pytest.mark.parametrize("text", ["1/X + Y*log(X) - 3", "Y*(X^(-1/2) + log(X))*X^2", "X*log(X)"])
@pytest.mark.parametrize("exponent", [mpq(0), mpq(1, 2), mpq(2)])
def test_times_power_keeps_the_value(text, exponent):
    x, y = mpq(1, 4), mpq(3)
    wanted = value(STANDARD.multiply(node(text), STANDARD.power(X, exponent)), x, y)
    assert value(times_power(node(text), X, exponent), x, y).meets(wanted)
