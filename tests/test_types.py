"""mypy tells rationals from floats, and from ends that may be infinite."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PROGRAM = """
from gmpy2 import mpq
from rigorous_calib._trusted.checker.facts import Bound, Floor
from rigorous_calib._trusted.intervals.ends import HALF, finite, is_finite
from rigorous_calib._trusted.intervals.interval import Interval

def use(u: Interval) -> None:
    Floor(((HALF, HALF / 3 + mpq(0.25)),))
    Floor(((HALF, 0.25),))  # rejected
    HALF * 0.25  # rejected
    0.25 + HALF  # rejected
    HALF ** HALF  # rejected
    Interval(0.25, HALF)  # rejected
    u * 0.25  # rejected
    Floor(((HALF, u.lo),))  # rejected
    Floor(((HALF, finite(u.lo)),))
    if is_finite(u.lo):
        Floor(((HALF, u.lo),))
    Bound(("*", HALF, ("exp", "eps")), HALF, HALF)
    Bound(("*", HALF, ("exp", 0.25)), HALF, HALF)  # rejected
    Bound(0.25, HALF, HALF)  # rejected
"""


def test_only_the_marked_lines_are_rejected(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", str(program)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    rejected = {int(number) for number in re.findall(r"program.py:(\d+): error", report)}
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert rejected == {number for number, line in lines if line.endswith("# rejected")}, report
