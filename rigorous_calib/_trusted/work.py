"""Counts the work of a check, so that a file cannot ask for more than its size allows.

The count never looks at a clock, and can only stop a check. docs/certificate-format.md explains it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from math import isqrt
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Exhausted(Exception):
    """It is no `Rejected`, since a rule may catch one of those and try another way."""


class Meter:
    def __init__(self, most: int) -> None:
        self.most, self.used, self.credit = most, 0, 0  # the credit is for curves alone
        self.caches: dict[object, Any] = {}
        self.paid: dict[object, Any] = {}  # costly results, which a later step gets for nothing


METER = ContextVar("meter", default=Meter(2**200))  # noqa: B039


def spend(units: int, bits: int = 0) -> None:
    """Pay beforehand for some operations, and for a gcd of numbers with this many bits in all."""
    meter = METER.get()
    meter.used += units + (bits * isqrt(bits) >> 15)
    if meter.used > meter.most:
        raise Exhausted("the check takes more work than the size of the file allows")


@contextmanager
def metered(most: int) -> Iterator[Meter]:
    """A part of the work, with empty caches and its own limit. The whole pays for it too."""
    whole = METER.get()
    token = METER.set(part := Meter(min(most, whole.most - whole.used)))
    try:
        yield part
    finally:
        METER.reset(token)
        whole.used += part.used


def cached(function: Function) -> Function:
    """Each meter has its own cache, so that no count depends on what was checked before."""

    @wraps(function)
    def lookup(*args: Any) -> Any:
        caches = METER.get().caches
        return (caches.get(lookup) or caches.setdefault(lookup, lru_cache(256)(function)))(*args)

    return cast(Function, lookup)
