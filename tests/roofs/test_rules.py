"""Each hypothesis of the rules for upper bounds, broken alone."""

import pytest
from gmpy2 import mpq
from proofs import bound, ceiling, extend, facts, refused

from rigorous_calib._trusted.claims.facts import Idle, Roof, Zero
from rigorous_calib._trusted.errors import Rejected

TERMS, REDUCTIONS = ({"rule": "idle", "form": form} for form in ("terms", "reductions"))
TIE = {"rule": "tie", "form": "terms"}


@pytest.mark.parametrize(
    ("loss", "step"),
    [(loss, TERMS) for loss in ("softmax", "focal(2)", "ova(hinge)", "1 - q[y]^3")]
    + [(loss, REDUCTIONS) for loss in ("ww(hinge)", "cs(logistic)", "sparsemax", "softmax")],
)
def test_idle(loss, step):
    assert facts(loss, "all", step).every(Idle)


@pytest.mark.parametrize(
    ("reason", "loss", "step"),
    [
        ("phi must be constant", "mae + sum(q[k]^3 for k)", TERMS),
        ("not as on the simplex", "llw(hinge)", TERMS),
        ("depends on K", "K*mae", TERMS),
        ("non-increasing", "(q[y] - 1/3)^2", TERMS),
        ("not free", "ww(exp) on [0,1]", REDUCTIONS),
        ("not free", "llw(exp)", REDUCTIONS),
        ("mentions K", "K*ww(hinge)", REDUCTIONS),
        ("least at -infinity", "ww((1 + t)^2)", REDUCTIONS),
        ("least at -infinity", "cs(abs(1 + t))", REDUCTIONS),
        ("neither", "sum(exp(s[k] - 2*s[y]) for k != y)", REDUCTIONS),
        ("negative weight", "ww(exp) - cs(exp)/2", REDUCTIONS),
        ("keeps a share", "logsumexp(exp(s[k] - s[y]) for k)", REDUCTIONS),
        ("no finite limit", "sum(s[k] - s[y] for k)", REDUCTIONS),
    ],
)
def test_idle_is_refused(reason, loss, step):
    refused(reason, loss, 3, step)


PARABOLA = {
    "rule": "parabola",
    "form": "terms",
    "classes": 3,
    "window": ["-1/4", "1/4"],
    "end": "1/8",
    "constant": "1",
}


@pytest.mark.parametrize(
    ("step", "granted"),
    [(TERMS, 2), (TERMS, 3), (TIE, 3), (PARABOLA, 2)],
)
def test_admissibility_is_needed(step, granted):
    refused("defined and bounded below", "softmax", 3, step, admissible=(granted,))


@pytest.mark.parametrize(
    ("loss", "steps"),
    [
        ("ova(sigmoid)", [TIE]),
        ("focal(2)", [TIE]),
        ("ww(hinge)", [TIE | {"form": "margin"}]),
        ("cs(logistic)", [{"rule": "convex", "classes": 2}, TIE | {"form": "convex"}]),
    ],
)
def test_tie(loss, steps):
    assert facts(loss, 3, *steps).every(Roof) == [Roof(("delta_binary", "eps"), 0, 1, 2)]


@pytest.mark.parametrize(
    ("form", "reason"), [("terms", "convex"), ("convex", "convex"), ("margin", "a lead may")]
)
def test_a_tie_need_not_be_best(form, reason):
    refused(reason, "1 - q[y]^3", 2, TIE | {"form": form})


def test_a_convex_loss_that_names_a_class_has_no_tie():
    """delta_max = 2 eps^2, but delta_binary = 2 eps^2 - 5 eps."""
    steps = {"rule": "convex", "classes": 2}, TIE | {"form": "convex"}
    refused("names a class", "ova(squared) + 10*[y == 0]", 2, *steps)


def test_a_parabola_is_tight_for_a_quadratic_loss():
    """ova(squared) has delta_max = 2 eps^2."""
    step = PARABOLA | {"window": ["-2", "2"], "end": "1", "constant": "2"}
    assert facts("ova(squared)", 3, step).every(Roof)[0].hi == 1
    refused("too small", "ova(squared)", 3, step | {"constant": "1999/1000"})


@pytest.mark.parametrize(
    ("reason", "loss", "change"),
    [
        ("another class count", "llw(exp)", {"classes": 4}),
        ("for two classes", "ww(exp)", {"form": "margin"}),
        ("convex", "llw(sigmoid)", {}),
        ("non-increasing", "(s[y] - 1/8)^2 + sum(s[k]^2 for k)", {}),
        ("does not lie in", "llw(exp)", {"end": "3/4"}),
        ("does not lie in", "llw(exp)", {"end": "0"}),
        ("two kinks", "llw(exp(t) + abs(t))", {}),
        ("two kinks", "llw(exp)", {"window": ["1/4", "-1/4"]}),
        ("outside the window", "llw(exp)", {"window": ["1/8", "1/4"]}),
        ("leave the window", "llw(exp)", {"end": "1/2"}),
        ("leave the window", "ova(exp)", {"window": ["1/8", "1/4"]}),
        ("bend", "llw(t + t^4)", {"end": "1/1000"}),
        ("too small", "llw(exp)", {"constant": "3/8"}),
    ],
)
def test_a_parabola_is_refused(reason, loss, change):
    assert facts("llw(exp)", 3, PARABOLA).every(Roof)
    refused(reason, loss, 3, PARABOLA | change)


def roof(text, eps=("0", "1"), cuts=()):
    return {"rule": "roof", "bound": bound(text), "eps": list(eps), "cuts": list(cuts)}


def knots(*pairs):
    return tuple((mpq(eps), mpq(value)) for eps, value in pairs)


LINE = knots((0, 0), (1, 1))


@pytest.mark.parametrize(
    ("classes", "given", "step", "passes"),
    [
        (3, [ceiling(3, LINE)], roof("eps"), True),
        (3, [ceiling(3, LINE)], roof("eps^2"), False),
        (3, [ceiling(3, LINE)], roof("eps - 1e-30"), False),
        (3, [ceiling(3, knots((0, 0), ("1/2", "3/4"), (1, 1)))], roof("eps"), False),
        (3, [ceiling(3, knots((0, 0), ("1/2", "1/2")))], roof("eps"), False),
        (3, [ceiling(3, knots(("1/9", "1/9"), (1, 1)))], roof("eps"), False),
        (3, [ceiling(3, LINE)], roof("eps", cuts=["2"]), False),
        (3, [ceiling(3, LINE)], roof("eps + sqrt(eps - 1/2)"), False),
        ("all", [ceiling(2, LINE)], roof("eps"), False),
        ("all", [ceiling(2, LINE), Idle()], roof("eps"), True),
        ("all", [ceiling(3, LINE), Idle()], roof("eps"), False),
        ("all", [ceiling(2, LINE), Idle()], roof("2*eps/K"), False),
        (3, [Zero(3, mpq(1, 2))], roof("0", ("0", "1/2")), True),
        (3, [Zero(3, mpq(1, 2))], roof("0"), False),
        ("all", [Zero(3, mpq(1))], roof("0"), False),
        (3, [Roof("eps", mpq(0), mpq(1), 3)], roof("2*eps"), True),
        (3, [Roof("eps", mpq(0), mpq(1), 3)], roof("eps/2"), False),
        (3, [Roof("eps", mpq(0), mpq(1), 2)], roof("2*eps"), False),
        (3, [Roof("eps", mpq(1, 9), mpq(1), 3)], roof("2*eps"), False),
        (3, [Roof("eps", mpq(0), mpq(1, 2), 3)], roof("2*eps"), False),
    ],
)
def test_roof(classes, given, step, passes):
    known = facts("mae", classes).adding(given)
    if passes:
        assert extend(known, [step]).every(Roof)[-1].classes == classes
    else:
        with pytest.raises(Rejected, match="does not follow|cuts|defined"):
            extend(known, [step])


def test_a_roof_of_two_classes_is_not_read_with_another_class_count():
    given = ("*", "eps", ("^", "K", mpq(-1)))
    known = facts("mae", 3).adding([Roof(given, mpq(0), mpq(1), 2), Idle()])
    step = {"rule": "dominating", "given": bound("eps/K"), "bound": bound("eps/3")}
    with pytest.raises(Rejected, match="given bound"):
        extend(known, [step | {"eps": ["0", "1"], "proof": [0]}])
