"""Times long runs and their checks through the command line, with one process and with two.

Any certificates that are named as arguments, such as long files of format 1, are verified too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import table

# The loss, K, eps and the width. The last is also made in one step.
RUNS = [
    ("ww(squared_hinge)", 6, "1/4", "1e-9"),
    ("bskv(logistic, log(1+t))", 4, "1/4", "1e-4"),
    ("ww(squared_hinge)", 8, "1/4", "1e-9"),
    ("ww(squared_hinge)", 8, "1/5", "1e-9"),
]
REPEATS = 3
CERTIFICATES = Path(__file__).parents[1] / "certificates"
WORKERS = (16, 64)

# Each script ends by telling what it and its workers have used.
USAGE = """
import resource
both = [resource.getrusage(x) for x in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print([*(x.ru_utime + x.ru_stime for x in both), max(x.ru_maxrss for x in both) // 1024])
"""
COMMAND = """
from rigorous_calib._cli.main import main
if status := main():
    raise SystemExit(status)
"""
IN_ONE_STEP = """
from rigorous_calib._search.cover import refinement
refinement._FIRST_VERTICES = refinement._TASK_SECONDS = 10**9
"""
AT_ONCE = """
import sys
from rigorous_calib._api.processes import spare_the_collector
from rigorous_calib._format.files import examine
spare_the_collector()
examine(open(sys.argv[1], "rb").read())
"""


class Run(NamedTuple):
    seconds: float  # on the wall clock, with start-up
    parent: float  # CPU seconds
    workers: float
    megabytes: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes} MB"


def run(*words: object, script: str = COMMAND) -> Run:
    start, command = time.monotonic(), [sys.executable, "-c", script + USAGE, *map(str, words)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Run(time.monotonic() - start, *json.loads(output.splitlines()[-1]))


def bound(case: tuple[str, int, str, str], file: Path, jobs: int, script: str = COMMAND) -> Run:
    loss, classes, eps, tol = case
    options = ["--eps", eps, "--tol", tol, "--jobs", jobs, "--timeout", 900, "-o", file]
    return run("bound", loss, "-K", classes, *options, script=script)


def fastest(*calls: Callable[[], Run]) -> list[Run]:
    """The calls take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[call() for call in calls] for _ in range(REPEATS)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def ceiling(path: Path) -> float:
    """The speed-up of two checks that have nothing to do with each other."""
    alone = partial(run, "verify", path)

    def together() -> Run:
        with ThreadPoolExecutor(2) as pool:
            return max(pool.map(lambda _: alone(), range(2)))

    one, two = fastest(alone, together)
    return 2 * one.seconds / two.seconds


def size(path: Path) -> str:
    files = path.glob("*.json") if path.is_dir() else [path]
    return f"{sum(file.stat().st_size for file in files) / 1e6:.1f} MB"


COMPARED = ["1 job", "2 jobs", "speed-up", "work", "serial", *(f"at {n}" for n in WORKERS)]


def compared(one: Run, two: Run) -> list[object]:
    """All that the parent does counts as serial, and the predictions are Amdahl's."""
    total = two.parent + two.workers
    serial = two.parent / total
    predicted = (f"{1 / (serial + (1 - serial) / n):.1f}" for n in WORKERS)
    ratios = f"{one.seconds / two.seconds:.2f}", f"{total / one.parent:.2f}"
    return [one, two, *ratios, f"{serial:.1%}", *predicted]


def searches(folder: Path, made: dict[str, Path]) -> Iterator[list[object]]:
    for case in RUNS:
        files = [folder / f"{len(made)}-{jobs}.json" for jobs in (1, 2)]
        runs = fastest(*(partial(bound, case, file, jobs) for jobs, file in enumerate(files, 1)))
        made[name := "`{}`, K = {}, eps = {}".format(*case)] = files[1]
        yield [name, *compared(*runs), ", ".join(map(size, files))]


def checks(made: dict[str, Path]) -> Iterator[list[object]]:
    for name, path in made.items():
        runs = fastest(*(partial(run, "verify", path, "--jobs", jobs) for jobs in (1, 2)))
        whole = "" if path.is_dir() else f"{run(path, script=AT_ONCE).megabytes} MB"
        yield [name, size(path), *compared(*runs), whole]


def main(folder: Path) -> None:
    # An installed package has its bytecode ready, and so must this one.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    bound(RUNS[0], folder / "first.json", 2)
    run("verify", folder / "first.json", "--jobs", 2)

    made: dict[str, Path] = {}
    table(["`bound`", *COMPARED, "files"], searches(folder, made))
    made["the same in one step"] = folder / "step.json"
    bound(RUNS[-1], folder / "step.json", 1, IN_ONE_STEP + COMMAND)
    made["the folder `certificates`"] = CERTIFICATES
    made |= {f"`{Path(name).name}`": Path(name) for name in sys.argv[1:]}
    table(["`verify`", "size", *COMPARED, "read at once"], checks(made))
    print(f"two separate checks at once: {ceiling(folder / 'step.json'):.2f}")
    print(f"--help: {min(run('--help').seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
