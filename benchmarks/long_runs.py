"""Times long runs through the command line, with the check of their certificates."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measure import table

# The loss, K, the width and the numbers of processes.
RUNS = [
    ("ww(squared_hinge)", 5, "1e-9", [1]),
    ("llw(exp)", 8, "1e-9", [1, 2]),
    ("ww(squared_hinge)", 6, "1e-9", [1, 2]),
]


class Run(NamedTuple):
    output: str
    seconds: float  # on the wall clock, with start-up
    megabytes: int  # of the largest process


def run(*words: object) -> Run:
    start, command = time.monotonic(), [sys.executable, "-m", "rigorous_calib", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return Run(output, time.monotonic() - start, usage.ru_maxrss // 1024)


def lines(file: Path) -> Iterator[list[object]]:
    for loss, classes, width, counts in RUNS:
        for jobs in counts:
            options = ["--tol", width, "--jobs", jobs, "--timeout", 900, "-o", file, "--json"]
            bound, check = (
                run("bound", loss, "-K", classes, "--eps", "1/4", *options),
                run("verify", file),
            )
            if json.loads(bound.output)["stopped"] or "VERIFIED" not in check.output:
                raise SystemExit(bound.output)
            yield [
                f"`{loss}`",
                classes,
                width,
                jobs,
                f"{bound.seconds:.1f} s, {bound.megabytes} MB",
                f"{file.stat().st_size / 1e6:.1f} MB",
                f"{check.seconds:.1f} s, {check.megabytes} MB",
            ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        head = ["loss", "K", "width", "jobs", "`bound` (search and check)", "file", "`verify`"]
        table(head, lines(Path(folder) / "run.json"))
    print(f"--help: {min(run('--help').seconds for _ in range(5)):.2f} s")
