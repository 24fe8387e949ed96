"""How much work the reader of a file allows. It can only decide whether a check is finished."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

from .._trusted import limits
from .._trusted.checker.checker import Checker
from .._trusted.errors import InputError, Rejected
from .._trusted.work import Exhausted, metered

FACTOR = ContextVar("factor", default=1.0)
# Format 1 has no bytes for its graphs, and version 1.0.0 wrote a loss out for up to 64 classes.
UPGRADE_WORK = 3 * 10**7
_MOST_FACTOR = 1e30
_MARGIN = 1 / 8  # over what the search allows itself, since another arithmetic counts otherwise


@contextmanager
def allow_work(factor: float) -> Iterator[None]:
    """Inside this block, reading a certificate may take `factor` times the usual work.

    It may be infinite. What a search itself adds to a proof stays within the usual allowance.
    """
    if isinstance(factor, bool) or not isinstance(factor, Real) or not factor >= 1:
        raise InputError(f"the factor for the work must be a number, 1 or more, not {factor!r}")
    token = FACTOR.set(float(min(factor, _MOST_FACTOR)))
    try:
        yield
    finally:
        FACTOR.reset(token)


def usual(size: int) -> int:
    return limits.WORK + limits.WORK_PER_BYTE * size


def spare(size: int) -> int:
    """What a reader starts with, beyond the balance of a search."""
    return int((FACTOR.get() - 1 + _MARGIN) * usual(size))


def for_search(checker: Checker, size: int) -> Checker:
    """A reader's checker without its spare work, unless the file cannot do without that."""
    left = checker.balance - spare(size)
    return checker if left < -_MARGIN * usual(size) else checker.with_balance(max(left, 0))


def is_out_of_work(reason: Rejected) -> bool:
    """Whether the meter stopped the check, which then found no fault."""
    return isinstance(reason.__cause__, Exhausted)


@contextmanager
def reading_file(size: int) -> Iterator[None]:
    """A limit on the whole, since the upgrader works too, and writes longer steps than it reads."""
    try:
        with metered(usual(size) + spare(size) + UPGRADE_WORK):
            yield
    except Rejected as reason:
        if not is_out_of_work(reason):
            raise
        more = f"{10 * FACTOR.get():g}"
        raise Rejected(
            f"{reason}. Its proof may still be right: to allow more, give --allow-work {more}, "
            f"or in Python read it inside `with rc.allow_work({more}):`"
        ) from None
