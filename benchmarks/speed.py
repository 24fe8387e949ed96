"""Times rigorous-calib beside SCIP and MAiNGO. Needs pip install ".[peers]"; takes 15 minutes."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from measure import measure, rc, table

EPS, WIDTH, CAP = "1/4", "1e-6", 30
# Each loss under its name in the peers' models.
CASES = {
    "softmax": "mlr",
    "llw(exp)": "llw_exp",
    "llw(squared)": "llw_squared",
    "llw(hinge)": "llw_hinge",
    "llw(logistic)": "llw_logistic",
    "ww(exp)": "ww_exp",
    "ww(logistic)": "ww_logistic",
    "ova(logistic)": "ova_logistic",
}


def peer(name: str, loss: str, classes: int) -> float:
    """CPU seconds, or the cap if the peer did not reach the width."""
    script = Path(__file__).parent / "peers" / f"{name}.py"
    command = [sys.executable, script, CASES[loss], str(classes), EPS, WIDTH, str(CAP)]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    lower, upper = found["lower"], found["upper"]
    reached = None not in (lower, upper) and upper - lower <= 1.01 * float(WIDTH)
    return min(found["cpu_s"], CAP) if reached else CAP


def reaches(loss: str, classes: int) -> bool:
    return rc.delta_max(loss, classes, EPS, WIDTH).stopped is None


def main() -> None:
    ratios = []

    def lines() -> Iterator[list[object]]:
        for loss in CASES:
            for classes in (3, 4, 5):
                ours = measure(reaches, loss, classes)
                if not ours.value:
                    raise SystemExit(f"{loss} did not reach the width at K = {classes}")
                peers = [peer(name, loss, classes) for name in ("scip", "maingo")]
                ratios.append(min(peers) / ours.seconds)
                times = (f"{x:.3f}" if x != CAP else f"> {CAP}" for x in (ours.seconds, *peers))
                yield [f"`{loss}`", classes, *times, f"{ratios[-1]:.1f}"]

    table(["loss", "K", "rigorous-calib", "SCIP", "MAiNGO", "times faster"], lines())
    print(f"Geometric mean: {geometric_mean(ratios):.1f} times faster.")


if __name__ == "__main__":
    main()
