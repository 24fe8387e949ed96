"""Results that are too costly to work out anew in each step."""

from functools import lru_cache, wraps
from typing import Any, cast

from .. import limits
from ..intervals.arithmetic import current
from ..work import METER, Function, metered, spend

_KEPT = 512


def priced(function: Function) -> Function:
    """A process works each result out once. A proof pays that price once, even if it is at hand."""

    @lru_cache(maxsize=_KEPT)
    def with_price(args: tuple[Any, ...], _: str) -> tuple[Any, int]:
        whole = METER.get()
        with metered(whole.most - whole.used) as part:
            return function(*args), part.used

    @wraps(function)
    def lookup(*args: Any) -> Any:
        meter, key = METER.get(), (lookup, args, current())
        if key in (paid := meter.paid):
            return paid[key]
        # The price comes out of the step's credit first, but no one result may take it all.
        before, lent = meter.used, min(meter.credit, limits.WORK // 4)
        meter.used -= lent
        try:
            value, price = with_price(args, current())
            meter.used = before - lent + price
        finally:
            meter.credit -= lent - max(before - meter.used, 0)
            meter.used = max(before, meter.used)
        spend(0)
        # A new table, since earlier steps and their forks still hold the old one.
        paid = paid | {key: value}
        if len(paid) > _KEPT:
            del paid[next(iter(paid))]
        meter.paid = paid
        return value

    return cast(Function, lookup)
