"""Exact Gaussian elimination that prefers early columns, and stops as soon as it can."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE, ZERO

Vector = list[mpq]
Amounts = dict[int, mpq]  # of the original columns, by their numbers


class _Reduced(NamedTuple):
    """A mix of the original columns that is 0 at the pivots of all earlier ones."""

    column: Vector
    mix: Amounts
    pivot: int


def eliminate(columns: Iterable[Vector], target: Vector) -> Amounts | None:
    """Amounts of the earliest possible columns that add up to the target, if there are any."""
    amounts: Amounts = {}
    if not any(target):
        return amounts
    basis: list[_Reduced] = []
    # A column that nearly depends on earlier ones would have to move far, so it comes last.
    deferred: list[tuple[int, Vector]] = []
    for turn, (number, original) in enumerate(chain(enumerate(columns), deferred)):
        column, mix = _reduce(original, number, basis)
        if not any(column):
            continue
        pivot = max(range(len(column)), key=lambda k: abs(column[k]))
        if turn == number and 1000 * abs(column[pivot]) < max(map(abs, original)):
            deferred.append((number, original))
            continue
        basis.append(_Reduced(column, mix, pivot))
        factor = target[pivot] / column[pivot]
        target = less(target, factor, column)
        _add(amounts, factor, mix)
        if not any(target):
            return amounts
    return None


def less(vector: Vector, factor: mpq, other: Vector) -> Vector:
    return [a - factor * b for a, b in zip(vector, other, strict=True)]


def _reduce(column: Vector, number: int, basis: list[_Reduced]) -> tuple[Vector, Amounts]:
    mix = {number: ONE}
    for earlier, its_mix, pivot in basis:
        if column[pivot]:
            factor = column[pivot] / earlier[pivot]
            column = less(column, factor, earlier)
            _add(mix, -factor, its_mix)
    return column, mix


def _add(amounts: Amounts, factor: mpq, others: Amounts) -> None:
    for number, amount in others.items():
        amounts[number] = amounts.get(number, ZERO) + factor * amount
