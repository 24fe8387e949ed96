"""The rule `gain`: what it proves, each hypothesis alone, and damaged steps."""

import copy
import random
from functools import cache

import pytest
from gmpy2 import mpq
from proofs import facts, problem, refused
from sampling import sampled_excess

from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.pointwise.admissible import admit
from rigorous_calib._search.separable.groups import worst
from rigorous_calib._search.separable.terms import FloatTerms
from rigorous_calib._search.theorems.gain.floors import Gain
from rigorous_calib._search.theorems.parabolas import FellShort, best_parabola
from rigorous_calib._trusted.separable.terms import recognised


def start(loss, classes):
    draft = Draft.of(problem(loss, classes))
    assert admit(draft, classes)
    return draft, Gain(draft, Budget())


@cache
def _found(loss, classes, constant):
    draft, gain = start(loss, classes)
    gain.add(draft, mpq(constant), mpq(1), Budget())
    return draft.steps[-1]


def found(loss, classes, constant):
    return copy.deepcopy(_found(loss, classes, constant))


def strip(to, mean="1/2", stretches=(), leaps=()):
    return {"to": to, "mean": mean, "stretches": list(stretches), "leaps": list(leaps)}


def parabola(constant, *strips, **more):
    return {"rule": "gain", "constant": constant, "end": "1", "strips": list(strips), **more}


def floor(knots, *strips, **more):
    return {"rule": "gain", "floor": knots, "strips": list(strips), **more}


GCE = "gce(7/10)", "all", "1/2"
FOCAL = "focal(2)", "all", "1/15"
LLW = "llw(exp)", 3, "3/10"
SMOOTHED = "label_smoothing(1/10)", 10, "1/4"
BENT = "softmax - max(q[y] - 9/10, 0)^2", "all", "1/4"  # not convex near 1
OVA = "ova(exp)", 5, "1/4"
SHORT = [["1/8", "1"]]  # a move that is far from the best


@pytest.mark.parametrize(
    ("loss", "classes", "best"),
    [
        ("focal(2)", 1000, 0.111458),
        ("gce(1/2)", "all", 0.585786),
        ("softmax + 2*mae", 100, 1.65756),
        ("(1-q[y]) + (1-q[y])^2/2", "all", 0.625),
        ("llw(exp)", 10, 0.276761),
        ("llw(squared)", 3, 0.702766),
    ],
)
def test_constant_is_within_a_tenth_of_the_best(loss, classes, best):
    draft, gain = start(loss, classes)
    _, claim = best_parabola(draft, gain, mpq(1), Budget())
    assert 0.9 * best <= claim.bound[1] <= best


@pytest.mark.parametrize("case", [GCE, FOCAL, LLW, SMOOTHED, BENT, OVA])
def test_step_gives_its_parabola_and_no_larger_one(case):
    loss, classes, constant = case
    ((bound, on),) = facts(loss, classes, found(*case)).bounds
    assert (bound[1], on.lo, on.hi) == (mpq(constant), 0, 1)
    refused("falls short", loss, classes, found(*case) | {"constant": "2"})


def test_proof_does_not_grow_with_the_classes():
    few, many = (len(found("focal(2)", classes, "1/15")["strips"]) for classes in (10, 10**9))
    assert many <= few + 35


@pytest.mark.parametrize(
    ("loss", "classes", "reason"),
    [
        ("ww(hinge)", 3, "not of the form"),
        ("cs(logistic)", 3, "not of the form"),
        ("entry(y,1,2,5)*softmax", 3, "not of the form"),
        ("llw(exp) on sum-zero,[-1,1]", 3, "no room to rise"),
        ("q[y]*(q[y] - 3/5)^2", 3, "never to rise"),
        ("llw(t^2)", 3, "rise at 0"),
    ],
)
def test_loss_outside_the_scope(loss, classes, reason):
    refused(reason, loss, classes, parabola("1/100"))


def test_rule_needs_admissibility():
    refused("bounded below", "gce(7/10)", "all", found(*GCE), admissible=())


@pytest.mark.parametrize(
    ("loss", "classes"),
    [
        ("-log(min(q[y], 0.3))", 3),
        ("softmax + sum(max(q[k] - 2/5, 0) for k)", 3),
        ("sum(q[k]^2 for k) - (q[y] - 1/3)^3", 3),
        ("ova(sigmoid)", 3),
        ("zzh(exp)", 3),
    ],
)
def test_no_parabola_for_a_loss_that_is_not_calibrated(loss, classes):
    draft, gain = start(loss, classes)
    with pytest.raises(FellShort):
        gain.add(draft, mpq(1, 10**4), mpq(1), Budget().at_most(0.3))


def test_stretch_may_not_cross_a_kink():
    step = parabola("1/100", strip("1/2", stretches=SHORT))
    assert facts("softmax + sum(max(q[k] - 4/5, 0) for k)", 2, step).bounds
    refused("kink", "softmax + sum(max(q[k] - 1/2, 0) for k)", 2, step)


def test_stretch_needs_a_finite_curvature():
    step = parabola("1/100", strip("1/2", stretches=SHORT))
    refused("curvature", "softmax + sum(abs(q[k] - 1/2)^(3/2) for k)", 2, step)


def test_step_must_stay_in_the_simplex():
    """With no room, mae would get more than its eps/K."""
    line = [["0", "0"], ["1", "1/3"]]
    refused("leaves", "mae", 10, floor(line, strip("1/2", stretches=[["1/3", "1"]])))
    refused("not inside", "mae", 10, floor(line, strip("1/2", leaps=[["1/3", "1"]])))


def test_leap_needs_convex_terms():
    step = floor([["1/2", "1/100"]], strip("1/2", leaps=SHORT))
    assert facts("gce(1/2)", 2, step).floors
    refused("convex", "gce(2)", 2, step)


def test_leap_sees_a_kink_that_both_pieces_spell_alike():
    """The norm is sqrt(3) |t - 1|. With a minus, the excess risk at the gap 1/100 is about 1/10."""
    norm = "sqrt((s[k] - 1)^2 + (s[k]*sqrt(2) - sqrt(2))^2)"
    convex, bent = (f"-s[y] + sum(s[k]^2 {way} 6*{norm} for k) on sum-zero" for way in "+-")
    assert facts(convex, 2, floor([["1/2", "1/50"]], strip("0", leaps=SHORT))).floors
    refused("convex", bent, 2, floor([["1/100", "20"]], strip("0", leaps=[["5", "1"]])))


def test_only_the_first_stretch_reaches_the_gap_zero():
    refused("falls short", "softmax", 2, parabola("1/100", strip("1/2", leaps=SHORT)))
    second = [["1/16", "0"], *SHORT]
    refused("falls short", "softmax", 2, parabola("1/100", strip("1/2", stretches=second)))


def test_parabola_of_a_stretch_gives_no_line():
    line = [["0", "0"], ["1", "1/100"]]
    refused("falls short", "softmax", 2, floor(line, strip("1/2", stretches=SHORT)))


def test_floor_is_tested_at_its_knots():
    moves = strip("1/2", leaps=SHORT)
    assert facts("softmax", 2, floor([["1/4", "0"], ["1/2", "1/20"], ["1", "1/5"]], moves)).floors
    bulging = [["1/4", "0"], ["1/2", "1/5"], ["1", "1/5"]]
    refused("falls short", "softmax", 2, floor(bulging, moves))


def test_floor_at_the_gap_one_needs_a_move():
    refused("no move", "softmax", 2, floor([["1", "100"]], strip("1/2")))


@pytest.mark.parametrize(
    "knots", [[["1/2", "1/50"], ["1", "0"]], [["1/2", "0"], ["1/2", "1/50"]], [["2", "0"]]]
)
def test_floor_must_rise_inside_the_range(knots):
    refused("does not rise", "softmax", 2, floor(knots, strip("1/2", leaps=SHORT)))


def test_least_mean_depends_on_the_classes():
    """llw(exp) has 0.3 eps^2 at three classes, and not at ten."""
    refused("falls short", "llw(exp)", 10, found(*LLW))
    refused("falls short", "llw(exp)", "all", found(*LLW))


def test_link_line_must_pass_through_zero_for_every_count():
    step = found(*FOCAL)
    step["link"]["line"][0] = "1/1000000000"
    refused("large K", "focal(2)", "all", step)


def test_link_needs_convex_terms():
    step = found(*BENT)
    del step["convex_to"]
    refused("convex", *BENT[:2], step)


def test_swap_must_reach_the_aim_past_the_convex_part():
    refused("a swap", *BENT[:2], found(*BENT) | {"convex_to": "51/100"})


def test_tail_without_a_mean_needs_a_rising_leverage():
    """t |psi'| falls for 1/q, so a low tie of probable classes need not be worth raising."""
    tail = {"to": "1/64", "reach": "1/8", "drag": "1/2", "constant": "1/100"}
    proofs = [[["exact"]]] * 4
    step = parabola("1/100", near=tail | {"proofs": proofs})
    refused("stop short of the highest", "gce(1/2)", "all", step)
    refused("fails on an interval", "1/q[y]", "all", step)
    refused("not affine", "gce(1/2) + sum(q[k]^2 for k)", "all", step)
    refused("kink in a tail", "gce(1/2) + max(1/100 - q[y], 0)", "all", step)


def _set(*path):
    def damage(step):
        *keys, last, value = path
        for key in keys:
            step = step[key]
        if value is None:
            del step[last]
        else:
            step[last] = value

    return damage


@pytest.mark.parametrize(
    ("case", "damage", "reason"),
    [
        (GCE, _set("constant", "0"), "does not rise"),
        (GCE, _set("end", "2"), "does not rise"),
        (GCE, _set("strips", -1, None), "stop short of the highest"),
        (GCE, _set("strips", 1, "to", "1/100000000"), "must rise to the highest"),
        (GCE, _set("strips", -1, "mean", "499/1000"), "no room to rise"),
        (GCE, _set("strips", 0, "mean", "1/100000000"), "the link fails"),
        (GCE, _set("strips", 0, "mean", "0"), "a mean is not"),
        (GCE, _set("strips", -1, "leaps", []), "stop short of the largest gap"),
        (GCE, _set("strips", 0, "stretches", 0, 0, "0"), "must rise from 0"),
        (GCE, _set("link", None), "the link fails"),
        (GCE, _set("link", "leverage", "0"), "it fails"),
        (GCE, _set("near", "reach", "1"), "between 0 and 1"),
        (GCE, _set("near", "drag", "3/4"), "out of range"),
        (GCE, _set("near", "drag", "1/1000000"), "it fails"),
        (GCE, _set("near", "constant", "100"), "it fails"),
        (GCE, _set("near", "constant", "1/4"), "a tail falls short"),
        (GCE, _set("near", "to", "1/2"), "inside the simplex"),
        (SMOOTHED, _set("link", "line", ["0", "0"]), "it fails"),
        (BENT, _set("convex_to", "1/2"), "convex_to"),
        (LLW, _set("far", None), "not an object"),
        (LLW, _set("far", "reach", "1"), "it fails"),
        (LLW, _set("far", "constant", "1/4"), "a tail falls short"),
        (LLW, _set("link", {}), "on the simplex"),
        (OVA, _set("near", None), "no lower end"),
        (OVA, _set("near", "constant", "1000"), "it fails"),
    ],
)
def test_damaged_step_is_rejected(case, damage, reason):
    step = found(*case)
    damage(step)
    refused(reason, *case[:2], step)


def test_strips_for_every_count_start_at_zero():
    refused("leaves", "gce(7/10)", "all", parabola("1/100", strip("1/2", stretches=SHORT)))


def test_mean_of_a_tail_needs_the_link():
    case = "softmax + sum(q[k]^2 for k)", "all", "1/10"
    step = found(*case)
    assert mpq(step["near"]["mean"]) < mpq(1, 2)
    step["link"]["leverage"] = "10"
    step["strips"] = []
    refused("the link fails", *case[:2], step)


def test_far_tail_must_stay_in_the_score_set():
    tail = {"reach": "2", "drag": "1/2", "constant": "1", "proofs": []}
    refused("leaves", "llw(exp) on sum-zero,[-1,inf]", 3, parabola("1/100", far=tail))


def _random_loss(draw):
    falling = ["softmax", "mae", "focal(2)", "gce(1/2)", "gce(3)", "(1 - q[y])^3", "q[y]^(-1/2)"]
    penalties = ["0", "0", "sum(q[k]^2 for k)", "-sum(q[k]^2 for k)", "-sum(log(q[k]) for k)/9"]
    parts = [*draw.sample(falling, 2), draw.choice(penalties)]
    return " + ".join(f"{draw.randint(1, 9)}/4*({part})" for part in parts)


@pytest.mark.parametrize("seed", (1, 3))
def test_parabola_is_under_sampled_excess_risks(seed):
    draw = random.Random(seed)
    loss = _random_loss(draw)
    draft, gain = start(loss, 3)
    _, claim = best_parabola(draft, gain, mpq(1), Budget())
    for p in [(0.6, 0.4, 0), (0.4, 0.2, 0.4), (0.9, 0.05, 0.05)]:
        assert claim.bound[1] * (p[0] - p[1]) ** 2 <= sampled_excess(loss, p, [1], draw) + 1e-4


@pytest.mark.parametrize(("loss", "classes"), [("gce(7/10)", 30), ("llw(squared)", 5)])
def test_floor_is_under_the_worst_distribution_found(loss, classes):
    draft, gain = start(loss, classes)
    gain.add_floor(draft, ((mpq(1, 4), mpq(9)),), Budget())
    seen = worst(FloatTerms(recognised(draft.known, classes)), classes, 0.25, 0).excess
    assert seen / 2 <= draft.known.lower(mpq(1, 4)) <= seen
