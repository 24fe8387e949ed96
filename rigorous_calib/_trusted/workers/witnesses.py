"""`witness` steps are checked by a worker. They need only what is known about the loss itself."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import reduce
from typing import Any

from ..checker.checker import Checker, _with
from ..checker.facts import Admissible, Facts, Poolable
from ..errors import require
from ..pointwise.graphs import Graph
from .jobs import Job


def _premises(known: Facts) -> Facts:
    about_loss = (x for x in known.facts if isinstance(x, Admissible | Poolable | Graph))
    return Facts(known.problem, tuple(about_loss))


def _check_witnesses(premises: Facts, balance: int, credit: int, texts: Sequence[str]) -> Any:
    start = _with(Checker(premises.problem), facts=premises, balance=balance, credit=credit)
    checker = reduce(Checker.after, texts, start)
    require(checker.rules == ("witness",), "a worker's step is no witness")
    gains = checker.balance - balance, checker.credit - credit
    return checker.facts.facts[len(premises.facts) :], gains


class Witnesses:
    def __init__(self, executor: Executor, checker: Checker, texts: Sequence[str]) -> None:
        self._premises = _premises(checker.facts)
        accounts = checker.balance, checker.credit
        self._job = Job(executor, _check_witnesses, self._premises, *accounts, texts)

    def added_to(self, checker: Checker) -> Checker:
        """The checker with those steps, whose texts are not kept."""
        require(self._premises == _premises(checker.facts), "a worker knew other facts")
        ceilings, gains = self._job.result()
        balance, credit = checker.balance + gains[0], checker.credit + gains[1]
        require(min(balance, credit) >= 0, "the workers took more work than the file allows")
        return _with(
            checker.without_texts(),
            facts=checker.facts.adding(ceilings),
            rules=tuple(dict.fromkeys([*checker.rules, "witness"])),
            balance=balance,
            credit=credit,
        )
