"""Which tests to try on a mutant, and in which order."""

import functools
import inspect
import shelve
from collections import Counter, defaultdict

import pytest

from . import trials
from .changes import FILES, Mutant, digest, functions
from .trials import Reach

RETRACED = 20  # in one run, of the tests that ran a function before it changed


class Tests:
    """The quick tests, with the lines that each reaches."""

    def __init__(self, items: list[pytest.Item], store: shelve.Shelf) -> None:
        source = functools.cache(inspect.getsource)
        self.items = {item.nodeid: item for item in items}
        self.marks = {item.nodeid: digest(item.nodeid, source(item.function)) for item in items}
        self.reaches: dict[str, Reach] = {}
        self._keys = {x.nodeid: f"test {x.nodeid} {digest(source(x.function))}" for x in items}
        self._store = store
        self._passing: set[str] = set()
        self._at = {str(file): {n: f for f in functions(file) for n in f.lines} for file in FILES}
        for name, key in self._keys.items():
            if key not in store:
                self._trace(name)
            elif reach := store[key]:
                self.reaches[name] = reach
        self._retrace()
        self._callers = self._by_function()

    def _trace(self, name: str) -> None:
        reach = self._store[self._keys[name]] = trials.reach(self.items[name], self._at)
        self.reaches.pop(name, None)
        if reach:
            self.reaches[name] = reach
            self._passing.add(name)

    def _by_function(self) -> dict[str, list[str]]:
        callers = defaultdict(list)
        for name in sorted(self.reaches, key=lambda name: self.reaches[name].seconds):
            for version in self.reaches[name].lines:
                callers[version].append(name)
        return callers

    def _retrace(self) -> None:
        """Nearly every test runs some changed function, so only the most promising are traced."""
        current = {function.version for file in self._at.values() for function in file.values()}
        chosen = set()
        for version, names in self._by_function().items():
            if version not in current:
                chosen.update(self._ranked(names, version, "tests/", Counter())[:RETRACED])
        for name in sorted(chosen):
            self._trace(name)

    def _ranked(self, names: list[str], version: str, home: str, killers: Counter) -> list[str]:
        cases = Counter[str]()
        costs = {}
        for name in names:
            reach = self.reaches[name]
            family = name.partition("[")[0]
            cases[family] += 1  # many cases of one test are much alike
            promise = 1 + 50 * killers[name]
            promise *= 4 if name.startswith(home) else 1
            promise *= 4 if version in reach.raising else 1
            costs[name] = reach.seconds * cases[family] ** 0.5 / promise
        return sorted(costs, key=costs.get)

    def likeliest(self, mutant: Mutant, killers: Counter[str]) -> list[str]:
        """The tests that could notice the mutant, with the most promising for their cost first."""
        version = mutant.function.version

        def could_notice(reach: Reach) -> bool:
            lines = reach.raising if mutant.drops_check else reach.lines
            return not lines.get(version, set()).isdisjoint(mutant.lines)

        callers = filter(self.reaches.__contains__, self._callers[version])
        names = [name for name in callers if could_notice(self.reaches[name])]
        home = f"tests/{mutant.function.place.split('/')[0]}/"
        return self._ranked(names, version, home, killers)

    def passes(self, name: str) -> bool:
        """Whether the test passes with no mutant. If not, it is left out of this run."""
        if name in self._passing or trials.passes(self.items[name]):
            self._passing.add(name)
            return True
        print(f"{name} fails already", flush=True)
        del self.reaches[name]
        return False
