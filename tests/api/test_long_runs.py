"""Workers, interruptions and resumption. Covers are cut into tiny parts, to keep these quick."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from fractions import Fraction

import pytest

import rigorous_calib as rc
from rigorous_calib._search.cover import refinement as cover

pytestmark = pytest.mark.slow

# The maximum changes no value, but hides the sum over pairs, so this takes a cover.
CASE = ("max(0, ww(logistic))", 3, "1/4")
VALUE = Fraction("0.0315839424")


@pytest.fixture(autouse=True)
def tiny_parts(monkeypatch):
    for name, size in (("_FIRST_VERTICES", 3), ("_TASK_VERTICES", 2), ("_TASK_CORNERS", 4)):
        monkeypatch.setattr(cover, name, size)


def reaches(bound, value=VALUE):
    assert bound.stopped is None and bound.lower <= value <= bound.upper
    assert "refine" in rc.verify(bound.certificate).rules


@pytest.mark.parametrize("jobs", [1, 2])
def test_processes(jobs):
    reaches(rc.delta_max(*CASE, "1e-6", jobs=jobs))


def test_local_workers_check_their_own_subtrees():
    bound = rc.delta_max(*CASE, "1e-6", jobs=2)
    assert "workers" in bound.certificate.checked.tiers
    assert not bound.to_json()["trusted_workers"] and "trusts" not in str(bound)


@pytest.mark.parametrize("trusts", [False, True])
def test_executor_checks_only_if_it_is_trusted_and_the_result_says_so(trusts):
    with ThreadPoolExecutor(2) as pool:
        bound = rc.delta_max(*CASE, "1e-6", executor=pool, trust_workers=trusts)
    reaches(bound)
    assert bound.to_json()["trusted_workers"] is trusts is ("trusts" in str(bound))
    assert ("workers" in bound.certificate.checked.tiers) is trusts
    assert not rc.verify(bound).trusted_workers


def test_trust_is_true_or_false():
    with pytest.raises(rc.InputError, match="True or False"):
        rc.delta_max(*CASE, trust_workers="no")


def test_any_executor():
    with ThreadPoolExecutor(2) as pool:
        reaches(rc.delta_max(*CASE, "1e-6", executor=pool))
        assert rc.prove("delta_max >= eps^2/3", *CASE[:2], "1/4..1", executor=pool)


def test_exact_cover_in_parts():
    reaches(rc.delta_max("ww(hinge)", 5, "1/2", tol=0, jobs=2), Fraction(2, 7))


def test_slow_proofs_at_vertices_serve_later_tasks(monkeypatch):
    given, grow = [], cover.grow
    monkeypatch.setattr(cover, "grow", lambda task, *x: given.append(task.proved) or grow(task, *x))
    bound = rc.delta_max("bskv(logistic, log(1+t))", 3, "1/4", "1e-2")
    assert bound.stopped is None and any(given)


class Tampering(Executor):
    def __init__(self, tamper):
        self.tamper = tamper

    def submit(self, call, *arguments):
        future, trees = Future(), call(*arguments)
        try:
            future.set_result(self.tamper(trees) or trees)
        except ConnectionError as error:
            future.set_exception(error)
        return future


def is_lost(trees):
    raise ConnectionError


def skips_the_work(trees):
    cells = trees.parts[0]["cells"]
    cells[:] = [entry if "cut" in entry else {} for entry in cells]
    trees.is_open = [False] * len(trees.is_open)


@pytest.mark.parametrize(
    "tamper",
    [is_lost, skips_the_work, lambda trees: trees.parts[0]["cells"].clear(), lambda _: "junk"],
)
def test_workers_are_not_trusted(tamper):
    reaches(rc.delta_max(*CASE, "1e-6", executor=Tampering(tamper)))


@pytest.mark.parametrize("tamper", [is_lost, lambda _: b"junk"])
def test_what_a_trusted_worker_fails_at_is_done_here(tamper):
    bound = rc.delta_max(*CASE, "1e-6", executor=Tampering(tamper), trust_workers=True)
    reaches(bound)
    assert not bound.to_json()["trusted_workers"]


def test_executor_that_is_shut_down():
    with ThreadPoolExecutor(1) as pool:
        pass
    with pytest.warns(UserWarning, match="done here"):
        reaches(rc.delta_max(*CASE, "1e-6", executor=pool))


def test_dask_client_that_is_closed_during_or_before_the_search(monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {
        "host": "127.0.0.1",
        "protocol": "tcp",
        "dashboard_address": None,
        "processes": False,
    }
    with distributed.Client(
        n_workers=1, threads_per_worker=1, silence_logs=50, **options
    ) as client:
        absorb, executor = cover._Refinement.absorb, client.get_executor()

        def absorb_and_close(self, numbers, trees):
            client.close()
            return absorb(self, numbers, trees)

        monkeypatch.setattr(cover._Refinement, "absorb", absorb_and_close)
        for given in (client, client, executor):
            with pytest.warns(UserWarning, match="done here"):
                reaches(rc.delta_max(*CASE, "1e-6", executor=given, timeout=30))


def test_dask_cluster_that_loses_a_worker(monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, silence_logs=50, **options) as cluster:
        absorb, parts = cover._Refinement.absorb, []

        def absorb_and_kill(self, numbers, trees):
            parts.append(bool(self.workers.running))
            if len(parts) == 2:
                os.kill(cluster.workers[0].pid, signal.SIGTERM)
            return absorb(self, numbers, trees)

        monkeypatch.setattr(cover._Refinement, "absorb", absorb_and_kill)
        reaches(rc.delta_max(*CASE, scheduler=cluster.scheduler_address))
    assert any(parts[2:])


def test_resume_keeps_the_work_and_never_widens():
    stopped = rc.delta_max(*CASE, timeout=0)
    assert stopped.stopped == "timeout" and stopped.lower <= VALUE <= stopped.upper
    rough = rc.delta_max(*CASE, "1e-3", resume=stopped.certificate)
    fine = rc.delta_max(*CASE, "1e-6", resume=rough.certificate)
    again = rc.delta_max(*CASE, "1e-12", resume=fine.certificate, timeout=0)
    assert stopped.lower <= rough.lower <= fine.lower <= again.lower
    assert again.upper <= fine.upper <= rough.upper <= stopped.upper
    assert fine.certificate.proof[: len(rough.certificate.proof)] == rough.certificate.proof
    assert sum(step["rule"] == "cover" for step in again.certificate.proof) == 1
    reaches(fine)


@pytest.mark.parametrize("other", [("ww(exp)", 3, "1/4"), (CASE[0], 4, "1/4"), (*CASE[:2], "1/2")])
def test_resume_refuses_another_problem(other):
    with pytest.raises(rc.InputError, match="another problem"):
        rc.delta_max(*other, resume=rc.delta_max(*CASE, "1e-2").certificate)


def test_cover_stops_before_it_outgrows_the_memory(monkeypatch):
    monkeypatch.setattr(cover, "_MOST_BYTES", 5000)
    bound = rc.delta_max(*CASE)
    assert "outgrew" in bound.shortfall and bound.lower <= VALUE <= bound.upper


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_stopped_run_leaves_a_certificate(tmp_path, sent, status):
    file = tmp_path / "run.json"
    words = ["bound", CASE[0], "-K", "6", "--eps", "1/4", "--jobs", "2", "-o", file]
    with subprocess.Popen(
        [sys.executable, "-m", "rigorous_calib", *words],
        stdout=subprocess.PIPE,
        # A shell's background job ignores SIGINT, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not file.exists() and run.poll() is None:
            time.sleep(0.1)
        run.send_signal(getattr(signal, sent))
        printed = run.communicate()[0].decode()
    stated = rc.verify(file).statement
    assert run.returncode == status and Fraction(stated["lower"]) <= VALUE <= Fraction(
        stated["upper"]
    )
    assert sent == "SIGKILL" or "interrupted" in printed
