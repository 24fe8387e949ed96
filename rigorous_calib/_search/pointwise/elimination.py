"""Exact Gaussian elimination that prefers early columns, and stops as soon as it can."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE, ZERO

Name = TypeVar("Name", bound=Hashable)  # of a column
Vector = list[mpq]


@dataclass(slots=True)
class _Reduced(Generic[Name]):
    """A mix of the columns that is 0 at the pivots of all earlier ones, and 1 at its own."""

    entries: list[tuple[int, mpq]]  # those that are not 0
    mix: dict[Name, mpq]
    pivot: int
    is_slight: bool  # it nearly depends on the earlier ones
    later: dict[Name, "_Reduced[Name] | None"]  # what each column reduces to after this one


class Elimination(Generic[Name]):
    """It remembers its steps, since like problems take their columns in like orders."""

    def __init__(self, column: Callable[[Name], Vector]) -> None:
        self._column = column
        self._first: dict[Name, _Reduced[Name] | None] = {}

    def amounts(self, order: Iterable[Name], target: Vector) -> dict[Name, mpq] | None:
        """Amounts of the earliest possible columns that add up to the target, if there are any."""
        amounts: dict[Name, mpq] = {}
        if not any(target):
            return amounts
        target, known = list(target), self._first
        basis: list[_Reduced[Name]] = []
        # A column that nearly depends on earlier ones would have to move far, so it comes last.
        deferred: list[Name] = []
        for name in chain(order, deferred):
            if name not in known:
                known[name] = self._reduced(name, basis)
            if (reduced := known[name]) is None:
                continue
            if reduced.is_slight and name not in deferred:
                deferred.append(name)
                continue
            basis.append(reduced)
            known = reduced.later
            _take_out(reduced, target, amounts, 1)
            if not any(target):
                return amounts
        return None

    def _reduced(self, name: Name, basis: list[_Reduced[Name]]) -> _Reduced[Name] | None:
        original = self._column(name)
        column, mix = list(original), {name: ONE}
        for earlier in basis:
            _take_out(earlier, column, mix, -1)
        if not any(column):
            return None
        sizes = list(map(abs, column))
        pivot = sizes.index(max(sizes))
        entries = [(k, a / column[pivot]) for k, a in enumerate(column) if a]
        mix = {other: a / column[pivot] for other, a in mix.items()}
        return _Reduced(entries, mix, pivot, 1000 * sizes[pivot] < max(map(abs, original)), {})


def _take_out(reduced: _Reduced[Name], vector: Vector, mix: dict[Name, mpq], sign: int) -> None:
    """Makes the vector 0 at the pivot, and adds what was taken from it to the mix, with a sign."""
    if factor := vector[reduced.pivot]:
        for k, a in reduced.entries:
            vector[k] -= factor * a
        factor *= sign
        for name, a in reduced.mix.items():
            mix[name] = mix.get(name, ZERO) + factor * a


def less(vector: Vector, factor: mpq, other: Vector) -> Vector:
    return [a - factor * b for a, b in zip(vector, other, strict=True)]
