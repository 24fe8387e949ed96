"""Sums over pairs, and capped losses: each hypothesis, the guards, and sampled excess risks."""

import random
from fractions import Fraction

import pytest
from gmpy2 import mpq
from proofs import accepted, facts, problem, refused, rejected, step
from sampling import document, sampled_excess

import rigorous_calib as rc
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.method import Width
from rigorous_calib._search.theorems.facts import add_useful_facts
from rigorous_calib._search.theorems.method import add_best_bound
from rigorous_calib._trusted.claims.facts import properties
from rigorous_calib._trusted.theorems.forms import DELTA_BINARY

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FAR = {"rule": "pairwise"}


def odds(rate="1", scale="1"):
    return {"rule": "pairwise", "rate": rate, "scale": scale}


def capped(lead="1"):
    return {"rule": "capped", "lead": lead}


@pytest.mark.parametrize(
    ("loss", "classes", "given", "bound"),
    [
        ("ww(logistic)", "all", odds(), DELTA_BINARY),
        ("ww(exp) + K", "all", odds("2"), DELTA_BINARY),
        ("sum(log(1 + e^(3 s[k] - 3 s[y])) for k) on sum-zero", 7, odds("3"), DELTA_BINARY),
        ("ww(logistic)/K", 3, odds(scale="2/3"), ("*", mpq(2, 3), DELTA_BINARY)),
        ("ww(sigmoid)", "all", FAR, ("*", mpq(1, 2), "eps")),
        ("3*ww(ramp)", "all", FAR, ("*", 3, "eps")),
        ("cs(ramp)", "all", capped(), ("*", 1, "eps")),
        ("cs(zero_one)", 5, capped(), ("*", 1, "eps")),
        ("min(1, ww(hinge)) + 2", "all", capped(), ("*", 1, "eps")),
        ("clip(2 + max(s[k] for k != y) - s[y], 0, 2)", "all", capped("2"), ("*", 2, "eps")),
    ],
)
def test_facts(loss, classes, given, bound):
    known = facts(loss, classes, given)
    assert [formula for formula, _ in known.bounds] == [bound]
    assert properties(known) == {"calibrated": True}


@pytest.mark.parametrize(
    ("reason", "loss", "given"),
    [
        ("bounded", "ww(exp) on [0,1/10]", odds("2")),
        ("names a class", "entry(y, 1, 2, 5)*ww(logistic)", odds()),
        ("has q", "ww(logistic) + max(q)", odds()),
        ("may jump", "ww(zero_one)", FAR),
        ("inside another", "sum(softplus(s[k] - max(s)) for k != y)", odds()),
        ("not linear|couples", "ww(logistic)^2", odds()),
        ("not a constant", "s[y]^2*ww(logistic)", odds()),
        ("not a sum", "cs(logistic)", odds()),
        ("term of its own", "ww(logistic) + abs(s[y])", odds()),
        ("term of its own", "sum(softplus(s[k] - s[y]) + [k == y]*abs(s[k]) for k)", odds()),
        ("alone", "sum(softplus(s[k] - 2 s[y]) for k != y)", odds()),
        ("defined", "ww(logistic) + log(s[y]) - log(s[y])", odds()),
        ("not positive", "ww(identity)", odds("0")),
        ("rise strictly", "-ww(logistic)", odds()),
        (r"exp\(rate t\)", "ww(logistic)", odds("2")),
        (r"exp\(rate t\)", "ww(exp(t) + softplus(t))", odds()),
        ("exact form", "ww(hinge)", odds()),
        ("that multiple", "ww(logistic)/K", odds()),
        ("finite limits", "ww(hinge)", FAR),
        (
            "least at -infinity",
            "ww(sigmoid(t) + min(0, abs(t + 5) - 1) - min(0, abs(t - 5) - 1))",
            FAR,
        ),
        ("least at infinity", "ww(clip(t + 1, 0, 1) + 9*clip(t - 1, 0, 1))", FAR),
        ("higher from 0", "ww(0*t + 1)", FAR),
        ("bounded", "cs(ramp) on [0,1/10]", capped()),
        ("names a class", "entry(y, 1, 2, 5)*cs(ramp)", capped()),
        ("cost no more", "cs(clip(t, 0, 1))", capped()),
        ("cost no more", "min(1, cs(identity))", capped()),
        ("make the loss least", "cs(ramp)", capped("1/2")),
        ("nothing more", "cs(hinge)", capped()),
    ],
)
def test_each_hypothesis(reason, loss, given):
    refused(reason, loss, 3, given)


@pytest.mark.parametrize(
    ("loss", "given", "admissible"),
    [("ww(logistic)", odds(), (2,)), ("ww(logistic)", odds(), (3,)), ("cs(ramp)", capped(), (2,))],
)
def test_admissibility_is_needed(loss, given, admissible):
    refused("bounded below", loss, 3, given, admissible=admissible)


def test_a_weight_in_k_does_not_serve_every_k():
    refused("not a constant", "ww(logistic)/K", "all", odds())


@pytest.mark.parametrize(
    ("loss", "scores"),
    [("ww(squared_hinge)", None), ("ww(logistic)/K", None), ("ww(exp)", "[0,1/10]")],
)
def test_guards_fall_below_delta_binary(loss, scores):
    for given in (odds(), odds("2")):
        refused(None, loss + f" on {scores}" * bool(scores), 3, given)
    assert rc.prove("delta_max >= delta_binary", loss, 3, scores=scores).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "loss", "rule", "other"),
    [
        ("delta_max >= eps^2/2", "ww(logistic)", "pairwise", "ww(softplus(t + 1))"),
        ("delta_max >= eps", "cs(ramp)", "capped", "cs(hinge)"),
    ],
)
def test_certificate_for_every_k_and_its_damage(claim, loss, rule, other):
    proof = document(rc.prove(claim, loss, "all"))
    assert accepted(proof).verdict == "proved" and step(proof, rule)
    proof["statement"] |= problem(other, "all").to_json()
    rejected(proof, r"exp\(rate t\)|nothing more")


@pytest.mark.parametrize("classes", [10, 1000])
def test_value_of_a_sum_over_pairs(classes):
    bound = rc.delta_max("ww(logistic)", classes, "1/4", "1e-9")
    assert bound.stopped is None and abs(bound.lower - Fraction("0.0315839424")) < 2e-9


def random_loss(draw):
    a, b, c = (draw.randint(1, 3) for _ in range(3))
    return draw.choice(
        [
            f"{a}*ww(softplus({b}*t))",
            f"{a}*ww(softplus({b}*t + {c - 1}))/K",
            f"ww({a}*sigmoid({b}*t + {c - 1}) + {c}*ramp(t))",
            f"min({a}, {draw.choice(['ww', 'cs'])}(max(0, {c} + {b}*t)))",
            f"{a}*cs(clip({b}*t + {c - 1}, 0, 1))",
        ]
    )


@pytest.mark.parametrize("seed", range(15))
def test_no_sampled_excess_is_below_the_bound(seed):
    draw = random.Random(seed)
    for _ in range(20):  # until a loss is drawn that a rule accepts
        loss, eps = random_loss(draw), Fraction(draw.randint(2, 6), 10)
        draft = Draft.of(problem(loss, 4))
        add_useful_facts(draft, Budget())
        if draft.known.bounds:
            break
    add_best_bound(draft, Width(mpq(eps), mpq(1, 1000)), Budget())
    lower = draft.known.lower(mpq(eps))
    rest = draw.random() / 2
    second = (1 - eps) * (1 - rest) / 2
    p = [second + eps, second, (1 - eps) * rest * 0.7, (1 - eps) * rest * 0.3]
    assert 0 < lower <= sampled_excess(loss, p, [1], draw) + 5e-3
