"""The rules `shift` and `direction`: each hypothesis, and certificates that only they reject."""

import random
from functools import partial

import pytest
from gmpy2 import mpq
from proofs import accepted, extend, rejected, step

from rigorous_calib._search.budget import Budget
from rigorous_calib._search.pointwise.models import model_of
from rigorous_calib._search.targets.directions import direction_step
from rigorous_calib._trusted.checker.facts import Facts, Witness
from rigorous_calib._trusted.claims.facts import properties
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import Limits
from rigorous_calib._trusted.targets.moves import Moves, Region
from rigorous_calib._trusted.targets.rules.shift import rise

from .posed import ABSOLUTE, document, granted, problem, refused

ROUNDING = {"dim": 1, "decode": "thresholds(1/2)"}
SQUARES = problem("(s[0] - y)^2", 2, **ROUNDING)


def moves_of(posed):
    return Moves(model_of(posed, (1,) * posed.classes))


def shift(**changes):
    """At a regret of 1/2, the mean is 1/4 from the threshold."""
    moves = [{"by": [d], "levels": {}, "slope": "1/4"} for d in ("1/4", "-1/4")]
    moves = [x | {"weights": [{f"wall {b}": "1/2"}] * 2} for x, b in zip(moves, "10", strict=True)]
    return {"rule": "shift", "eps": "1/2", "moves": [moves[0] | changes, moves[1]]}


def direction(constant="1/4", **changes):
    moves = [{"by": [d], "weights": [{}, {}]} for d in ("1", "-1")]
    return {"rule": "direction", "constant": constant, "moves": [moves[0] | changes, moves[1]]}


def test_the_steps_by_hand_are_tight():
    assert extend(granted(SQUARES), [shift()]).lower(mpq(1, 2)) == mpq(1, 16)
    known = extend(granted(SQUARES), [direction()])
    assert properties(known) == {"calibrated": True} and known.bounds[0][0][1] == mpq(1, 4)


@pytest.mark.parametrize("made", [shift, direction])
def test_shared_hypotheses(made):
    with pytest.raises(Rejected, match="bounded below"):
        extend(Facts(SQUARES), [made()])
    refused("leaves the score set", problem("(s[0] - y)^2", 2, scores="[0,1]", **ROUNDING), made())
    refused("1 entries where 2", SQUARES, made() | {"moves": made()["moves"][:1]})
    refused("negative weight", SQUARES, made(weights=[{"wall 1": "-1"}] * 2))
    refused("not known here", SQUARES, made(weights=[{"sum >=": "1"}] * 2))
    refused("1 entries where 2", SQUARES, made(weights=[{}]))
    for loss, reason in {
        "2*(s[0] - y)^2 - s[0]^2": "term has a negative weight",
        "(exp(s[0]) - y)^2": "not affine",
        "(s[0] - y)^4": "no slopes here",
        "abs(s[0] - y)": "no slopes here",
    }.items():
        refused(reason, problem(loss, 2, **ROUNDING), made())


def test_hypotheses_of_a_shift():
    refused("slope of a gain is negative", SQUARES, shift(slope="-1"))
    refused("not a regret", SQUARES, shift() | {"eps": "0"})
    refused("not a regret", SQUARES, shift() | {"eps": "2"})
    refused("not shown to gain", SQUARES, shift(by=["-1"]))


def test_hypotheses_of_a_direction():
    refused("does not reach the constant", SQUARES, direction("251/1000"))
    refused("fall with the regret", SQUARES, direction(by=["1/2"]))
    refused("fall with the regret", problem("(s[0] - 2*y)^2", 2, **ROUNDING), direction())
    linear_too = problem("exp(s[0]) - y*s[0]", 2, **ROUNDING)
    refused("curvature has no bound", linear_too, direction("0"))


def test_exponentials_give_calibration_but_no_constant():
    posed = problem("cost_llw(exp)", target=ABSOLUTE)
    found = direction_step(moves_of(posed), Budget())
    assert properties(extend(granted(posed), [found])) == {"calibrated": True}
    refused("does not reach the constant", posed, found | {"constant": "1/1000000"})


def test_a_factor_that_tends_to_zero_would_prove_zzh_calibrated():
    posed = problem("zzh(exp)")
    moves = moves_of(posed)
    assert direction_step(moves, Budget()) is None
    name = {y: f"{row[0][1].number}.0" for y, row in enumerate(moves.weights)}
    move = {"by": ["-1", "1", "0"], "factor": name[0]}
    move["weights"] = [{}, {f"{name[1]} >= {name[0]}": "1"}, {}]
    refused("away from 0", posed, {"rule": "direction", "constant": "0", "moves": [move] * 6})


def test_slopes_are_ordered_only_where_their_levels_are():
    moves = moves_of(problem("softmax", target="top(2)"))
    (term,) = moves.terms.values()
    score = {f"{term.number}.{i}": u.number for i, u in enumerate(term.args)}
    names = [name.split(" >= ") for name in Region(moves, 0).facts if "." in name]
    assert {(score[high], score[low]) for high, low in names} == {(0, 2), (1, 2)}
    mixed = moves_of(problem("ova(logistic) + ova(exp)", target=ABSOLUTE))
    kind = {str(term.number): term.kind for term in mixed.terms.values()}
    for name in (name for name in Region(mixed, 0).facts if "." in name):
        assert len({kind[part.split(".")[0]] for part in name.split(" >= ")}) == 1


@pytest.mark.parametrize(
    ("loss", "decode", "ratios"),
    [
        ("softmax", "argmax(s[0], s[1] + log(3), s[2] - log(2))", {mpq(1, 3), 2}),
        ("log(exp(s[0]) + 2*exp(s[1]) + exp(s[2])/5) - s[y]", "argmax(s)", {2, mpq(1, 5)}),
        ("softmax", "argmax(s[0], s[1] + 1, s[2] - 1)", {1}),
    ],
)
def test_every_fact_holds_at_scores_of_the_region(loss, decode, ratios):
    moves, rng = moves_of(problem(loss, target=ABSOLUTE, decode=decode)), random.Random(0)
    facts = Region(moves, 0).facts
    ordering = [fact for name, fact in facts.items() if "." in name]
    assert {max(fact.atom.parameters) for fact in ordering} == ratios
    samples = (Witness(tuple(mpq(rng.uniform(-2, 2)) for _ in range(3))) for _ in range(60))
    inside = [x for x in samples if moves.model.predicts(x, 0)]
    assert inside and all(Limits(*x)[fact].hi >= 0 for x in inside for fact in facts.values())


def test_a_move_may_leave_decreasing_scores_only_if_sorting_helps():
    """The same loss and decoder are calibrated on all real scores."""
    reversed_labels = {"dim": 2, "target": ABSOLUTE, "decode": "argmax(0, s[1], s[0] + s[1])"}
    loss = "(s[0] - [y > 1] + 1/2)^2 + (s[1] - [y > 0] + 1/2)^2"
    free = direction_step(moves_of(problem(loss, **reversed_labels)), Budget())
    refused("leaves the score set", problem(loss, scores="decreasing", **reversed_labels), free)
    assert moves_of(problem("all_threshold(logistic)")).gains_by_sorting
    assert not moves_of(problem("all_threshold(logistic)", scores="[0,inf]")).gains_by_sorting


@pytest.mark.parametrize("loss", ["softmax", "ova(exp)", "ova(squared)", "ova(squared_hinge)"])
def test_no_loss_rises_by_more_than_its_bound(loss):
    moves, rng = moves_of(problem(loss, target=ABSOLUTE)), random.Random(0)
    for _ in range(20):
        s, d = ([mpq(rng.randint(-12, 12), 4) for _ in range(3)] for _ in range(2))
        levels = {str(term.number): str(rng.randint(-2, 2)) for term in moves.terms.values()}
        before, after = Limits(s), Limits([a + b for a, b in zip(s, d, strict=True)])
        for f, most in zip(
            moves.model.losses, moves.changes(d, partial(rise, levels)), strict=True
        ):
            assert (after[f] - before[f]).lo <= before[most].hi


def test_a_damaged_shift_is_rejected():
    chow = document("delta_max", "softmax", 3, "1/8", "1e-6", target="abstain(1/4)", decode="bayes")
    assert "shift" in accepted(chow).rules and "cover" not in accepted(chow).rules
    for move in step(chow, "shift")["moves"]:
        move["slope"] = str(2 * mpq(move["slope"]))
    rejected(chow, "does not reach the stated lower bound")


def test_a_direction_for_other_costs_is_rejected():
    """Softmax with argmax is calibrated for twice the 0-1 loss, but not for ordered labels."""
    proved = document("prove", "calibrated", "softmax", 3, target="2*[a != y]")
    assert "direction" in accepted(proved).rules
    proved["statement"]["target"] = [[str(abs(a - y)) for y in range(3)] for a in range(3)]
    rejected(proved, "fall with the regret")
