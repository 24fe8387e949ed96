"""The exact elimination that makes rounded slopes cancel."""

import random

import pytest
from flint import fmpz_mat
from gmpy2 import mpq

from rigorous_calib._search.pointwise.elimination import Elimination


def vectors(*rows):
    return [list(map(mpq, row)) for row in rows]


def eliminate(columns, target):
    return Elimination(columns.__getitem__).amounts(range(len(columns)), target)


def used(columns, target):
    amounts = eliminate(vectors(*columns), *vectors(target))
    return {number: amount for number, amount in amounts.items() if amount}


@pytest.mark.parametrize("seed", range(40))
def test_target_is_reached_exactly_if_it_is_in_the_span(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 4)
    *columns, target = (rng.choices(range(-2, 3), k=size) for _ in range(rng.randint(2, 6)))
    amounts = eliminate(vectors(*columns), *vectors(target))
    in_span = fmpz_mat(columns).rank() == fmpz_mat([*columns, target]).rank()
    assert (amounts is not None) == in_span
    if in_span:
        assert [sum(a * columns[i][k] for i, a in amounts.items()) for k in range(size)] == target


def test_earliest_columns_are_used():
    assert used([(1, 1), (2, 2), (0, 3), (1, 0)], (1, 0)) == {0: 1, 2: mpq(-1, 3)}


def test_nearly_dependent_column_is_the_last_resort():
    nearly = [(1, 0), (1, "1/1000000")]
    assert used([*nearly, (0, 1)], (0, 1)) == {2: 1}
    assert used(nearly, (0, 1)) == {0: -(10**6), 1: 10**6}


def test_columns_are_computed_once_and_only_if_needed():
    columns, asked = vectors((2, 0), (1, 1)), []
    elimination = Elimination(lambda number: asked.append(number) or columns[number])
    assert elimination.amounts([0, 1], *vectors((0, 0))) == {}
    assert elimination.amounts([0, 1], *vectors((1, 0))) == {0: mpq(1, 2)}
    assert elimination.amounts([0, 1], *vectors((4, 0))) == {0: 2}
    assert asked == [0]
    assert elimination.amounts([1, 0], *vectors((0, 1))) == {0: mpq(-1, 2), 1: 1}
