"""The slope rule holds for any slopes and cuts, and admissibility needs each of its hypotheses."""

import random
from itertools import product

import pytest
from gmpy2 import mpq
from mpmath import mp
from proofs import (
    admissible_counts,
    conjugate,
    facts,
    function,
    model,
    real,
    refused,
)
from steps import admissible

from rigorous_calib._format.leaves import cut
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.atoms.logsumexp import LogSumExp
from rigorous_calib._trusted.formulas.atoms.max import Max
from rigorous_calib._trusted.formulas.atoms.product import Product
from rigorous_calib._trusted.formulas.graph import make, variable
from rigorous_calib._trusted.formulas.ranges import Limits, Ranges
from rigorous_calib._trusted.intervals.interval import Interval
from rigorous_calib._trusted.pointwise.boxes import leaves
from rigorous_calib._trusted.rewrites.atoms.norm import Norm
from rigorous_calib._trusted.rewrites.atoms.sparsemax import Sparsemax

GRID = [mpq(n, 2) for n in range(-4, 5)]


def contains(box, x):
    x = [*x, 0]
    pairs = product(range(len(x)), repeat=2)
    return all((x[a] - x[b], 0) <= box.bounds[a][b] for a, b in pairs)


@pytest.mark.parametrize("scores", ["real", "sum-zero", "[-1,2]", "sum-zero,[-1,2]", "simplex"])
@pytest.mark.parametrize("counts", [(1, 1, 1), (1, 1, 2)])
def test_cuts_lose_no_scores(scores, counts):
    given, draw = model(f"s[y] on {scores}", counts), random.Random(scores)
    allowed = [x for x in product(GRID, repeat=3) if given.problem.scores.contains(x, counts)]
    for predicted in (None, 1, 1, 1):
        boxes = [given.box(predicted)]
        for _ in range(4):
            where = (*draw.sample(range(4), 2), draw.choice(GRID[2:-2]))
            boxes = [part for box in boxes for part in box.halves(*where)]
        for x in draw.sample(allowed, min(len(allowed), 60)):
            wanted = predicted is None or x[1] == max(x)
            assert sum(contains(box, x) for box in boxes) == wanted


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "softmax",
            "sparsemax",
            "entmax(3/2)",
            "cs(hinge)",
            "ww(ramp)",
            "ww(zero_one)",
            "ova(zero_one)",
            "llw(exp)",
        ),
        *(
            "ww(sigmoid)",
            "s[y]*s[0]*s[1]",
            "sqrt(sum(s^2)) - s[y]",
            "-logsumexp(s)",
            "llw(t^3 + 2)",
        ),
        *("log(1 + ww(logistic))", "step(1 - 2 s[y] - s[0]) + step(3 - 2 s[y] + 2 s[1])"),
    ],
)
@pytest.mark.parametrize("view", ["scores", "scores, curves"])
def test_any_slopes_give_a_lower_bound(loss, view):
    given, draw = model(loss, [1, 1, 1], view), random.Random(loss)
    p, total = (mpq(1, 2), mpq(1, 3), mpq(1, 6)), given.graph.region.total
    for _ in range(30):
        x = [draw.choice(GRID) for _ in range(3)]
        x[2] = x[2] if total is None else -x[0] - x[1]
        box, reach = given.box(), draw.choice([mpq(1, 100), mpq(1, 2), mpq(2)])
        cuts = [(k, 3, x[k] + side * reach) for k in range(3) for side in (-1, 1)]
        for where in [*cuts, (0, 1, x[0] - x[1]), (2, 3, x[2])]:
            (box,) = (part for part in box.halves(*where) if contains(part, x))
        size = given.risk.size + len(box.pairs) + (total is not None)
        numbers = [mpq(draw.choice([-1, 0, 0, 1, 1, 2]), 6) for _ in range(size)]
        true = sum(Limits(x)[node].hi * q for node, q in zip(given.losses, p, strict=True))
        assert given.risk.on_box(p, box, numbers) <= true


def sparsemax(u):
    first = min(max((1 + u[0] - u[1]) / 2, 0), 1)
    return first * u[0] + (1 - first) * u[1] + first * (1 - first)


@pytest.mark.parametrize(
    ("atom", "true"),
    [
        (Max(), max),
        (LogSumExp(), lambda u: mp.log(mp.exp(u[0]) + mp.exp(u[1]))),
        (Sparsemax(), sparsemax),
        (Norm(mpq(3)), lambda u: mp.cbrt(abs(u[0]) ** 3 + abs(u[1]) ** 3)),
        (Product(), lambda u: u[0] * u[1]),
    ],
)
def test_each_term_pays_no_more_than_it_can(atom, true):
    node, ends = make(atom, [variable(0), variable(1)]), [(-1, 0, 2), (-2, 0, 1)]
    ranges = Ranges([Interval(mpq(x[0]), mpq(x[-1])) for x in ends])
    values = {u: true(list(map(mp.mpf, u))) for u in product(*ends)}
    for weight, *slopes in product(
        map(mpq, (-1, 0, 1)), *[[mpq(n, 4) for n in (-2, 0, 1, 2, 4)]] * 2
    ):
        least = min(
            real(weight) * y - real(slopes[0] * u[0] + slopes[1] * u[1]) for u, y in values.items()
        )
        assert real(conjugate(node, weight, slopes, ranges)) <= least + mp.mpf(10) ** -90


@pytest.mark.parametrize(
    ("tree", "reason"),
    [
        ([], "not covered"),
        ([cut(0, 3, "0"), {}], "not covered"),
        ([{}, {}], "goes on after"),
        ([cut(0, 0, "0"), {}], "with itself"),
        ([cut(0, 4, "0"), {}, {}], "not an integer"),
        ([cut(0, 3, str(-n)) for n in range(401)], "cuts deep"),
    ],
)
def test_damaged_tree_of_boxes(tree, reason):
    with pytest.raises(Rejected, match=reason):
        list(leaves(model("softmax", [1, 1, 1]).box(), tree))


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "llw(exp)",
            "-log(s[y]) on simplex",
            "1/s[y] on positive",
            "-1/s[y] on [-inf,0]",
            "focal(2)",
        ),
        *("sqrt(s[y]) on [0,inf]", "log(1 - sigmoid(s[y]))^2", "1/(s[y]^2*e^s[y]) on positive"),
        "step(s[y]) + 1/s[y] on positive",
    ],
)
def test_admissible_loss(loss):
    assert admissible_counts(facts(loss, 2, admissible(), admissible=())) == {2}


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "log(s[y])^2",
            "sqrt(s[y])",
            "1/s[y]^2",
            "0*log(s[y])",
            "(s[y]/s[y])^2",
            "abs(s[y])^(-1/2)",
        ),
        *(
            "log(abs(s[y]))^2",
            "1/max(0, s[y]) on [-1,1]",
            "1/(1 - s[y]^2) on [-2,2]",
            "log(s[y] - s[y])",
        ),
        *("step(s[y]) + 1/s[y] on [0,1]", "1/sum(s)^2 on sum-zero", "-1/(-s[y]^2) on [-1,1]"),
        *("1/(s[y]*(s[y] - 1)^2) on positive", "1/(1 - sigmoid(s[y]^2) - 1/2)^2", "1/step(s[y])"),
        *(
            "sqrt(-e^s[y])",
            "log(e^s[y] + s[y])^2",
            "step(s[y]) + 1/s[y] on [-inf,0]",
            "1/(1 - e^(-s[y]^2))",
            "1/(1 - s[y]^2)^2 on [-1,2]",
            "1/(s[y]*log(s[y]) + 1/e)^2 on positive",
            "1/(-1 + (1 + s[y]^2)^-1)",
            "log(e^s[y] - 1)^2",
            "log(e^s[y]*s[y])^2",
            "log(sigmoid(s[y]^2) - 1/2)^2",
        ),
    ],
)
def test_undefined_loss(loss):
    refused("not shown to be defined", loss, 2, admissible())


def test_cut_does_not_count_as_the_edge_of_the_score_set():
    domain = [cut(0, 2, "0"), cut(1, 2, "0"), {}, {}, cut(1, 2, "0"), {}, {}]
    refused("not shown to be defined", "(1/s[y])^2", 2, admissible(domain=domain))


@pytest.mark.parametrize("loss", ["llw(identity)", "log(s[y]) on positive", "-exp(s[y])"])
def test_loss_with_no_lower_bound(loss):
    refused("bounded below", loss, 2, admissible())


def test_every_class_of_an_unsymmetric_loss_needs_a_bound():
    loss = "entry(y, 1, -1)*exp(s[y])"
    refused("2 are needed", loss, 2, admissible())
    refused("bounded below", loss, 2, admissible(least=[[{}], [{}]]))


def test_wrong_number_of_slopes():
    name = next(iter(model("llw(exp)", [1, 1]).risk.spans))
    refused("1 are needed", "llw(exp)", 2, admissible(least=[[{"slopes": {name: ["1", "1"]}}]]))


def test_sum_must_leave_room():
    refused("no room", 'llw(exp) on {"min": "0", "sum": "0"}', 2, admissible())


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        ("mae on sum-zero,[-1,inf]", "fill"),
        ("mae + s[y]^2", "through q"),
    ],
)
def test_simplex_view_needs_its_hypotheses(loss, reason):
    refused(reason, loss, 2, admissible(view="simplex"))


@pytest.mark.parametrize("outer", ["({})^-2", "exp(({})^-2)", "-log(-({}))", "({0})*log(-({0}))"])
def test_curve_must_be_defined_even_where_no_scores_lie(outer):
    """On the simplex the form stays below 0, but its enclosure does not."""
    loss = outer.format("s[0] + 11/10*s[1] - 3/2") + " on simplex"
    with pytest.raises(Rejected, match="whole interval"):
        model(loss, [1, 1], "scores, curves").least([mpq(1), mpq(0)], [{}])


def test_stationary_point_counts_only_where_the_primitive_is_convex():
    node = function("sigmoid(T)")
    for lo, hi in ((-9, 9), (-9, 0), (0, 9), (5, 9), (-9, -5)):
        for weight in (-1, 1):
            paid = conjugate(
                node, mpq(weight), [mpq(weight, 5)], Ranges([Interval(mpq(lo), mpq(hi))])
            )
            assert (
                real(paid)
                <= min(weight * (mp.sigmoid(t) - mp.mpf(t) / 5) for t in (lo, hi)) + 1e-60
            )


def test_box_of_many_scores_is_not_cut():
    with pytest.raises(Rejected, match="is cut"):
        list(leaves(model("s[y]", [1] * 13).box(), [cut(0, 1, "0"), {}, {}]))
