"""Times the refusal of the crafted files of tests/fuzzing. Usage: crafted.py BYTES [PATTERN]

With BYTES = 0, it shows how much of their allowance the stored files use.
"""

import re
import sys
from pathlib import Path

from measure import measure, table

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from fuzzing.crafted import CRAFTED, file  # noqa: E402
from fuzzing.shares import share_used  # noqa: E402

from rigorous_calib._format.files import examine  # noqa: E402
from rigorous_calib._trusted.errors import Rejected  # noqa: E402


def refusal(data: bytes) -> str:
    try:
        examine(data)
    except Rejected as reason:
        return str(reason)
    return "PASSED"


def row(name: str, size: int) -> list[object]:
    data = file(name, size)
    reason, seconds, megabytes = measure(refusal, data)
    return [name, len(data), f"{seconds:.1f}", round(megabytes), reason[:40]]


def main(size: str, pattern: str = "") -> None:
    if int(size):
        rows = (row(name, int(size)) for name in CRAFTED if re.search(pattern, name))
        table(["file", "bytes", "CPU seconds", "MB", "reason"], rows)
        return
    files = (x for folder in ("certificates", "tests") for x in (ROOT / folder).rglob("*.json"))
    stored = ((x.read_bytes(), x.name) for x in files)
    shares = sorted((share_used(data), name) for data, name in stored if b'"proof"' in data)
    table(["file", "share of its allowance"], ([name, f"{x:.1%}"] for x, name in shares[:-6:-1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
