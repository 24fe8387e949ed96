"""Times rigorous-calib beside SCIP and MAiNGO. Needs pip install ".[peers]"; takes 15 minutes."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from measure import measure_afresh, rc, table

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


def solved(loss: str, classes: int) -> str | None:
    """Whether the lower end comes from a cover or from an exact rule. None if it falls short."""
    found = rc.delta_max(loss, classes, EPS, WIDTH)
    if found.stopped:
        return None
    return "cover" if "cover" in found.certificate.checked.rules else "exact rule"


def main() -> None:
    ratios = defaultdict(list)

    def lines() -> Iterator[list[object]]:
        for loss in CASES:
            for classes in (3, 4, 5):
                ours = measure_afresh(solved, loss, classes)
                if not ours.value:
                    raise SystemExit(f"{loss} did not reach the width at K = {classes}")
                peers = [peer(name, loss, classes) for name in ("scip", "maingo")]
                ratio = min(peers) / ours.seconds
                ratios[ours.value].append(ratio)
                times = (f"{x:.3f}" if x != CAP else f"> {CAP}" for x in (ours.seconds, *peers))
                yield [f"`{loss}`", classes, ours.value, *times, f"{ratio:.1f}"]

    table(["loss", "K", "by", "rigorous-calib", "SCIP", "MAiNGO", "times faster"], lines())
    groups = {f"by {way}": found for way, found in sorted(ratios.items())}
    groups["all"] = [ratio for found in ratios.values() for ratio in found]
    table(
        ["cases", "number", "geometric mean", "least"],
        ([name, len(x), f"{geometric_mean(x):.1f}", f"{min(x):.1f}"] for name, x in groups.items()),
    )


if __name__ == "__main__":
    main()
