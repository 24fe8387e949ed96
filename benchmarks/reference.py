"""Encloses the rows of tests/reference.csv. Usage: reference.py [PATTERN for the groups]"""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from measure import measure, rc, table

Row = dict[str, str]
PIECEWISE_LINEAR = re.compile(r"(?<!squared_)hinge|modulus|kink|liu")


def target(row: Row) -> tuple[str, str, int]:
    """The row's group, the width to reach, and the seconds allowed."""
    classes = int(row["classes"])
    loss = row["loss"]
    if classes > 5:
        return "K = 10, 100, 1000", "1e-9", 10
    if row["group"] == "general":
        width = "1e-4" if loss.startswith("bskv(phi=logistic") else "1e-6"
        return f"general, K = {classes}", width, 30 if classes < 4 else 60
    if PIECEWISE_LINEAR.search(loss):
        return "piecewise linear, K = 2 to 5", "0", 5
    if loss.startswith(("ova", "zhang")) and classes > 2:
        return f"ova and zhang, K = {classes}", "1e-6", 60
    return f"convex, K = {classes}", "1e-9", 60


def enclose(row: Row, width: str, timeout: int) -> tuple[str | None, int]:
    """What went wrong, if anything, and the bytes of the certificate."""
    bound = rc.delta_max(
        row["loss"],
        row["classes"],
        row["eps"],
        width,
        scores=row["scores"] or None,
        timeout=timeout,
    )
    value, error = Fraction(row["delta_max"]), Fraction(row["error"])
    fault = bound.stopped and f"{float(bound.lower):.6g} to {float(bound.upper):.6g}"
    if not bound.lower - error <= value <= bound.upper + error:
        fault = f"misses {row['delta_max']}: {bound.certificate.checked.conclusion}"
    return fault, len(bytes(bound.certificate))


def main(pattern: str = "") -> None:
    groups = defaultdict(list)
    with (Path(__file__).parents[1] / "tests/reference.csv").open() as file:
        for row in csv.DictReader(file):
            if re.search(pattern, f"{target(row)[0]}: {row['loss']}"):
                groups[target(row)].append(row)
    short = []

    def lines() -> Iterator[list[object]]:
        for (name, width, timeout), rows in sorted(groups.items()):
            runs = [(measure(enclose, row, width, timeout), row) for row in rows]
            faults = [(run, row) for run, row in runs if run.value[0]]
            short.extend([f"`{r['loss']}`", r["classes"], r["eps"], x.value[0]] for x, r in faults)
            slowest, row = max(runs, key=lambda pair: pair[0].seconds)
            yield [
                name,
                width,
                f"{len(rows) - len(faults)} of {len(rows)}",
                f"{sorted(run.seconds for run, _ in runs)[len(runs) // 2]:.2f}",
                f"{slowest.seconds:.2f} (`{row['loss']}`)",
                round(max(run.megabytes for run, _ in runs)),
                max(run.value[1] for run, _ in runs) // 1000,
            ]

    table(["rows", "width", "reached", "median s", "slowest s", "peak MB", "largest kB"], lines())
    table(["short of the width", "K", "eps", "enclosure"], short)


if __name__ == "__main__":
    main(*sys.argv[1:])
