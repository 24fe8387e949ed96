"""Local workers, wherever they are started from, and the options that ask for them."""

import operator
import os
import signal
import subprocess
import sys
import time
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import rigorous_calib as rc
from rigorous_calib._api.interrupts import interruptible, sigterm_as_ctrl_c
from rigorous_calib._api.processes import ProcessPool, WorkerLost

SCRIPT = """\
import multiprocessing
import rigorous_calib as rc
from rigorous_calib._search.cover import refinement as cover, workers

cover._FIRST_VERTICES, cover._TASK_VERTICES, cover._TASK_CORNERS = 3, 2, 4


def search():
    answer, errors = workers.Workers.answer, []

    def watched(self):
        found = answer(self)
        errors.append(found[1].exception())
        return found

    workers.Workers.answer = watched
    bound = rc.delta_max("max(0, ww(logistic))", 3, "1/4", "1e-5", jobs=2)
    return f"stopped {bound.stopped}, worker errors {set(errors)}"

"""
UNGUARDED = """
multiprocessing.set_start_method("spawn", force=True)
print(search())
"""
IN_A_POOL = """
if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(search))
"""


@pytest.mark.parametrize("ending", [UNGUARDED, IN_A_POOL], ids=["no main guard", "in a pool"])
def test_jobs_work_in_any_script(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT + ending)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped None, worker errors {None}\n", "")


def test_command_asks_for_one_blas_thread_before_numpy_loads():
    script = """\
import os, sys
from rigorous_calib._cli.main import main

def watch(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        print("threads", os.environ.get("OPENBLAS_NUM_THREADS"))

sys.addaudithook(watch)
main(["bound", "llw(exp)", "-K", "3", "--eps", "1/4", "--tol", "1e-2"])
"""
    plain = {name: x for name, x in os.environ.items() if not name.endswith("_NUM_THREADS")}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=plain)
    assert done.stdout.startswith("threads 1\n")


def test_pool_passes_on_answers_and_errors_and_outlives_a_worker():
    with ProcessPool(1) as pool:
        first = pool.submit(os.getpid).result()
        assert pool.submit(print, "noise", flush=True).result() is None
        assert isinstance(pool.submit(operator.truediv, 1, 0).exception(), ZeroDivisionError)
        assert isinstance(pool.submit(os._exit, 1).exception(), WorkerLost)
        assert pool.submit(os.getpid).result() not in (first, os.getpid())


def test_pool_ends_the_work_under_way():
    with ProcessPool(100) as pool:  # more than multiprocessing allows on Windows
        pool.submit(os.getpid).result()
        endless = pool.submit(time.sleep, 10**6)
        while not endless.running():
            time.sleep(0.01)
    assert isinstance(endless.exception(), WorkerLost)


@pytest.mark.parametrize(
    "options",
    [
        {"jobs": np.int64(2), "timeout": np.int32(60), "progress": np.False_},
        {"jobs": np.float64(2), "timeout": np.float32(60.5)},
        {"jobs": np.array(1), "timeout": Fraction(121, 2)},
        {"timeout": Decimal(60)},
        {"timeout": 10**400},
        {"timeout": np.inf},
    ],
)
def test_options_take_any_kind_of_number(options):
    assert rc.delta_max("llw(hinge)", np.int64(3), np.float32(0.25), **options).lower == 0.25


def test_lists_may_be_arrays():
    assert len(rc.curve(np.array(["llw(hinge)", "ww(hinge)"]), 2)) == 2
    assert rc.prove("delta_max >= 1/4", "llw(hinge)", 2, np.array([0.25, 1]))
    noisy = [rc.risk_bound("llw(hinge)", 2, 0.1, noise=make([2, 0.5])) for make in (np.array, list)]
    assert noisy[0].upper == noisy[1].upper


@pytest.mark.parametrize(
    "option, value",
    [
        *(("jobs", value) for value in (0, 1.5, np.int8(-1), np.nan, 10**400, "many")),
        *(("timeout", value) for value in (np.float32(-1), np.nan, -(10**400), "soon", [1])),
        ("executor", 2),
        ("scheduler", 8786),
    ],
    ids=lambda value: str(value)[:10],
)
def test_bad_option_is_named(option, value):
    with pytest.raises(rc.InputError, match=option):
        rc.delta_max("llw(hinge)", 3, "1/4", **{option: value})


def test_echo_of_a_sigterm_is_not_a_second_interruption():
    with sigterm_as_ctrl_c(), interruptible() as interrupted:
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    assert interrupted.is_set() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_python_calls_leave_sigterm_alone():
    with interruptible():
        assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
