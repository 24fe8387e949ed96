"""Keeps arrays small: sparse matrices, and batches that are worked off in parts."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..formulas.floats import Array

MOST_FLOATS = 2**21  # in one array of a part of a batch
_DENSE_ENTRIES = 2**17  # up to here a dense product is the quicker

Entries = Mapping[tuple[int, int], float]


class SparseMatrix:
    """Stands in for a dense matrix on either side of `@`."""

    __array_ufunc__ = None  # so that numpy leaves `array @ self` to this class

    def __init__(self, entries: Entries, shape: tuple[int, int]) -> None:
        self.entries = entries
        self.shape = shape
        places = sorted(entries, key=lambda place: place[1])
        self._rows, columns = np.array(places, int).reshape(-1, 2).T
        self._weights = np.array([entries[place] for place in places])
        self._columns, self._starts = np.unique(columns, return_index=True)

    @cached_property
    def T(self) -> "SparseMatrix":  # noqa: N802
        return SparseMatrix({(j, i): x for (i, j), x in self.entries.items()}, self.shape[::-1])

    def __rmatmul__(self, left: Array) -> Array:
        product = np.zeros((*left.shape[:-1], self.shape[1]))
        terms = left[..., self._rows] * self._weights
        product[..., self._columns] = np.add.reduceat(terms, self._starts, -1)
        return product

    def __matmul__(self, right: Array) -> Array:
        return np.swapaxes(self.T.__rmatmul__(np.swapaxes(right, -1, -2)), -1, -2)


def dense_matrix(entries: Entries, shape: tuple[int, int]) -> Array:
    found = np.zeros(shape)
    for place, x in entries.items():
        found[place] = x
    return found


def matrix_of(entries: Entries, shape: tuple[int, int]) -> Any:
    is_small = shape[0] * shape[1] <= _DENSE_ENTRIES
    return (dense_matrix if is_small else SparseMatrix)(entries, shape)


@lru_cache(maxsize=64)
def _ones(size: int) -> Array:
    return np.ones(size)


def row_sums(matrix: Array) -> Array:
    """On short rows a product is several times quicker than `sum`."""
    return matrix.dot(_ones(matrix.shape[1]))


def tamed(array: Array, nan: float = 0) -> Array:
    """`np.nan_to_num`, which is slow even where it has nothing to do."""
    return array if np.isfinite(array).all() else np.nan_to_num(array, nan=nan)


def times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def by_value(numbers: Array) -> dict[int, Array]:
    """The places of each number."""
    return {n: (numbers == n).nonzero()[0] for n in dict.fromkeys(numbers.tolist())}


def in_parts(work: Callable[..., Any], floats_per_row: int, *batch: Array | None) -> list[Any]:
    """The results of work on runs of rows, each so short that its arrays stay small."""
    rows = max(MOST_FLOATS // floats_per_row, 1)
    total = len(batch[0])  # type: ignore[arg-type]
    if total <= rows:
        return [work(*batch)]
    return [
        work(*(None if x is None else x[start : start + rows] for x in batch))
        for start in range(0, total, rows)
    ]
