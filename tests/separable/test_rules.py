"""The form is read from the formula, and each hypothesis of the rules for every K is needed."""

import math
import random
from itertools import pairwise

import pytest
from formula_values import softmax, value
from gmpy2 import mpq
from proofs import (
    admissible_counts,
    derived,
    facts,
    problem,
    refused,
    rejected,
    step,
    upgraded,
)

from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.separable.fences import Strip
from rigorous_calib._trusted.separable.form import separable
from rigorous_calib._trusted.separable.rules.separable_floor import _vertices, first_share, pair
from rigorous_calib._trusted.separable.terms import Terms


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "ova(logistic)",
            "ova(exp(3t))",
            "llw(squared)",
            "zzh(hinge)",
            "softmax",
            "3*softmax + K",
        ),
        *("ww(exp)", "ww(exp(2t))", "gce(1/2)", "focal(2)", "brier", "bskv(exp, log(1+t))"),
        *(
            "sum((s[k] - [k == y])^2 for k)",
            "logsumexp(2s) - 2 s[y]",
            "softmax on sum-zero",
            "K - s[y] + sum(e^s) + 2*sum(s^2) + 3*sum(s^4) + 4*sum(abs(s))",
        ),
    ],
)
def test_form_is_the_loss_up_to_a_constant(loss):
    given, draw, offsets = problem(loss, "all"), random.Random(loss), []
    form = separable(given)
    for _ in range(4):
        s = [draw.uniform(-1, 1) for _ in range(4)]
        s = s if given.scores.total is None else [x - sum(s) / 4 for x in s]
        t = list(map(mpq, softmax([float(form.sharpness) * x for x in s]) if form.sharpness else s))
        split = span(form.term(mpq(1)), t[0]).lo + sum(span(form.phi, x).lo for x in t[1:])
        offsets.append(value(given.loss, s, 0) - float(split))
    assert max(offsets) - min(offsets) < 1e-9


@pytest.mark.parametrize(
    "loss",
    [
        *(
            "ww(hinge)",
            "ww(logistic)",
            "cs(exp)",
            "sparsemax on [-1,1]",
            "softmax on [-1,1]",
            "ova(zero_one)",
        ),
        *("entry(y, 1, 2, 3)*ova(exp)", "ova(exp) + s[0]^2", "sum(exp(s))^2 - s[y]", "ova(exp)/K"),
        *(
            "K*s[y]^2 + sum(s^2)",
            "s[y]^2 + K*sum(s^2)",
            "s[y]*sum(s^2)",
            "liu",
            "2*logsumexp(s) - s[y]",
        ),
        *(
            "ova(log(t))",
            "ova(1/t^2)",
            "softmax + log(K - 2)",
            'ova(exp) on {"min": "1", "sum": "9"}',
        ),
        *("sum(sum(exp(s[j] s[k]) for j) for k)", "sum(sum(s[j]^2 for j != k) s[k] for k)"),
        *(
            "sum(exp(s[k] s[y]) for k)",
            'ova(exp) on {"min": "0", "sum": "0"}',
            "sum(max(s) for k)",
            "entry(y, 1, 2, 3)",
            "sum(s[k]^2 for k != 0)",
            "sum(exp(s[k]*s[y] + s[k]) for k)",
        ),
    ],
)
def test_loss_without_the_form_for_every_k(loss):
    assert separable(problem(loss, "all")) is None


@pytest.mark.parametrize(
    ("loss", "total"),
    [("softmax", None), ("brier", None), ("gce(1/2)", 1), ("-softmax", 1), ("mae", 1)]
    + [
        ("-log(s[y]) on [0,1]", None),
        ("max(-log(q[y]), 1)", 1),
        ("ww(exp)", 1),
        ("-log(q[y]) + max(0, q[y] - 1/2)", 1),
        ("(q[y] - 1/2)^2 + sum(q^2/2 - 2 q^3/3)", 1),
    ],
)
def test_sum_is_dropped_only_for_a_proper_loss(loss, total):
    assert separable(problem(loss)).total == total


@pytest.mark.parametrize(
    ("loss", "convex", "falls"),
    [("ova(exp)", True, True), ("llw(squared)", True, False), ("ova(ramp)", False, True)]
    + [
        ("ova(sigmoid)", False, True),
        ("zzh(min(t, 0))", False, True),
        ("zzh(-t^2)", False, False),
        ("zhang(-t, 9 min(0, t)^2 - max(0, t)) on [-1,1]", False, True),
    ],
)
def test_shape_of_the_terms(loss, convex, falls):
    terms = Terms(separable(problem(loss)))
    assert (terms.convex, terms.psi_falls) == (convex, falls)


def admissible(multiplier="0"):
    return {
        "rule": "separable",
        "classes": "all",
        "least": {"multiplier": multiplier, "points": [[], []]},
    }


def test_admissibility():
    assert admissible_counts(facts("llw(exp)", 3, admissible(), admissible=())) == {"all"}
    refused("bounded below", "llw(identity)", 3, admissible())
    refused("bounded below", "zzh(identity) on real", 3, admissible())
    refused("needs a fixed sum", "sum(-s[k] for k)", 3, admissible("1"))
    refused("not of the form", "ww(hinge)", 3, admissible())


def witness(p="1/2 1/4 1/8", **changes):
    points = [{"p": p.split(), "least": {"multiplier": "0", "points": [[], [], []]}}]
    head = {"rule": "separable_witness", "classes": 4, "best": 0, "predicted": 1}
    return head | {"scores": ["1", "1", "-1"], "counts": [1, 1, 2], "points": points} | changes


def test_witness_counts_every_class():
    assert facts("llw(hinge)", 4, witness()).upper(mpq(1, 4)) == mpq(5, 2)


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (witness(classes=5), "another class count"),
        (witness(counts=[1, 1, 1]), "add up to K"),
        (witness(scores=["1", "1", "-2"]), "not in the score set"),
        (witness(scores=["2", "0", "-1"]), "does not predict"),
        (witness("1/2 1/4 1/4"), "not a distribution"),
        (witness("1 1/4 -1/8"), "not a distribution"),
        (witness("1/4 1/2 1/8"), "must increase"),
        (witness(points=witness("1 0 0")["points"] + witness()["points"]), "must increase"),
    ],
)
def test_damaged_witness(damaged, reason):
    refused(reason, "llw(hinge)", 4, damaged)


def test_rules_need_admissibility():
    refused("bounded below", "llw(hinge)", 4, witness(), admissible=[3])
    refused(
        "bounded below", "gce(1/2)", 10, step(upgraded("pivot"), "separable_floor"), admissible=[3]
    )


def test_witness_on_the_simplex_is_the_true_excess():
    known = derived(upgraded("pivot"))
    assert (
        known.upper(mpq(1, 4))
        >= 2 * (math.hypot(5 / 8, 3 / 8) - math.sqrt(1 / 2))
        > known.lower(mpq(1, 4))
    )


def pivoted(floor):
    return next(strip for strip in floor["strips"] if "pivot" in strip)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda floor, strip: floor["strips"].pop(), "stop short"),
        (lambda floor, strip: floor["strips"].clear(), "stop short"),
        (lambda floor, strip: strip.update(to="2"), "must rise to"),
        (lambda floor, strip: strip.update(to="-1"), "must rise to"),
        (lambda floor, strip: floor.update(eps=["1/2", "1/4"]), "not a range"),
        (lambda floor, strip: floor.update(eps=["0", "1/4"]), "not a range"),
        (lambda floor, strip: floor["least"].pop(), "no entry"),
        (lambda floor, strip: strip["multipliers"].reverse(), "must rise"),
        (
            lambda floor, strip: strip["multipliers"].__setitem__(0, strip["multipliers"][1]),
            "further out",
        ),
        (
            lambda floor, strip: strip["multipliers"].__setitem__(-1, strip["multipliers"][-2]),
            "further out",
        ),
        (lambda floor, strip: strip["above"].update(scores=["1", "1"]), "pass the fixed sum"),
        (lambda floor, strip: strip["below"].update(scores=["0", "0"]), "pass the fixed sum"),
        (lambda floor, strip: strip["above"].update(line=["1", "0"]), "pass the fixed sum"),
        (lambda floor, strip: strip["above"].update(line=["1/100000", "0"]), "further out"),
        (lambda floor, strip: strip["above"].update(cuts=[]), "further out"),
        (lambda floor, strip: strip["witnesses"][0].__setitem__(0, "2"), "not inside"),
        (lambda floor, strip: strip["witnesses"][0].__setitem__(0, "1/100"), "does not reach"),
        (lambda floor, strip: pivoted(floor)["pivot"].update(line=["1", "0"], cuts=[]), None),
    ],
)
def test_damaged_floor(damage, reason):
    document = upgraded("pivot")
    floor = step(document, "separable_floor")
    damage(floor, floor["strips"][0])
    rejected(document, reason)


def floor(witnesses, **more):
    strips = [{"to": "1", "witnesses": [witnesses], **more}]
    least = [["1/2", x, ["-1/2", "1/2"]] for x in set(more.get("multipliers", "0"))]
    return {"rule": "separable_floor", "eps": ["1", "1"], "least": least, "strips": strips}


def test_floor_needs_a_psi_that_never_rises():
    assert facts("zhang(-t, t^2)", 3, floor(["1/2", "0"])).lower(mpq(1)) <= mpq(1, 8)
    refused("never to rise", "zhang(t, t^2)", 3, floor(["-1/2", "0"]))


def test_llw_is_spared_that_only_at_a_multiplier_of_zero_or_less():
    """Here phi falls at 0, so the best multiplier is positive, and the bound would be false."""
    low = {"scores": ["-1", "1"], "line": ["1", "0"], "cuts": []}
    high = {"scores": ["-1/2", "1/4"], "line": ["1/4", "0"], "cuts": []}
    proof = floor(["-1/2", "1/2"], below=low, above=high, multipliers=["0", "2"])
    refused("never to rise", "llw((1 - t)^2) on sum-zero,[-1,2]", 3, proof)


def test_floor_with_a_sum_needs_convex_terms():
    fence = {"scores": ["0", "0"], "line": ["0", "0"], "cuts": []}
    ends = {"below": fence, "above": fence, "multipliers": ["0", "0"]}
    refused("convex", "llw(sigmoid)", 3, floor(["1", "-1"], **ends))


@pytest.mark.parametrize("classes", [2, 3, 4, 10, "all"])
def test_strips_start_at_or_before_every_distribution(classes):
    for count in (3, 50) if classes == "all" else [classes]:
        for gap in map(mpq, ("1/100", "1/4", "3/4")):
            level = (1 + gap) / count
            assert pair(gap, first_share(classes, gap))[1] <= max(level - gap, 0) or count == 2
            assert pair(gap, mpq(1)) == ((1 + gap) / 2, (1 - gap) / 2)


def test_line_over_the_other_classes_holds_for_each_count():
    terms, corners = (
        Terms(separable(problem("llw(squared)"))),
        [(mpq(1, 4), mpq(0)), (mpq(1, 2), mpq(1, 4))],
    )
    ten, every = Strip(terms, 10, corners), Strip(terms, "all", corners)
    assert (ten.most, ten.number, every.number) == (mpq(1, 2), 8, mpq(1, 2))
    line = {"line": ["1", "2"], "cuts": []}
    assert ten.overshoots(1, mpq(0), line) == [mpq(19, 2), mpq(17, 2)]
    with pytest.raises(Rejected, match="large K"):
        every.overshoots(1, mpq(0), line)


def test_negative_scores_keep_their_interval():
    form = separable(problem('ova(exp) on {"max": "0", "sum": "-3"}'))
    assert form.interval.lo < -3 and form.interval.hi == 0


def test_fence_must_hold_at_every_corner():
    corners = [(mpq(1, 4), mpq(0)), (mpq(1, 2), mpq(1, 4))]
    strip = Strip(Terms(separable(problem("llw(squared)"))), 10, corners)
    strip.check_fence(1, mpq(0), {"scores": ["0", "0"], "line": ["-1", "10"], "cuts": []})
    with pytest.raises(Rejected, match="pass the fixed sum"):
        strip.check_fence(1, mpq(0), {"scores": ["0", "0"], "line": ["-1", "11"], "cuts": []})


def test_only_llw_is_spared_a_psi_that_never_rises():
    low = {"scores": ["-1", "1/2"], "line": ["1/2", "0"], "cuts": []}
    high = {"scores": ["0", "0"], "line": ["0", "0"], "cuts": []}
    proof = floor(["-1/2", "1/2"], below=low, above=high, multipliers=["-1", "0"])
    refused("never to rise", "zhang(t, t^2) on sum-zero,[-1,2]", 3, proof)


@pytest.mark.parametrize("shift", [0, mpq(1, 100), mpq(-1, 100)])
def test_vertices_of_a_strip_with_a_pivot(shift):
    """The bound of the manual in floats, for gce(1/2). The pivot may lie inside a cell."""
    proof = pivoted(step(upgraded("pivot"), "separable_floor"))
    ends, given = [mpq(x) for x in proof["multipliers"]], proof["pivot"]
    pivot, side = mpq(given["multiplier"]) + shift, 1 if given["serves"] == "above" else -1
    strip = Strip(Terms(separable(problem("gce(1/2)"))), 10, [(mpq(1, 2), mpq(1, 4))])
    strip.check_fence, strip.overshoots = lambda *_: None, lambda *_: [mpq(1, 3)]
    h = {(mpq(3, 8), x): x * x for x in [*ends, pivot]}
    expected = []
    for cell, scores in zip(pairwise(ends), proof["witnesses"], strict=True):
        s, t = map(mpq, scores)
        for x in set(cell):
            own = pivot if min(side * (end - pivot) for end in cell) >= 0 else x
            risk = -math.sqrt(s) - math.sqrt(t) / 2 + x * (s + t) + (x - own) / 3
            expected.append(float(2 * own * own - risk))
    found = _vertices(strip, proof | {"pivot": given | {"multiplier": str(pivot)}}, h)
    assert [float(bound) for _, bound in found] == pytest.approx(expected)
