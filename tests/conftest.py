import gc
import os

import mpmath
import pytest
from hypothesis import settings

from rigorous_calib._api.processes import spare_the_collector
from rigorous_calib._trusted.intervals.arithmetic import ARITHMETICS, using

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
mpmath.mp.dps = 120


def pytest_collection_finish():
    """Or the garbage collector walks the thousands of collected tests again and again."""
    gc.freeze()
    spare_the_collector()


@pytest.fixture
def rough(monkeypatch):
    """Enclosures a thousandth wide, so that the wrong end of one is plainly wrong."""

    def wide(function, x):
        lo, hi = ARITHMETICS["arb"](function, x)
        return lo - abs(lo) / 1000, hi + abs(hi) / 1000

    monkeypatch.setitem(ARITHMETICS, "rough", wide)
    with using("rough"):
        yield
