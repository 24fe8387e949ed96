"""Results that are too costly to work out anew in each step, and the credit that pays for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any, cast

from ..intervals.arithmetic import current
from ..work import METER, Function, metered, spend

_KEPT = 2048


@contextmanager
def on_credit() -> Iterator[None]:
    """This work is paid from the proof's credit while that lasts, and then from its balance."""
    meter = METER.get()
    before = meter.used
    meter.used, meter.credit = before - meter.credit, 0
    try:
        yield
    finally:
        meter.used, meter.credit = max(meter.used, before), max(before - meter.used, 0)


def kept(function: Function) -> Function:
    """A proof works each result out once, on credit."""

    @wraps(function)
    def lookup(*args: Any) -> Any:
        paid, key = METER.get().paid, (lookup, args, current())
        if (found := paid.get(key)) is None:
            with on_credit():
                found = (function(*args),)
            if len(paid) >= _KEPT:
                paid.clear()
            paid[key] = found
        return found[0]

    return cast(Function, lookup)


def priced(function: Function) -> Function:
    """A process works each result out once. A proof pays that price once, even if it is at hand."""

    @lru_cache(maxsize=_KEPT)
    def with_price(args: tuple[Any, ...], _: str) -> tuple[Any, int]:
        whole = METER.get()
        with metered(whole.most - whole.used) as part:
            return function(*args), part.used

    @wraps(function)
    def charged(*args: Any) -> Any:
        meter = METER.get()
        before = meter.used
        value, price = with_price(args, current())
        meter.used = before
        spend(price)
        return value

    return kept(cast(Function, charged))
