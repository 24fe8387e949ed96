"""What the files for every K say, and what is refused. No test here needs Coq."""

import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._coq.calculus import bernstein, shapes
from rigorous_calib._coq.script import Script
from rigorous_calib._coq.theorems.choice import Theorems
from rigorous_calib._trusted.checker.conclusion import problem_of
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO

from .running import STORED, exported, theorem

EVERY = "forall K, (2 <= K)%nat ->"
BOUND = "forall eps, 0 < eps <= 1 -> Rbar_le (bound K eps) (delta_max K eps)"
THEOREMS = {
    "theorem-5-11": f"({EVERY} admissible K /\\ {BOUND}) /\\ admissible 2.",
    "atlas-sparsemax-rate-all": (
        f"({EVERY} admissible K /\\ {BOUND}) /\\ (admissible 2 /\\ forall c, ({EVERY} forall eps, "
        "0 < eps <= 1 -> Rbar_le (c * (eps ^ 2)) (delta_max K eps)) -> c <= 1/4)."
    ),
    "atlas-focal-calibrated-all": (
        f"(0 <= param_gamma <= 5 -> {EVERY} admissible K /\\ "
        "forall eps, 0 < eps <= 1 -> Rbar_lt 0 (delta_max K eps))."
    ),
    "condition-7-exp": (
        "(forall K s y, loss K s y = sum (others K y) (fun k => phi (s k))) /\\ condition7."
    ),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_is_the_statement(name, tmp_path):
    text = exported(name, tmp_path)
    assert theorem(text) == THEOREMS[name]
    assert len(text.split("(* The definitions end here")[0].strip().splitlines()) <= 40


def test_lower_end_of_a_rate_is_its_bound(tmp_path):
    text = exported("atlas-smoothing-rate-all", tmp_path)
    assert "R := (4501/10000) * (((1 - param_a) ^ 2) * (eps ^ 2))." in text
    assert "(0 <= param_a <= 0 -> admissible 2 /\\ forall c," in theorem(text)


def theorems_of(name):
    return Theorems(Script(40), problem_of(rc.verify(STORED / f"{name}.json").statement), False)


@pytest.mark.parametrize(
    ("name", "reached", "too_large"),
    [
        ("atlas-softmax-rate-all", "1/2", "501/1000"),
        ("atlas-ova-exp-rate-all", "1", "1001/1000"),
        ("atlas-llw-exp-rate-all", "1/4", "251/1000"),
        ("atlas-gce-07-rate-all", "548/1000", "55/100"),
    ],
)
def test_no_proof_is_written_for_more_than_the_best_constant(name, reached, too_large):
    theorems = theorems_of(name)
    assert theorems.bounded(("*", mpq(reached), ("^", "eps", mpq(2))))
    with pytest.raises(rc.Unexportable):
        theorems.bounded(("*", mpq(too_large), ("^", "eps", mpq(2))))


@pytest.mark.parametrize("name", ["atlas-ova-hinge-calibrated-3", "atlas-ww-hinge-calibrated-3"])
def test_no_proof_is_written_that_an_inconsistent_loss_is_calibrated(name):
    with pytest.raises(rc.Unexportable):
        theorems_of(name).calibrated()


def test_polynomial_that_touches_zero_at_a_closed_end_is_not_positive():
    closed, opened = ([bernstein.Variable("x", shapes.Span(ZERO, ONE, x))] for x in (True, False))
    assert bernstein.positive({(1,): ONE}, closed, is_strict=True) is None
    assert bernstein.positive({(1,): ONE}, closed, is_strict=False)
    assert bernstein.positive({(1,): ONE}, opened, is_strict=True)


def test_nested_kinks_are_found():
    clipped = ("min", mpq(2), ("max", ZERO, ("+", ONE, "t")))
    ends = [piece[:2] for piece in shapes.pieces(clipped, shapes.REALS)]
    assert ends == [(NEG_INF, -1), (-1, 1), (1, INF)]
