"""Changes the trusted code in one place at a time, and lists the changes that no test notices.

A survivor needs a test if it could accept a false statement. Any other gets its reason in
mutation/survivors.toml, and is then only counted. Results are kept in build/mutants, so a run can
be stopped. The next one tries the mutants of changed functions, and new tests on the survivors.
The certificates that tests search for are kept there too: remove it if their format changes.
"""

import argparse
import functools
import os
import re
import shelve
import signal
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import hypothesis
import pytest
from mutation import trials
from mutation.changes import FILES, Function, Mutant, mutants
from mutation.selection import Tests
from mutation.trials import BUILD, ROOT

FOLDERS = """calculus checker claims cover expansion families format formulas inequalities intervals
paper pointwise rates refinement rewrites roofs separable spelling targets theorems workers"""
# These are slow throughout, or run the checker in another process, which has no mutant.
LEFT_OUT = "checker/test_soundness.py format/test_independence.py formulas/test_new_atom.py"
REASONS = tomllib.loads((Path(__file__).parent / "mutation/survivors.toml").read_text("utf-8"))
EXPLAINED_SECONDS = 0.2  # of tests, for a mutant that has a reason to survive


def reason_for(mutant: Mutant) -> str | None:
    return REASONS.get(mutant.function.place, {}).get(mutant.name)


def report(chosen: list[Mutant], verdicts: dict[str, str], shows_all: bool) -> None:
    counts = Counter[str]()
    for mutant in chosen:
        verdict = verdicts[mutant.name]
        reason = reason_for(mutant)
        if verdict:
            counts["killed by an endless run" if verdict == "endless" else "killed by a test"] += 1
        elif reason:
            counts[f"survived: {reason.partition(':')[0]}"] += 1
        else:
            counts["survived, with no reason given"] += 1
        if not verdict and (shows_all or not reason):
            line = mutant.function.lines.start + mutant.lines.start
            print(f"{mutant.function.place}:{line} {mutant.name} {mutant.text[:200]}", flush=True)
    print(f"{len(chosen)} mutants")
    for kind, count in sorted(counts.items()):
        print(f"{count:6} {kind}")


def verdict_on(
    mutant: Mutant, tests: Tests, killers: Counter[str], store: shelve.Shelf, seconds: float
) -> str:
    """As for `trials.killer`. A survivor meets only the tests that are new to it."""
    key = f"mutant {mutant.name} {mutant.function.version}"
    verdict, known, share = store.get(key, ("", set(), 0))
    if verdict == "endless" or verdict in tests.reaches:
        return verdict
    if verdict or share < seconds:
        known = set()
    last = Counter({store.get(f"killer {mutant.name}", ""): 100})
    names = tests.likeliest(mutant, killers + last)
    new = [tests.items[name] for name in names if tests.marks[name] not in known]
    verdict = trials.killer(mutant, new, seconds) if new else ""
    if verdict in tests.items and not tests.passes(verdict):
        return verdict_on(mutant, tests, killers, store, seconds)
    known = set() if verdict else {tests.marks[name] for name in names}
    store[key] = verdict, known, max(share, seconds)
    store[f"killer {mutant.name}"] = verdict
    return verdict


def run(items: list[pytest.Item], store: shelve.Shelf, options: argparse.Namespace) -> None:
    tests = Tests(items, store)
    print(f"{len(tests.reaches)} of {len(items)} tests are quick enough", flush=True)
    every = [mutant for file in FILES for mutant in mutants(file)]
    chosen = [m for m in every if re.search(options.pattern, f"{m.function.place} {m.name}")]
    killers = defaultdict[Function, Counter[str]](Counter)
    verdicts = {}
    for mutant in chosen:
        key = f"mutant {mutant.name} {mutant.function.version}"
        if options.afresh and store.get(key, [""])[0]:
            del store[key]
        seconds = EXPLAINED_SECONDS if reason_for(mutant) else options.seconds
        verdict = verdict_on(mutant, tests, killers[mutant.function], store, seconds)
        killers[mutant.function][verdict] += 1
        verdicts[mutant.name] = verdict
        if len(verdicts) % 100 == 0:
            store.sync()
    report(chosen, verdicts, options.all)


class Plugin:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise SystemExit("some tests cannot be collected")
        trials.prepare()
        with shelve.open(str(BUILD / "results")) as store:
            run(session.items, store, self.options)
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of files, functions or mutants")
    parser.add_argument("--seconds", type=float, default=3, help="of tests, for each mutant")
    parser.add_argument("--afresh", action="store_true", help="kill the killed mutants again")
    parser.add_argument("--all", action="store_true", help="list survivors with a reason too")
    options = parser.parse_args()
    BUILD.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the results are saved
    functools.cache = trials.shelved
    # One failing example is enough, and shrinking it would look like an endless run.
    phases = hypothesis.Phase.explicit, hypothesis.Phase.generate
    hypothesis.settings.register_profile("unshrunk", phases=phases, report_multiple_bugs=False)
    hypothesis.settings.load_profile("unshrunk")
    tests = [str(ROOT / "tests" / folder) for folder in FOLDERS.split()]
    tests += [f"--ignore={ROOT / 'tests' / file}" for file in LEFT_OUT.split()]
    quiet = "-q -s --tb=no --assert=plain -p no:cacheprovider -p no:hypothesispytest"
    pytest.main([*tests, *quiet.split()], [Plugin(options)])


if __name__ == "__main__":
    main()
