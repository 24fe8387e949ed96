"""Certified results against plain floating-point sampling, on random losses."""

import json
import random
from fractions import Fraction
from itertools import product

import pytest
from formula_values import value
from proofs import problem, rejected

import rigorous_calib as rc

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

CONVEX = ["exp(t)", "exp(2t)", "max(0, 1 + t)", "softplus(t)", "(1 + t)^2", "max(0, t - 1/2)^2"]
OTHERS = [
    "ww(ramp)",
    "ww(sigmoid)",
    "cs(zero_one)",
    "gce(2/3)",
    "entry(y, 1, 2, 3)*ww(hinge)",
    "mae",
]


def random_phi(draw):
    return " + ".join(f"{draw.randint(1, 3)}*{x}" for x in draw.sample(CONVEX, draw.randint(1, 2)))


def random_loss(draw):
    return f"{draw.choice(['ww', 'cs', 'llw', 'ova', 'zzh'])}({random_phi(draw)})"


def descend(risk, classes, move, draw):
    """A random local search. Its result is a risk that some scores do have."""
    best = min(map(move, product([-6, -2, -1, 0, 1, 6], repeat=classes)), key=risk)
    least = risk(best)
    for turn in range(250):
        trial = move([x + draw.gauss(0, 2 * 0.98**turn) * draw.randint(0, 1) for x in best])
        if (found := risk(trial)) < least:
            best, least = trial, found
    return best, least


def check_against_samples(loss, classes, eps, draw):
    given = problem(loss, classes)
    bound = rc.delta_max(loss, classes, eps, "1e-3", timeout=20)

    def in_set(s):
        return s if given.scores.total is None else [x - sum(s) / classes for x in s]

    for turn in range(3):
        rest = [draw.randint(0, 9) + (k == 0) for k in range(classes)]
        rest[:2] = sorted(rest[:2], reverse=True)
        p = [(1 - eps) * Fraction(x, sum(rest)) + eps * (k == 0) for k, x in enumerate(rest)]
        p, j = (list(bound.witness.p), bound.witness.predicted) if turn == 0 else (p, 1)
        if len(p) < classes:
            continue

        def risk(s, p=p):
            return sum(float(q) * value(given.loss, s, y) for y, q in enumerate(p))

        _, wrong = descend(risk, classes, lambda s, j=j: in_set([min(x, s[j]) for x in s]), draw)
        _, right = descend(risk, classes, in_set, draw)
        at = rc.delta_max(loss, classes, eps, "1e-4", at=p, timeout=20)
        # The search for the least risk may stop a little short.
        assert bound.lower <= at.upper and at.lower <= wrong - right + 0.02


@pytest.mark.parametrize("seed", range(24))
def test_no_sampled_excess_is_below_a_lower_bound(seed):
    draw = random.Random(seed)
    loss = OTHERS[seed] if seed < len(OTHERS) else random_loss(draw)
    classes = 3 if loss in OTHERS else draw.choice([2, 3])
    check_against_samples(loss, classes, Fraction(draw.randint(1, 9), 10), draw)


@pytest.mark.parametrize("seed", range(10))
def test_bound_for_every_k_is_under_the_cover(seed):
    draw = random.Random(seed)
    loss, eps = (
        f"{draw.choice(['llw', 'ova'])}({random_phi(draw)})",
        Fraction(draw.randint(2, 9), 10),
    )
    every = rc.delta_max(loss, "all", eps, "1e-2", timeout=20)
    for classes in (3, 4):
        # Naming a class hides the separable form, so this takes a cover or a shift.
        covered = rc.delta_max(f"{loss} + s[0] - s[0]", classes, eps, "1/20", timeout=1)
        assert {"cover", "shift"} & {*covered.certificate.checked.rules}
        assert every.lower <= covered.upper


@pytest.mark.parametrize(
    ("first", "second", "factor"),
    [
        ("softmax", "-log(q[y])", 1),
        ("softmax", "log(sum(exp(s[k] - s[y]) for k))", 1),
        ("ww(exp)", "1/q[y] - 1", 1),
        ("llw(squared)", "sum(1 + 2 s[k] + s[k]^2 for k != y)", 1),
        ("ww(hinge)", "torch.MultiMarginLoss", Fraction(1, 3)),
        ("llw(logistic)", "1000*llw(logistic) + 7", 1000),
        ("ww(sigmoid)", "ww(1/(1 + e^-t))/7", Fraction(1, 7)),
    ],
)
def test_spellings_agree_and_scale(first, second, factor):
    scores = "sum-zero" if first.startswith("llw") else None
    a, b = (rc.delta_max(x, 3, "3/10", "1e-6", scores=scores) for x in (first, second))
    assert factor * a.lower <= b.upper and b.lower <= factor * a.upper
    assert a.stopped is b.stopped is None


# delta_max at K = 3, in closed form. Each is linear between two multiples of 1/6.
KNOWN = {
    "llw(hinge)": lambda eps: min(max(3 * eps / m, 3 * eps - Fraction(3, m)) for m in (2, 3)),
    "ww(hinge)": lambda eps: max(0, 6 * eps - 1) / 5,
    "ova(hinge)": lambda eps: max(0, 4 * eps - 2),
}


@pytest.mark.parametrize("loss", KNOWN)
@pytest.mark.parametrize("slope", [Fraction(1, 2), Fraction(3, 2)])
def test_no_claim_is_both_proved_and_refuted(loss, slope):
    """A line just under delta_max and one just across it: neither proof serves the other line."""
    sixths = [Fraction(n, 6) for n in range(1, 7)]
    touching = min(KNOWN[loss](eps) - slope * eps for eps in sixths)
    offsets = touching - Fraction(1, 100), touching + Fraction(1, 100)
    true, false = (
        rc.prove(f"delta_max >= {slope}*eps + ({x})", loss, 3, "1/6..1") for x in offsets
    )
    assert (true.verdict, false.verdict) == ("proved", "refuted")
    eps = false.counterexample.eps
    assert KNOWN[loss](eps) <= false.counterexample.excess < slope * eps + offsets[1]

    proof, refutation = (json.loads(bytes(x.certificate)) for x in (true, false))
    proof["statement"]["bound"] = false.certificate.statement["bound"]
    for step in proof["proof"]:
        if step["rule"] == "compare":
            step["bound"] = proof["statement"]["bound"]
    refutation["statement"]["bound"] = true.certificate.statement["bound"]
    rejected(proof)
    rejected(refutation)


@pytest.mark.parametrize("seed", range(6))
def test_true_excess_risk_is_under_the_certified_bound(seed):
    """For LLW of the hinge, H(p) = K (1 - max p)."""
    draw, loss = random.Random(seed), problem("llw(hinge)").loss
    inputs = [(2, [1, 0, 1], [0, 0, 0]), (1, [1, 0, 0], [0.5, 0.5, -1])] if seed == 0 else []
    while len(inputs) < 2:
        s = [draw.choice([0, 0.5]), draw.choice([0, 0.5])]
        inputs.append(
            (draw.randint(1, 3), [draw.randint(3, 9), 1, draw.randint(0, 3)], [*s, -sum(s)])
        )
    surrogate = errors = Fraction(0)
    for weight, counts, s in inputs:
        p, share = (
            [Fraction(n, sum(counts)) for n in counts],
            Fraction(weight, inputs[0][0] + inputs[1][0]),
        )
        risk = sum(q * Fraction(value(loss, s, y)) for y, q in enumerate(p))
        surrogate += share * (risk - 3 * (1 - max(p)))
        errors += share * (max(p) - min(q for q, x in zip(p, s, strict=True) if x == max(s)))
    assert errors <= rc.risk_bound("llw(hinge)", 3, surrogate).upper
