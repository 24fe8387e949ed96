"""A search that overruns, outgrows memory or meets extreme numbers still ends with an answer."""

import tracemalloc
from fractions import Fraction
from importlib import import_module
from itertools import count
from math import inf
from types import SimpleNamespace

import numpy as np
import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._cli.main import main
from rigorous_calib._language import read_loss
from rigorous_calib._search import budget as budgets
from rigorous_calib._search import guard
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.fractions import simplest_between
from rigorous_calib._search.pointwise import arrays
from rigorous_calib._search.pointwise.oracles import forget, oracle_for
from rigorous_calib._trusted.claims.rules import termwise
from rigorous_calib._trusted.problem.problem import Problem


def problem(loss, classes, scores=None):
    read = read_loss(loss, scores)
    return Problem(read.formula, read.scores, classes)


@pytest.fixture
def clock(monkeypatch):
    """Budgets see this time. It starts before every deadline."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(budgets, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def endless(clock):
    """A round of a search that outlasts any budget, and never looks at it."""

    def endless(*_, **__):
        clock.now = 1e15
        for n in count(2):
            simplest_between(mpq(1, n + 1), mpq(1, n))

    return endless


def test_overtime_counts_from_ctrl_c_and_leaves_out_checking(clock):
    budget = Budget(100)
    share = budget.at_most(50)
    clock.now = 10
    assert share.overdue == 0
    budget.interrupted.set()
    assert budget.overdue == 0
    clock.now = 11
    with share.excused():
        clock.now = 20
        assert budget.overdue == 0
    clock.now = 22
    assert budget.overdue == share.overdue == 3


def test_ctrl_c_ends_a_search_that_never_looks(clock, endless):
    budget = Budget()
    budget.interrupted.set()
    assert budget.overdue == 0
    with pytest.raises(guard.Stopped, match="interrupted"):
        guard.guarded(endless, budget)


def test_step_that_is_being_added_is_finished(endless, monkeypatch):
    looks, apply, cut = [], termwise.apply, guard._cut
    monkeypatch.setattr(guard, "_cut", lambda *args: looks.append(cut(*args)))

    def slow(step, known):
        while len(looks) < 10:
            found = list(apply(step, known))
        return found

    monkeypatch.setattr(termwise, "apply", slow)
    draft = Draft.of(problem("ww(hinge)", 3))
    with pytest.raises(guard.Stopped):
        guard.guarded(lambda: endless(draft.add([{"rule": "termwise"}])), Budget(-10))
    assert draft.steps == [{"rule": "termwise"}]


def test_step_that_is_only_tried_is_given_up(monkeypatch):
    apply = termwise.apply
    monkeypatch.setattr(termwise, "apply", lambda *args: [list(apply(*args)) for _ in count()])
    draft = Draft.of(problem("ww(hinge)", 3))
    with pytest.raises(guard.Stopped):
        guard.guarded(lambda: draft.accepts({"rule": "termwise"}), Budget(-10))
    assert draft.steps == []


@pytest.mark.parametrize(
    ("place", "command"),
    [
        ("cover.method.cover", "bound llw(exp) -K 3 --eps 1/4"),
        ("enclosure.serving", "bound ww(sigmoid) -K 60 --eps 1/4"),
        ("claims.binary.oracle_for", "binary softmax --eps 1/4"),
        ("cover.refinement._Refinement", "curve ww(hinge) -K 3 --tol 0.1"),
        ("cover.refinement._Refinement", "risk ww(hinge) -K 3 --excess 0.01"),
        ("paper.conditions.add_facts", "conditions llw(exp)"),
    ],
)
def test_command_certifies_what_it_has(place, command, endless, monkeypatch, tmp_path, capsys):
    module, _, name = f"rigorous_calib._search.{place}".rpartition(".")
    monkeypatch.setattr(import_module(module), name, endless)
    status = main([*command.split(), "-o", str(tmp_path / "c.json")])
    assert status == (0 if command.startswith("conditions") else 3)
    assert "time ran out" in capsys.readouterr().out
    assert rc.verify(tmp_path / "c.json").conclusion


def test_upper_bound_is_still_given_after_a_cover_is_cut_off(endless, monkeypatch):
    monkeypatch.setattr("rigorous_calib._search.cover.method.cover", endless)
    monkeypatch.setattr(guard.shortfall_of, "__defaults__", (inf,))  # only the cover is overdue
    result = rc.delta_max("llw(exp)", 3, "1/4")
    assert (result.lower, result.stopped) == (0, "timeout")
    assert result.upper < 1


def test_claim_that_is_cut_off_is_undecided(endless, monkeypatch):
    monkeypatch.setattr("rigorous_calib._search.theorems.move.method.calibrate", endless)
    result = rc.prove("calibrated", "softmax", 3)
    assert (result.verdict, result.reason) == ("undecided", "time ran out")


def test_time_can_run_out_before_anything_is_proved(endless, monkeypatch, capsys):
    monkeypatch.setattr("rigorous_calib._search.claims.risk.require_admissible", endless)
    assert main(["risk", "softmax", "-K", "3", "--excess", "0.01"]) == 3
    assert "nothing was proved: time ran out" in capsys.readouterr().err


def descend(loss, classes, rows):
    forget()
    p = np.random.default_rng(0).dirichlet(np.ones(classes), rows)
    oracle = oracle_for(problem(loss, classes, "[-3,3]"))
    tracemalloc.start()
    try:
        risks = (oracle.descend(p, 1, 1e-9).losses * p).sum(1)
        return risks, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        forget()


@pytest.mark.parametrize("loss", ["focal(2)", "ww(logistic)", "ww(hinge) + softmax"])
def test_sparse_matrices_and_short_parts_give_the_same_minima(loss, monkeypatch):
    whole, _ = descend(loss, 4, 6)
    monkeypatch.setattr(arrays, "_DENSE_ENTRIES", 0)
    monkeypatch.setattr(arrays, "MOST_FLOATS", 2000)
    assert descend(loss, 4, 6)[0] == pytest.approx(whole, abs=1e-7)


def test_pool_of_scores_takes_no_room_for_hessians():
    assert descend("focal(2)", 20, 1)[1] < 6000 * 20**3 * 8 / 4


@pytest.mark.parametrize(
    ("loss", "classes", "scores", "same"),
    [
        ("(1-s[y])^2 + sparsemax(s[k] for k != y)", 2, "simplex", "(1-s[y])^2 + 1 - s[y]"),
        ("(1-s[y])^2 + abs(log(s[y]))/4", 2, "simplex", "(1-s[y])^2 - log(s[y])/4"),
        ("ww(logistic)", 2, "[-1e400,1e400]", "ww(logistic)"),
    ],
)
def test_awkward_spelling_has_the_value_of_the_plain_one(loss, classes, scores, same):
    result = rc.delta_max(loss, classes, "1/4", scores=scores)
    plain = rc.delta_max(same, classes, "1/4", scores=scores.replace("1e400", "100"))
    assert result.stopped is None
    assert max(result.lower, plain.lower) <= min(result.upper, plain.upper)


def test_huge_multiple_of_a_piecewise_linear_loss_is_exact():
    plain, huge = (rc.delta_max(f"{n}*ww(hinge)", 3, "1/2") for n in ("1", "1e50"))
    assert huge.lower == huge.upper == plain.lower * 10**50 > 0


def test_tiny_eps_gets_an_upper_bound():
    assert rc.delta_max("llw(exp)", 3, "1e-600").upper <= Fraction(1, 10**9)


def test_loss_past_the_range_of_floats_gets_a_reason():
    result = rc.delta_max("exp(1000)*ww(logistic)", 2, "1/4")
    assert result.stopped == "stalled"
    assert "too large or too small" in result.shortfall


def test_result_too_long_to_state_is_refused():
    with pytest.raises(rc.InputError, match="over 1000 characters"):
        rc.conditions("llw(exp)", eps="1e-900")
