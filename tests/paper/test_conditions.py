"""Counterexamples to the conditions, the lemmas, and the quantities of the theorems."""

import math

import pytest
from gmpy2 import mpq
from proofs import (
    admissible_counts,
    derived,
    facts,
    refused,
    step,
    upgraded,
)
from steps import MARGIN, POWER, SOFTMAX, decoupled, harmonic

import rigorous_calib as rc
from rigorous_calib._trusted.claims.facts import (
    properties,
    values,
)
from rigorous_calib._trusted.paper.rules.llw_gaps import rivals

AGAINST = {
    "rule": "against_condition7",
    "p": "1/2",
    "shift": "1/5",
    "level": "1/5",
    "bracket": ["1/7", "1/50"],
}
QUARTIC = "llw((1+t)^2 + 10 t^4)"


def test_condition2_fails_with_condition7_from_three_classes_on():
    assert properties(facts(QUARTIC, 3, AGAINST)) == {"condition7": False, "condition2": False}
    assert properties(facts(QUARTIC, 2, AGAINST)) == {"condition7": False}


@pytest.mark.parametrize(
    ("loss", "changes", "reason"),
    [
        (QUARTIC, {"p": "2"}, "probability"),
        (QUARTIC, {"p": "-1"}, "probability"),
        ("llw(squared)", {"level": "-1/2", "bracket": ["1/6", "1/100"]}, "negative"),
        ("llw(squared)", {"shift": "1/3", "bracket": ["2/5", "1/100"]}, "cost less"),
        ("llw(squared)", {"shift": "1/3", "bracket": ["0", "1"]}, "cost less"),
        ("llw(squared)", {"shift": "1/3", "bracket": ["0", "1/100"]}, "no minimum"),
        ("llw(squared)", {"shift": "1/3", "bracket": ["0", "0"]}, "sticks out"),
        ("llw(hinge)", {"shift": "1", "level": "0", "bracket": ["1", "1/9"]}, "cost less"),
        ("llw(hinge)", {"p": "0", "shift": "0", "bracket": ["0", "1/9"]}, "cost less"),
        ("llw(sigmoid)", {}, "convex"),
    ],
)
def test_damaged_counterexample_to_condition7(loss, changes, reason):
    refused(reason, loss, "all", AGAINST | changes)


def lemma(form):
    return {"rule": "lemma", "form": form}


@pytest.mark.parametrize(
    ("phi", "names"),
    [
        ("exp", "calibrated order_preserving conjecture_5_15_hypotheses"),
        ("hinge", "calibrated conjecture_5_15_hypotheses"),
        ("kink(1)", "conjecture_5_15_hypotheses"),
        ("kink(1/2)", ""),
        ("kink(0)", ""),
        ("kink(-1/2)", "calibrated"),
    ],
)
def test_kinks_of_a_rising_phi(phi, names):
    found = properties(facts(f"llw({phi})", "all", lemma("rising llw")))
    assert set(found) == {"condition1", *names.split()}


@pytest.mark.parametrize(
    ("loss", "form", "reason"),
    [
        ("entry(y, 1, 2, 3)*softmax", "symmetric", "names a class"),
        ("softmax + s[0]^2", "symmetric", "names a class"),
        ("ova(sigmoid)", "convex", "convex"),
        ("zhang(t, t^2)", "convex", "non-increasing"),
        ("llw(exp)", "decoupled", "sum of the scores"),
        ("llw(sigmoid)", "convex llw", "convex"),
    ],
)
def test_hypothesis_of_a_lemma(loss, form, reason):
    refused(reason, loss, 3, lemma(form))


GAPS = {"rule": "llw_gaps", "eps": "1/4", "at": ["5/8", "3/8"]}


@pytest.mark.parametrize(
    ("loss", "proof"),
    [(SOFTMAX, decoupled()), ("llw(exp)", harmonic()), ("ww(exp)", POWER), ("ww(exp)", MARGIN)]
    + [(SOFTMAX, lemma("convex")), ("llw(exp)", lemma("convex llw")), ("llw(exp)", GAPS)],
)
def test_rule_needs_admissibility(loss, proof):
    refused("bounded below", loss, 2, proof, admissible=[3])


def test_quantities_of_llw():
    binary = step(upgraded("binary"), "binary")
    eps, p = mpq(1, 4), (mpq(5, 8), mpq(3, 8))
    zeta = values(facts("llw(exp)", 3, binary, GAPS))["zeta", eps]
    assert zeta.lo <= 7 / 4 - math.sqrt(3) <= zeta.hi
    assert values(facts("llw(exp)", 3, binary, GAPS))["theorem_3_10", eps, p].lo == 0
    assert values(facts("llw(exp)", 3, harmonic(), binary, GAPS))["theorem_3_10", eps, p].lo > 0.03
    assert not properties(facts("llw(exp)", 3, GAPS))
    refused("depends on K", "llw(exp)/K", 3, GAPS)
    refused("not a distribution", "llw(exp)", 3, GAPS | {"at": ["1", "1/2"]})
    refused("not a distribution", "llw(exp)", 3, GAPS | {"at": ["3/2", "-1/2"]})
    assert rivals((mpq(1, 8), mpq(5, 8), mpq(1, 4)), eps) == (mpq(5, 8), mpq(1, 4))
    refused("below the most", "llw(exp)", 3, GAPS | {"at": ["1/2", "1/2"]})
    refused("not in", "llw(exp)", 3, GAPS | {"eps": "0"})
    refused("LLW form", "ova(exp)", 3, GAPS)


def test_constant_of_theorem_3_9():
    proof = step(upgraded("decoupled"), "concavity")
    (c,) = values(facts("ova(logistic)", 3, proof | {"least": "2", "at": "1"})).values()
    assert c.lo <= 1 / 2 and c.hi > 0.79
    refused("stay above", "ova(logistic)", 3, proof | {"least": "401/100"})
    refused("any probability", SOFTMAX, 3, proof | {"least": "0", "at": "1"})
    refused("any probability", "zhang(-t, t^2)", 3, proof | {"least": "0", "at": "-1"})
    refused("outside the core", "ova(squared)", 3, proof | {"core": ["-1", "1"], "at": "2"})


def pairs(*means):
    """For psi = -t and phi = t^2, whose J is eps^2/8 at every mean."""
    near = []
    for m in map(mpq, means):
        near.append(
            [[str((m + mpq(u, 8)) / 2 + mpq(n, 100)) for n in (-1, 0, 1)] for u in (0, 1, -1)]
        )
    return {"rule": "pairs", "eps": "1/4", "means": list(means), "scores": near}


def test_pairs_bound_zeta_from_below_only_if_they_span_the_range():
    for means, spans in [
        (("1/8", "1/4", "3/8", "1/2"), True),
        (("3/8", "1/2"), False),
        (("1/8", "1/4"), False),
    ]:
        known = facts("zhang(-t, t^2)", 3, pairs(*means))
        (zeta,) = values(known).values()
        assert zeta.lo <= mpq(1, 128) <= zeta.hi and not properties(known)
        assert spans or zeta.lo == 0
    for means in (("1/2", "1/4"), ("1/16",), ("3/4",)):
        refused("do not rise", "zhang(-t, t^2)", 3, pairs(*means))
    refused("sum of the scores", "llw(squared)", 3, pairs("1/2"))
    refused("not in", "zhang(-t, t^2)", 3, pairs("1/2") | {"eps": "0"})
    loose = pairs("1/8", "1/2")
    loose["scores"][1][1][0] = loose["scores"][1][1][1] = "0"
    assert not properties(facts("zhang(-t, t^2)", 3, loose))


def test_pairs_refute_condition8():
    known = derived(upgraded("pairs"))
    assert properties(known)["condition8"] is properties(known)["condition4"] is False
    # h(q) = -4 q^3/27, so J is least at m = eps/2.
    assert values(known)["zeta", mpq(1, 4)].lo <= mpq(1, 576) <= values(known)["zeta", mpq(1, 4)].hi


TERMWISE = {"rule": "termwise"}


@pytest.mark.parametrize("loss", ["ww(logistic)", "cs(hinge)", "brier", "llw(exp)/K", "-q[y]"])
def test_termwise_admissibility(loss):
    assert admissible_counts(facts(loss, 3, TERMWISE, admissible=())) == {"all"}


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        *(
            (x, "bounded below")
            for x in ("llw(identity)", "-sum(q)", "-K", "-max(exp(s))", "sum(q - 1)")
        ),
        *((x, "defined") for x in ("log(s[y])^2", "1/(K - 3)^2", "1/[y != y]")),
        ("exp(s[5])", "names a class"),
        ('llw(exp) on {"min": "0", "sum": "0"}', "no room"),
    ],
)
def test_hypothesis_of_termwise_admissibility(loss, reason):
    refused(reason, loss, 3, TERMWISE)


def test_ray_must_go_to_minus_infinity():
    ray = step(upgraded("unbounded"), "unbounded")
    refused("stays finite", "llw(exp)", "all", ray)
    refused("stays finite", "llw(identity)", "all", ray | {"label": 1 - ray["label"]})
    refused("another class count", "llw(identity)", 3, ray)


def test_single_number_is_no_distribution():
    with pytest.raises(rc.InputError, match="list of probabilities"):
        rc.conditions("softmax", at=0.5)
