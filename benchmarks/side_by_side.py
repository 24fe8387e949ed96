"""Times this checkout beside another, such as the last release: python side_by_side.py FOLDER."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import table

ROUNDS = 3
CALLS = [
    'delta_max("softmax", 4, "1/4", "1e-6")',
    'delta_max("llw(hinge)", 5, "1/4", "1e-6")',
    'delta_max("llw(exp)", 3, "1/4", "1e-6")',
    'delta_max("llw(exp)", 5, "1/4", "1e-6")',
    'delta_max("ww(logistic)", 4, "1/4", "1e-6")',
    'delta_max("ww(squared_hinge)", 4, "1/4")',
    'delta_max("focal(2)", 3, "1/4", "1e-6")',
    'delta_max("bskv(logistic, log(1+t))", 2, "1/4", "1e-4")',
    'delta_max("llw(exp)", 100, "1/4")',
    'prove("delta_max >= delta_binary", "llw(squared)", 3)',
    'prove("delta_max >= eps^2/2", "softmax", "all")',
    'prove("delta_max >= eps", "llw(hinge)", 4)',
    'prove("calibrated", "cs(logistic)", 3)',
    'curve("llw(exp)", 3)',
    'risk_bound("ww(squared_hinge)", 3, "0.01")',
]
# Each module is loaded beforehand, since one checkout may load later what the other loads early.
SCRIPT = """
import gc, importlib, pkgutil, time, rigorous_calib as rc
for part in pkgutil.walk_packages(rc.__path__, "rigorous_calib."):
    if "figure" not in part.name and not part.name.endswith("__main__"):
        importlib.import_module(part.name)
rc.delta_max("ww(hinge)", 2, "1/2")
gc.freeze()
start = time.process_time()
result = rc.{call}
print(time.process_time() - start)
parts = result if type(result).__name__ == "Curves" else [result]
print(sum(bool(getattr(x, "stopped", None) or getattr(x, "shortfall", None)) for x in parts))
"""


def run(checkout: Path, call: str) -> tuple[int, float]:
    """How many of its results fall short of their width, and its seconds."""
    command = [sys.executable, "-c", SCRIPT.format(call=call)]
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
    seconds, short = done.stdout.split()
    return int(short), float(seconds)


def rows(other: Path, calls: Sequence[str], rounds: int) -> Iterator[list[object]]:
    for call in calls:
        # Alternating, so that a busy machine slows both alike.
        turns = [[run(x, call) for x in (other, Path(__file__).parents[1])] for _ in range(rounds)]
        (allowed, theirs), (short, ours) = map(min, zip(*turns, strict=True))
        if short > allowed:
            raise SystemExit(f"{call} falls short here, and not in the other checkout")
        yield [f"`{call}`", f"{theirs:.3f}", f"{ours:.3f}", f"{ours / theirs:.2f}"]


def compare(calls: Sequence[str], rounds: int) -> None:
    other = Path(sys.argv[1]).resolve()
    table(["call", "the other", "this one", "ratio"], rows(other, calls, rounds))


if __name__ == "__main__":
    compare(CALLS, ROUNDS)
