"""entmax as an atom, and as a decoupled loss that is least over a common shift."""

import random
from fractions import Fraction

import pytest
from formula_values import entmax, value
from gmpy2 import mpq
from proofs import accepted, alone, problem, rejected
from sampling import document, sampled_excess

import rigorous_calib as rc
from rigorous_calib._search.pointwise.models import graph_of
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.ranges import span
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.rewrites.atoms.entmax import Entmax
from rigorous_calib._trusted.separable.shifts import unshifted

POWERS = ["11/10", "4/3", "3/2", "2", "5/2", "3", "7"]


@pytest.mark.parametrize("a", POWERS)
def test_value_is_enclosed_tightly(a):
    draw, atom = random.Random(a), Entmax(mpq(a))
    for _ in range(10):
        u = [mpq(draw.randint(-20, 20), 20) for _ in range(draw.randint(1, 5))]
        found = atom.at([*u, NEG_INF])
        assert abs(float(found.lo) - entmax(list(map(float, u)), float(atom.a))) < 1e-9
        assert 0 <= found.hi - found.lo < 1e-18
        weights = [draw.randint(0, 3) + (k == 0) for k in range(len(u))]
        d = [mpq(w, sum(weights)) for w in weights]
        assert sum(x * y for x, y in zip(d, u, strict=True)) + atom.bonus(d) <= found.hi
    assert atom.at([INF, mpq(0)]).lo is INF


def test_rough_bisection_still_encloses(monkeypatch):
    u = [mpq(1, 3), mpq(0), mpq(-1, 7)]
    fine = Entmax(mpq(3, 2)).at(u)
    for halvings in range(5):
        monkeypatch.setattr("rigorous_calib._trusted.rewrites.atoms.entmax._HALVINGS", halvings)
        rough = Entmax(mpq(3, 2)).at(u)
        assert rough.lo <= fine.lo and fine.hi <= rough.hi


def test_power_2_is_sparsemax():
    assert problem("entmax(2)") == problem("entmax(2, s) - s[y]") == problem("sparsemax")


@pytest.mark.parametrize("a", ["1", "1/2", "1001/1000", "K", ["+", "1", "1"]])
def test_file_with_a_bad_power_is_refused(a):
    proof = document(rc.prove("calibrated", "entmax(3/2)", "all"))
    proof["statement"]["loss"][1][-1] = a
    rejected(proof, "entmax needs|not a fraction")


def test_core_alone_refuses_the_atom():
    given = graph_of(problem("entmax(3/2)"), (1, 1, 1), "scores").step
    plain = {key: x for key, x in given.items() if key != "rewrites"} | {"rule": "graph"}
    assert alone("entmax(3/2)", 3, given).facts
    with pytest.raises(Rejected, match="needs the rule"):
        alone("entmax(3/2)", 3, plain)


@pytest.mark.parametrize(
    "loss",
    ["sparsemax", "entmax(3) + K", "2*entmax(4/3, s/3 + 1) - 2 s[y]/3", "entmax(3/2, s - s[y])"],
)
def test_loss_is_the_least_over_shifts(loss):
    draw, (psi, phi), offsets = random.Random(loss), unshifted(problem(loss)), []
    for _ in range(3):
        s = [mpq(draw.randint(-10, 10), 10) for _ in range(3)]

        def shifted(c, s=s):
            return span(psi, s[0] - c).lo + sum(span(phi, x - c).lo for x in s)

        lo, hi = mpq(-20), mpq(20)
        for _ in range(40):
            middle = (lo + hi) / 2
            lo, hi = (
                (lo, middle) if shifted(middle + mpq(1, 10**12)) > shifted(middle) else (middle, hi)
            )
        offsets.append(value(problem(loss).loss, list(map(float, s)), 0) - float(shifted(lo)))
    assert max(offsets) - min(offsets) < 1e-9


@pytest.mark.parametrize(
    ("reason", "loss"),
    [
        ("cannot be shifted", "sparsemax on [0,1/4]"),
        ("just one", "sparsemax + max(s) - min(s)"),
        ("not entmax$", "max(s) - s[y]"),
        ("apart", "sparsemax(s[k] for k != y) - s[y]"),
        ("apart", "sparsemax(s[k] + [k != y] for k) - s[y]"),
        ("b > 0", "sparsemax(-s) + s[y]"),
        ("b > 0", "sparsemax(s + abs(s)) - s[y]"),
        ("positive weight", "-sparsemax"),
        ("less the true score", "sparsemax(s) - s[y]/2"),
        ("less the true score", "sparsemax + abs(s[y])"),
    ],
)
def test_each_hypothesis(reason, loss):
    with pytest.raises(Rejected, match=reason):
        unshifted(problem(loss))


def test_certificate_does_not_serve_bounded_scores():
    proof = document(rc.prove("delta_max >= eps^2/4", "sparsemax", "all"))
    assert accepted(proof).verdict == "proved"
    proof["statement"]["scores"] = {"min": "0", "max": "1/4"}
    rejected(proof, "not of the form")


@pytest.mark.parametrize("classes", [10, 1000])
@pytest.mark.parametrize(
    ("loss", "eps", "true"),
    [("sparsemax", "1/10", "1/400"), ("entmax(3/2)", "1/4", "0.02218502214")],
)
def test_values(loss, eps, true, classes):
    bound = rc.delta_max(loss, classes, eps, "1e-9")
    assert bound.stopped is None and abs(bound.lower - Fraction(true)) < 2e-9


@pytest.mark.parametrize("a", ["3/2", "7/4"])
def test_bound_down_to_zero_for_every_k(a):
    assert rc.prove("delta_max >= eps^2/4", f"entmax({a})", "all")


def test_counterexample_at_many_classes_has_its_risk():
    found = rc.prove("delta_max >= eps^2/3", "sparsemax", 1000).counterexample
    assert (found.eps, found.risk, found.excess) == (1, Fraction(1, 4), Fraction(1, 4))


@pytest.mark.parametrize("a", POWERS[:-1])
def test_calibrated_and_no_sampled_excess_is_lower(a):
    draw = random.Random(a)
    b, eps = draw.randint(1, 3), Fraction(draw.randint(3, 6), 10)
    loss = f"entmax({a}, {b} s) - {b} s[y]"
    assert rc.prove("calibrated", loss, "all")
    second = (1 - eps) * Fraction(draw.randint(7, 10), 20)
    sampled = sampled_excess(loss, [second + eps, second, 1 - eps - 2 * second], [1], draw)
    assert 0 < rc.delta_max(loss, "all", eps, "1e-3").lower <= sampled + 1e-3
