"""Lower bounds behind walls, witnesses in a region, and the view in q."""

import math
import random

import pytest
from gmpy2 import mpq
from proofs import rejected, step

from rigorous_calib._search.pointwise.models import graph_of, model_of
from rigorous_calib._search.pointwise.oracles import oracle_for
from rigorous_calib._trusted.checker.facts import Witness
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.atoms.max import Max
from rigorous_calib._trusted.formulas.graph import constant, subtract, variable
from rigorous_calib._trusted.intervals.ends import NEG_INF
from rigorous_calib._trusted.pointwise.model import expected
from rigorous_calib._trusted.targets.model import BEYOND

from .posed import ABSOLUTE, document, problem, refused

CERTAIN = (mpq(1), mpq(0))


def line(decode, loss="abs(s[0] - y)"):
    """One score and two actions."""
    return model_of(problem(loss, 2, dim=1, decode=decode), (1, 1))


def maximum(model, among):
    return next(model.graph.nodes.index(x) for x in among if isinstance(x.atom, Max))


def witness(*scores, direction=None):
    return Witness(tuple(map(mpq, scores)), direction and tuple(map(mpq, direction)))


def test_a_multiplier_brings_the_wall_in():
    model = line("thresholds(1/2)")
    top = model.losses[0]
    slopes = {str(maximum(model, [top])): [str(int(x is variable(0))) for x in top.args]}
    assert model.least(CERTAIN, [{"slopes": slopes, "walls": ["1", "0"]}], 1) == mpq(1, 2)
    assert model.least(CERTAIN, [{"slopes": slopes}], 1) is NEG_INF


def test_a_negative_multiplier_would_bound_the_other_side():
    model = line("thresholds(1/2)")
    top = model.losses[0]
    slopes = {str(maximum(model, [top])): [str(int(x is variable(0))) for x in top.args]}
    with pytest.raises(Rejected, match="negative"):
        model.least(CERTAIN, [{"slopes": slopes, "walls": ["0", "-1"]}], 0)
    with pytest.raises(Rejected, match="1 entries where 0"):
        model.least(CERTAIN, [{"walls": ["1"]}])


def test_only_a_positive_bound_shows_a_region_to_be_empty():
    empty = [{"walls": ["1", "0"], "empty": True}]
    assert line("argmax(s[0], s[0] - 1)").least(CERTAIN, empty, 1) == BEYOND
    with pytest.raises(Rejected, match="not shown to be empty"):
        line("argmax(s[0], s[0])").least(CERTAIN, empty, 1)
    with pytest.raises(Rejected, match="not shown to be empty"):  # the loss must not count
        line("thresholds(0)", "1 + abs(s[0] - y)").least(CERTAIN, [{"empty": True}], 1)
    with pytest.raises(Rejected, match="either true or left out"):
        line("argmax(s[0], s[0] - 1)").least(CERTAIN, [empty[0] | {"empty": False}], 1)


def test_cases_are_of_a_maximum_in_the_graph_and_leave_out_no_argument():
    model = line("argmax(1, abs(s[0]))")
    top = maximum(model, model.graph.losses[2:])
    assert model.least(CERTAIN, {"max": top, "cases": [[{}], [{}]]}, 1) == 0
    with pytest.raises(Rejected, match="1 entries where 2"):
        model.least(CERTAIN, {"max": top, "cases": [[{}]]}, 1)
    with pytest.raises(Rejected, match="no maximum"):
        model.least(CERTAIN, {"max": model.graph.nodes.index(variable(0)), "cases": []}, 1)


def test_a_certificate_without_one_case_is_rejected():
    damaged = document("delta_max", "all_threshold(hinge)", 3, "1/4", 0, scores="real")
    vertices = (proof for root in step(damaged, "cover")["roots"] for _, proof in root["vertices"])
    next(proof for proof in vertices if "max" in proof)["cases"].pop()
    rejected(damaged, "1 entries where 2")


@pytest.mark.parametrize(
    ("decode", "found", "chosen"),
    [
        ("thresholds(1/2)", witness("1/2"), [0, 1]),
        ("thresholds(1/2)", witness(0), [0]),
        ("thresholds(1/2)", witness(0, direction=[1]), [1]),
        ("argmax(s[0], max(s[0], 5))", witness(0, direction=[1]), [0, 1]),
        ("argmax(s[0], max(s[0] + 1, 5))", witness(0, direction=[1]), [1]),
        ("argmax(0, exp(s[0]))", witness(0, direction=[-1]), []),  # a limit of 0 shows nothing
        ("argmax(1, exp(s[0]))", witness(0), [0, 1]),
    ],
)
def test_which_actions_a_witness_chooses(decode, found, chosen):
    assert [a for a in (0, 1) if line(decode).predicts(found, a)] == chosen


def test_a_witness_must_choose_its_action_and_keep_the_order():
    posed = problem("all_threshold(hinge)")
    points = [{"p": ["1", "0", "0"], "least": [{}]}]
    shown = {"rule": "witness", "classes": 3, "view": "scores", "best": 0, "points": points}
    refused("does not predict", posed, shown | {"predicted": 2, "scores": ["1", "-1"]})
    refused("not in the score set", posed, shown | {"predicted": 2, "scores": ["0", "1"]})
    ray = {"predicted": 2, "scores": ["0", "0"], "direction": ["1", "2"]}
    refused("leaves the score set", posed, shown | ray)


def test_a_difference_of_sigmoids_keeps_its_value_and_its_domain():
    (_, middle, _) = model_of(problem("cumulative_logit"), (1, 1, 1)).costs(witness(1, "-1/2"))
    assert float(middle) == pytest.approx(
        -math.log(1 / (1 + math.exp(-1)) - 1 / (1 + math.exp(0.5)))
    )
    domain = {"rule": "admissible", "classes": 3, "view": "scores", "domain": [{}], "least": []}
    refused("not shown to be defined", problem("cumulative_logit", scores="real"), domain)


def test_the_view_in_q_needs_a_loss_that_ignores_shifts_and_free_scores():
    listed = graph_of(problem("softmax", target=ABSOLUTE), (1, 1, 1), "simplex").step
    assert listed["rule"] == "probabilities"
    refused("other than through q", problem("logsumexp(s) - 2*s[y]", target=ABSOLUTE), listed)
    partial = problem("logsumexp(s[k] for k != y) - s[y]", target=ABSOLUTE)
    refused("other than through q", partial, listed)
    for scores in ("[-1,1]", "decreasing"):
        refused("do not fill", problem("softmax", target=ABSOLUTE, scores=scores), listed)
    refused("has no target", problem("softmax"), listed)
    refused("not the loss", problem("2*softmax", target=ABSOLUTE), listed)
    refused("not the loss", problem("softmax", target=ABSOLUTE, decode="bayes"), listed)


def test_the_view_in_q_keeps_only_walls_that_order_two_scores():
    posed = problem("softmax", target="abstain(1/4)", decode="argmax(s[0], s[1] + 1, s[2] - 1, 0)")
    walls = model_of(posed, (1, 1, 1), "simplex").walls(0)
    assert walls == (constant(0), subtract(variable(1), variable(0)), constant(0), constant(0))


@pytest.mark.parametrize(
    ("loss", "options"),
    [
        ("top_kth_hinge(2)", {}),
        ("min(2, all_threshold(hinge))", {"scores": "real"}),
        ("abstain_cs", {}),
        ("all_threshold(logistic)", {"scores": "real"}),
        ("cost_llw(exp)", {"target": ABSOLUTE, "decode": "argmax(s[0], abs(s[1]), 1)"}),
        ("gce(1/2)", {"target": "abstain(1/4)", "decode": "bayes"}),
    ],
)
def test_proved_bounds_lie_under_sampled_risks_and_near_the_least(loss, options):
    posed, rng = problem(loss, **options), random.Random(0)
    oracle = oracle_for(posed)
    model, p = oracle.model, (mpq(1, 2), mpq(1, 3), mpq(1, 6))
    samples = [[mpq(rng.randint(-6, 6), 2) for _ in range(model.dim)] for _ in range(150)]
    if posed.scores.total is not None:
        samples = [[*s[:-1], -sum(s[:-1])] for s in samples]
    for action in posed.target.actions(3):
        (least,) = oracle.minimise([p], action, 1e-8)
        bound = model.least(p, least.proof, action)
        inside = [x for x in map(Witness, map(tuple, samples)) if model.predicts(x, action)]
        assert inside and all(bound <= expected(model.costs(x), p) for x in inside)
        best = oracle.witness(least.x, action, p, 1e-8)
        assert model.predicts(best, action) and expected(model.costs(best), p) - bound < 1e-6
