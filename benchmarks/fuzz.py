"""Runs the fuzzers of tests/fuzzing at length. Usage: fuzz.py files|options SECONDS [FIRST SEED]"""

import sys
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path

from measure import table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fuzzing import files, options

MOST_BYTES = 16_000  # of the stored files that it starts from
options.SEARCHED = 0.03


def main(kind: str, seconds: str, first: str = "0") -> int:
    counts: Counter[str] = Counter()
    slowest = 0.0, 0
    for seed in count(int(first)):
        if (start := time.process_time()) > float(seconds):
            break
        counts["all rounds"] += 1
        try:
            files.fuzz(seed, MOST_BYTES, counts) if kind == "files" else options.fuzz(seed, counts)
        except files.Failure as failure:
            counts["FAILURES"] += 1
            cause = failure.__cause__ or failure
            place = traceback.extract_tb(cause.__traceback__)[-1]
            what, typed = failure.args
            print(f"seed {seed}, {place.filename}:{place.lineno}: {what:.200}\n  {typed:.200}")
        slowest = max(slowest, (time.process_time() - start, seed))
    table([kind, "count"], sorted(counts.items()))
    print("The slowest round took {:.1f} CPU seconds, at seed {}.".format(*slowest))
    return int(bool(counts["FAILURES"]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
