"""Threads that compute at once disturb neither each other nor their user's settings."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait

import flint
import gmpy2
import pytest
from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._trusted.intervals.arithmetic import enclose, using

USERS_PRECISION = 20


@pytest.fixture
def together(monkeypatch):
    """Runs calls in threads that take turns often, while the user watches flint's precision."""

    def together(*calls):
        with ThreadPoolExecutor(len(calls)) as pool:
            futures, seen = [pool.submit(call) for call in calls], set()
            while wait(futures, timeout=1e-3).not_done:
                seen.add(flint.ctx.prec)
        assert seen | {flint.ctx.prec} == {USERS_PRECISION}
        return [future.result() for future in futures]

    monkeypatch.setattr(flint.ctx, "prec", USERS_PRECISION)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield together
    sys.setswitchinterval(interval)


def test_each_thread_keeps_its_own_arithmetic_and_precision(together):
    def logs(arithmetic):
        with using(arithmetic), gmpy2.context(precision=USERS_PRECISION):
            return [enclose("log", mpq(n, 7)) for n in range(8, 3000)]

    found = together(lambda: logs("arb"), lambda: logs("mpfr"), lambda: logs("arb"))
    assert found == [logs("arb"), logs("mpfr"), logs("arb")] and found[0] != found[1]
    assert all(hi - lo < mpq(1, 10**35) for each in found for lo, hi in each)


@pytest.mark.parametrize("losses", [("llw(exp(t/3))", "ww(exp(t/3))"), ("ova(exp(t/5))",) * 2])
def test_two_searches_at_once(losses, together):
    def search(loss, arithmetic):
        result = rc.delta_max(loss, 3, "1/4", tol="1e-3")
        assert rc.verify(result, arithmetic).statement == result.certificate.statement
        return result

    found = together(lambda: search(losses[0], "arb"), lambda: search(losses[1], "mpfr"))
    for loss, result in zip(losses, found, strict=True):
        alone = search(loss, "arb")
        assert result.stopped is None and result.upper - result.lower <= 1e-3
        assert max(result.lower, alone.lower) <= min(result.upper, alone.upper)
