"""Spreads independent pieces of a search over the workers, if there are any."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import TypeVar

from .budget import Budget

Item = TypeVar("Item")
Found = TypeVar("Found")

_PATIENCE_SECONDS = 60  # without any answer


def _elsewhere(search: Callable[[Item, Budget], Found], item: Item, seconds: float) -> Found:
    """A worker has a clock of its own, and cannot be interrupted."""
    return search(item, Budget().at_most(seconds))


def spread_out(
    search: Callable[[Item, Budget], Found],
    items: Sequence[Item],
    keep: Callable[[Item, Found], object],
    budget: Budget,
) -> None:
    """Keep what is found for each item, until the budget is spent.

    Workers are not trusted. What one loses, or what `keep` raises an error for, is done here.
    """
    left = dict(enumerate(items))
    running: dict[Future[Found], int] = {}
    try:
        with suppress(Exception):  # each kind of executor has its own error for being closed
            for n, item in left.items():
                if budget.executor and len(left) > 1:
                    running[budget.executor.submit(_elsewhere, search, item, budget.remaining)] = n
        waited = budget.at_most(_PATIENCE_SECONDS)
        while running and not waited.spent:
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                n = running.pop(future)
                waited = budget.at_most(_PATIENCE_SECONDS)
                with suppress(Exception):
                    keep(left[n], future.result())
                    del left[n]
    finally:
        for future in running:
            future.cancel()
    for item in left.values():
        if not budget.spent:
            keep(item, search(item, budget))
