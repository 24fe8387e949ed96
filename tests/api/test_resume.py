"""`output` and `resume` for claims, rates, curves and risk bounds.

Covers are cut into tiny parts, and a run is stopped at a step of its cover, not by a clock.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from threading import current_thread, main_thread

import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._api import runs
from rigorous_calib._cli.main import main
from rigorous_calib._search.budget import Budget
from rigorous_calib._search.claims import risk
from rigorous_calib._search.claims.envelope import envelope
from rigorous_calib._search.cover import floors, refinement
from rigorous_calib._search.families import family
from rigorous_calib._search.rates import ends
from rigorous_calib._search.separable.method import SEPARABLE
from rigorous_calib._search.spreading import spread_out
from rigorous_calib._trusted.checker.knots import interpolate

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "released/1"
CLAIM = ("delta_max >= 0.3749*eps^2", "llw(exp)", 3, "1/4..1")
RATE_BY_COVER = ("llw(exp)", 3, "eps^2", "1/30")
abstaining = partial(rc.curve, "softmax", 2, target="0,1; 1,0; 1/4,1/4", decode="bayes")


@pytest.fixture(autouse=True)
def tiny_parts(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, size in (("_FIRST_VERTICES", 3), ("_TASK_VERTICES", 8), ("_TASK_CORNERS", 40)):
        monkeypatch.setattr(refinement, name, size)


@contextmanager
def stopped_in_cover(when=lambda statement: True):
    """As by Ctrl-C. What a SIGKILL would have left of run.json is copied to killed.json."""
    cover = floors.cover

    def counted(draft, goal, budget, checkpoint):
        def count():
            checkpoint()
            if when(json.loads(Path("run.json").read_text())["statement"]) and not budget.spent:
                Path("killed.json").write_bytes(Path("run.json").read_bytes())
                budget.interrupted.set()

        return cover(draft, goal, budget, count)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(floors, "cover", counted)
        patch.setattr(runs, "_LEAST_PAUSE", 0)
        patch.setattr(runs, "_LONGEST_PAUSE", 0)
        yield


def cover_steps(source):
    proof = json.loads(Path(source).read_text())["proof"]
    return [step for step in proof if step["rule"] in ("cover", "refine")]


def went_on(old, new):
    before, after = cover_steps(old), cover_steps(new)
    assert rc.verify(old) and before and after[: len(before)] == before
    assert {step["rule"] for step in after[len(before) :]} == {"refine"}


def test_claim_goes_on_from_its_open_leaves():
    with stopped_in_cover(lambda statement: statement["instead"]["bound"] != "0"):
        stopped = rc.prove(*CLAIM, output="run.json")
    assert stopped.verdict == "undecided" and stopped.reason == "interrupted"
    assert " - " in stopped.instead and bytes(stopped.certificate) == Path("run.json").read_bytes()
    assert rc.prove(*CLAIM, resume=stopped, timeout=0).instead == stopped.instead
    assert rc.prove(*CLAIM, resume="killed.json", output="run.json")
    went_on("killed.json", "run.json")
    again = rc.prove(*CLAIM, resume="run.json", timeout=0)
    assert again and bytes(again.certificate) == Path("run.json").read_bytes()


def test_risk_goes_on_and_never_grows():
    asked = ("llw(exp)", 3, "0.01")
    with stopped_in_cover():
        stopped = rc.risk_bound(*asked, output="run.json")
    assert (
        stopped.shortfall
        and rc.risk_bound(*asked, resume=stopped, timeout=0).upper <= stopped.upper
    )
    done = rc.risk_bound(*asked, resume="killed.json", output="run.json")
    assert done.shortfall is None and done.upper < stopped.upper
    went_on("killed.json", "run.json")


def test_rate_goes_on_and_keeps_its_witness():
    with stopped_in_cover():
        stopped = rc.rate(*RATE_BY_COVER, output="run.json")
    done = rc.rate(*RATE_BY_COVER, resume="killed.json", output="run.json")
    assert stopped.shortfall and done.shortfall is None
    assert done.upper == stopped.upper and done.witness == stopped.witness
    went_on("killed.json", "run.json")


def test_long_cover_pauses_for_an_easier_constant_and_stays_on_top(monkeypatch):
    monkeypatch.setattr(floors, "_PATIENCE_SECONDS", 0)
    pause = floors._pause

    def then_stop(draft, budget):
        monkeypatch.setattr(floors, "_PATIENCE_SECONDS", 60)
        pause(draft, budget)
        budget.interrupted.set()

    monkeypatch.setattr(floors, "_pause", then_stop)
    monkeypatch.setattr(ends, "_EASY_TOLS", ())
    stopped = rc.rate(*RATE_BY_COVER, output="run.json")
    assert 0 < stopped.lower < stopped.upper * 29 / 30
    assert rc.rate(*RATE_BY_COVER, resume=stopped, output="done.json").shortfall is None
    went_on("run.json", "done.json")


class Counting(ThreadPoolExecutor):
    tasks = 0

    def submit(self, *arguments):
        self.tasks += 1
        return super().submit(*arguments)


def test_curve_goes_on_in_workers_and_then_narrows():
    with stopped_in_cover():
        (stopped,) = abstaining("1/30", output="run.json")
    with Counting(2) as pool:
        (done,) = abstaining("1/30", resume="killed.json", output="run.json", executor=pool)
    assert stopped.shortfall and done.shortfall is None and pool.tasks
    went_on("killed.json", "run.json")
    (finer,) = abstaining("1/60", resume=done)
    assert finer.shortfall is None and rc.verify(finer)
    for eps in (
        Fraction(n, 97) * Fraction(done.certificate.statement["upper"][-1][0]) for n in range(98)
    ):
        assert done.lower(eps) <= finer.lower(eps) <= finer.upper(eps) <= done.upper(eps)


def test_floor_that_sinks_in_one_place_stays_up_elsewhere(monkeypatch):
    """The goal has a bump, as if a sample had missed the worst distribution."""
    cover = floors.cover

    def with_late_dent(draft, goal, budget, checkpoint):
        def dent():
            goal.floor = floor

        floor = goal.floor
        goal.floor = (*floor[:-1], (floor[-1][0], floor[-1][1] + 1))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(type(goal), "observe", lambda *_: None)
            return cover(draft, goal, budget, dent)

    monkeypatch.setattr(floors, "cover", with_late_dent)
    assert abstaining("1/30").shortfall is None


def test_envelope_is_never_worse_than_the_old_curve_nor_better_than_both():
    old = tuple((mpq(e), mpq(y)) for e, y in (("0", "1/7"), ("1/3", "1/3"), ("1", "2")))
    new = tuple((mpq(e), mpq(y)) for e, y in (("0", "0"), ("1/2", "1"), ("1", "10/7")))
    for better, sign in ((min, 1), (max, -1)):
        found = envelope(old, new, better)
        for eps in {mpq(n, 101) for n in range(102)} | {eps for eps, _ in found}:
            was, other, now = (sign * interpolate(knots, eps) for knots in (old, new, found))
            assert min(was, other) <= now <= min(was, other + mpq(1, 10**7))


def test_several_curves_have_numbered_files(capsys):
    words = [
        "curve",
        "llw(hinge)",
        "ww(hinge)",
        "-K",
        "2",
        "--tol",
        "1/10",
        "-o",
        "run.json",
        "--json",
    ]
    assert main([*words, "--timeout", "0"]) == 3
    assert json.loads(capsys.readouterr().out)["written"] == ["run-1.json", "run-2.json"]
    assert main([*words, "--resume", "run.json"]) == 0
    with pytest.raises(rc.InputError, match="another problem"):
        rc.curve(["ww(hinge)", "llw(hinge)"], 2, resume=["run-1.json", "run-2.json"])
    with pytest.raises(rc.InputError, match="one entry for each loss"):
        rc.curve(["llw(hinge)", "ww(hinge)"], 2, resume=["run-1.json"])


def test_parts_of_a_range_are_not_proved_again(monkeypatch):
    asked = ("delta_max >= 0.45*(1-a)^2*eps^2", "label_smoothing(a)", "all")
    ranges = {"parameters": {"a": [0, "1/2"]}}
    on_range, tried = family.on_range, []

    def narrowly(problem, claim, budget):
        ((_, lo, hi),) = problem.parameters
        tried.append((lo, hi))
        if hi - lo > 0.3:
            return family.Finding("undecided")
        if len(tried) == 2:
            budget.interrupted.set()
        return on_range(problem, claim, Budget())

    monkeypatch.setattr(family, "on_range", narrowly)
    monkeypatch.setattr(family.Family, "try_values", lambda *_: None)
    assert rc.prove(*asked, **ranges, output="run.json").holds_on == [{"a": (0, Fraction(1, 4))}]
    assert rc.prove(*asked, **ranges, resume="run.json")
    assert tried[2:] == [(mpq(1, 4), mpq(1, 2))]


FINISHED = [
    ["prove", "calibrated", "--loss", "ww(hinge)", "-K", "3"],
    ["prove", "delta_max <= eps/K", "--loss", "llw(hinge)", "-K", "all"],
    ["prove", "condition7", "--loss", "llw(exp)"],
    ["prove", "calibrated", "--loss", "focal(g)", "-K", "all", "--for", "g in [0,5]"],
    ["prove", "calibrated", "--loss", "a*softmax", "-K", "2", "--for", "a in [0,1]"],
    ["rate", "ww((m + t)_+)", "-K", "2", "--shape", "eps", "--for", "m in [1,2]"],
    ["risk", "llw(hinge)", "-K", "2", "--excess", "0.1", "--target", "0,1; 2,0"],
]


@pytest.mark.parametrize("words", FINISHED)
def test_finished_file_gives_the_same_answer(words, capsys):
    status = main([*words, "-o", "run.json", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert main([*words, "--resume", "run.json", "-o", "run.json", "--json"]) == status < 2
    assert json.loads(capsys.readouterr().out) == answer


@pytest.mark.parametrize(
    "words", [FINISHED[3], ["prove", CLAIM[0], "--loss", "llw(exp)", "-K", "3"]]
)
def test_file_that_says_nothing_can_be_resumed_and_replaces_none(words):
    Path("old.json").write_text("old")
    assert main([*words, "-o", "old.json", "--timeout", "0"]) == 3
    assert main([*words, "-o", "new.json", "--timeout", "0"]) == 3
    assert rc.verify("new.json").verdict == "undecided" and rc.explain("new.json")
    assert Path("old.json").read_text() == "old"


HINGE = ["llw(hinge)", "-K", "2"]
PROVE = ["prove", "delta_max >= eps/2", "--loss", *HINGE]
RATE = ["rate", *HINGE, "--shape", "eps"]
RISK = ["risk", *HINGE, "--excess", "0.1"]


@pytest.mark.parametrize(
    ("made", "asked", "error"),
    [
        (PROVE, [*PROVE, "--eps", "1/2"], "another claim"),
        (PROVE, ["prove", "calibrated", *PROVE[2:]], "another claim"),
        (PROVE, [*PROVE, "-K", "3"], "another problem"),
        (PROVE, RATE, "another command"),
        (RATE, [*RATE, "--shape", "eps^2"], "another shape"),
        (RISK, [*RISK, "--excess", "0.2"], "another excess"),
        (RISK, [*RISK, "--noise", "2", "1/2"], "another assumption"),
        (RISK, ["curve", *HINGE], "another command"),
    ],
)
def test_file_for_another_question_is_refused_and_kept(made, asked, error, capsys):
    assert main([*made, "-o", "run.json"]) == 0
    data = Path("run.json").read_bytes()
    assert main([*asked, "--resume", "run.json", "-o", "run.json"]) == 2
    assert error in capsys.readouterr().err and Path("run.json").read_bytes() == data


@pytest.mark.parametrize("words", [PROVE, RATE, RISK, ["curve", *HINGE]])
def test_damaged_or_missing_file_is_refused(words, capsys):
    Path("cut.json").write_text('{"format":')
    for name, error in (("cut.json", "rejected certificate"), ("none.json", "cannot read")):
        assert main([*words, "--resume", name, "-o", "new.json"]) == 2
        assert error in capsys.readouterr().err and not Path("new.json").exists()


def test_files_of_format_1_are_resumed_into_format_2():
    asked = ("softmax", "all", "0.01", (2, "1/2"))
    risk = rc.risk_bound(*asked, resume=RELEASED / "risk.json", timeout=0)
    assert risk.upper <= Fraction(583, 5000)
    refuted = rc.prove(
        "delta_max >= delta_binary", "llw(exp)", "all", resume=RELEASED / "refuted.json"
    )
    assert refuted.counterexample.eps == Fraction(1, 2)
    (hinge,) = rc.curve("llw(hinge)", 3, resume=RELEASED / "curve.json")
    for result in (risk, refuted, hinge):
        assert b"rigorous-calib/2" in bytes(result.certificate) and rc.verify(result)


def test_separable_floors_and_witnesses_come_from_workers_and_are_kept(monkeypatch):
    asked = ("ova(squared_hinge)", 20, "0.8")
    monkeypatch.setattr(risk, "for_every_eps", lambda *_: [SEPARABLE])
    monkeypatch.setattr(risk, "with_facts", lambda draft, _: draft.fork())
    with Counting(2) as pool:
        found = rc.risk_bound(*asked, executor=pool)
    assert pool.tasks and "separable_floor" in rc.verify(found).rules and found.upper < 1
    assert rc.risk_bound(*asked, resume=found).upper <= found.upper


def test_what_a_worker_loses_or_gets_wrong_is_done_here():
    def search(n, budget):
        if current_thread() is main_thread() or n == 0:
            return n
        if n == 1:
            raise ConnectionError
        return None

    kept = []
    with ThreadPoolExecutor(1) as pool:
        spread_out(search, [0, 1, 2], lambda _, x: kept.append(x + 0), Budget(executor=pool))
    assert sorted(kept) == [0, 1, 2]
