"""The goals of the two-class move range over all that docs/rules/move.md needs."""

import json

import pytest
from gmpy2 import mpq
from proofs import problem, refused

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.inequalities.spans import Enclosures, Span
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.separable.sums import Y
from rigorous_calib._trusted.theorems.move.coupled import coupled
from rigorous_calib._trusted.theorems.move.hypotheses import count_less
from rigorous_calib._trusted.theorems.move.regions import exponent, others, share, vectors
from rigorous_calib._trusted.theorems.move.tails import is_coercive, is_coercive_in_shift
from rigorous_calib._trusted.theorems.rules import coupled as admissibility
from rigorous_calib._trusted.theorems.rules import move, pairwise_move

Q = {"sharpness": "1"}


def goals(loss, **step):
    form = coupled(problem(loss), step)
    found = [*admissibility.hypotheses(form), *move.hypotheses(form, step)]
    return form, {name: goal for name, _, goal in found}


def at(node, values):
    return Enclosures({x: Span(mpq(v), mpq(v)) for x, v in values.items()})[node].lo


def test_ranges_on_the_simplex():
    _, found = goals("mae", band=["1/4", "3/4"], **Q)
    assert found["bounded"].box[Y] == Span(0, 1)
    assert found["steady"].box[Y] == Span(0, mpq(3, 4))
    for name, end in (("above", "3/4"), ("below", "1/4")):
        (rise,) = found[name].cases[1]
        assert at(rise.node, {Y: end}) == 0


def test_ranges_on_the_line():
    form, found = goals("llw(squared_hinge)", band=[None, None])
    (total,) = form.sums
    assert found["steady"].box[Y] == Span(NEG_INF, INF, hi_open=True)
    assert found["steady"].box[others(total)][:2] == (0, INF)


@pytest.mark.parametrize(
    ("scores", "step", "ends"),
    [
        ({"min": "-1", "max": "2"}, {"origin": "1"}, (-2, 1)),
        ({"min": "0", "max": "1/2", "sum": "1"}, {}, (0, mpq(1, 2))),
    ],
)
def test_ends_of_the_coordinates(scores, step, ends):
    form = coupled(problem(f"-s[y] on {json.dumps(scores)}"), step)
    assert (form.lo, form.hi) == ends


def test_number_of_other_classes():
    assert count_less(5, 2) == Span(3, 3)
    assert count_less("all", 2) == Span(0, INF, hi_open=True)


def test_coordinate_that_may_be_negative_stays_inside_a_log():
    assert at(coupled(problem("log(s[y]^2)"), {}).loss, {Y: -1}) == 0


def test_exponent_must_rise():
    form = coupled(problem("log(sum(exp(s[k]^2) for k))"), {})
    assert [exponent(form, total) for total in form.sums] == [None]


def test_share_stands_only_for_the_term_of_the_class():
    form = coupled(problem("q[y]/sum(q[k]^2 for k)"), Q)
    (total,), region = form.sums, vectors(form)
    (claim,) = region.at_classes(region.each, [move.Above(form.loss)]).cases[0]
    assert at(claim.node, {Y: "1/3", total: "1/2", share(total): "2/9"}) == mpq(2, 3)


MANY = " + ".join(f"sum(q[k]^{n} for k)^2" for n in range(2, 19))


@pytest.mark.parametrize(
    ("reason", "loss", "changes"),
    [
        ("sharpness", "mae", {"sharpness": "0"}),
        ("the band does not", "mae", {"band": ["3/4", "3/4"]}),
        ("too many sums", MANY, {}),
    ],
    ids=["sharpness", "band", "sums"],
)
def test_step_out_of_range(reason, loss, changes):
    refused(reason, loss, 3, {"rule": "move", "band": [None, None], "proofs": {}} | Q | changes)


def test_pairwise_sum_skips_no_other_class():
    loss = "sum(exp(s[k] - s[y]) for k != 0)"
    refused("skips a class", loss, 3, {"rule": "pairwise_move", "proofs": {}})


def test_slope_at_a_tie_that_is_lost_in_rounding_is_not_positive():
    huber = "clip(t, 0, 1)*(t - clip(t, 0, 1)/2)"
    with pytest.raises(Rejected, match="positive slope at 0"):
        list(pairwise_move.hypotheses(problem(f"ww({huber} + exp(-9000)*t)")))


@pytest.mark.parametrize(
    "loss",
    [
        "llw(max(0, t) - max(0, t)^2)",
        "llw(max(0, t)^2 - exp(t))",
        "llw(max(0, t)*(sigmoid(t) - 2))",
        "llw(1/(1 + sigmoid(t)))",
        "llw((sigmoid(t) - max(0, t))^3)",
        "llw((max(0, -t) - max(0, t))^3)",
        "sum(max(0, s[k]) for k != y) - exp(s[y])",
        "sum(max(0, s[k]) for k != y) - exp(-s[y])",
        "(1 - sum(max(0, s[k]) for k != y))^3",
        "(sigmoid(s[y]) - sum(max(0, s[k]) for k != y))^3",
        "(sigmoid(sum(max(0, s[k]) for k != y)) - sum(max(0, s[k]) for k != y))^3",
        "(sum(sigmoid(s[k]) for k != y) - sum(max(0, s[k]) for k != y))^3",
        "sum(max(0, s[k]) for k != y)*(sigmoid(s[y]) - 2)",
    ],
)
def test_loss_that_need_not_grow_with_a_wrong_score(loss):
    assert not is_coercive(coupled(problem(loss), {}), 1)


@pytest.mark.parametrize(("rest", "grows"), [("0", True), ("log(q[y])", False)])
def test_growth_with_a_common_shift(rest, grows):
    form = coupled(problem(f"sum(softplus(s[k]) for k) + {rest}"), Q)
    assert is_coercive_in_shift(form, 1) == grows
