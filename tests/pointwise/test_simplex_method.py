"""The exact simplex method, checked by duality."""

import random

import numpy as np
import pytest
from gmpy2 import mpq

from rigorous_calib._search.pointwise.linear import LinearProgram, multipliers
from rigorous_calib._search.pointwise.tableau import guess


def rows_of(*rows):
    return [({k: mpq(a) for k, a in enumerate(row) if a}, mpq(level)) for *row, level in rows]


def dot(row, x):
    return sum(a * x[k] for k, a in row.items())


def assert_optimal(program, cost, duals):
    """A feasible point and feasible duals of equal value prove each other optimal."""
    rows = program.rows
    assert all(dot(row, program.x) >= level for row, level in rows)
    assert all(dual >= 0 for dual in duals.values())
    for k, price in enumerate(cost):
        assert sum(dual * rows[r][0].get(k, 0) for r, dual in duals.items()) == price
    value = dot(dict(enumerate(cost)), program.x)
    assert value == sum(dual * rows[r][1] for r, dual in duals.items())


def test_minimiser_is_exact():
    program = LinearProgram(rows_of((3, 1, 1), (1, 2, 1)), [mpq(5), mpq(5)])
    assert program.minimise([mpq(1), mpq(1)]) == {0: mpq(1, 5), 1: mpq(2, 5)}
    assert program.x == [mpq(1, 5), mpq(2, 5)]


def test_unbounded_program_has_no_minimum_and_can_be_used_again():
    program = LinearProgram(rows_of((1, 0, 0), (0, 1, 0)), [mpq(1), mpq(1)])
    assert program.minimise([mpq(1), mpq(-1)]) is None
    cost = [mpq(1), mpq(2)]
    assert_optimal(program, cost, program.minimise(cost))


def test_variable_that_no_row_holds_stays_where_it_is():
    program = LinearProgram(rows_of((1, 0, 2)), [mpq(3), mpq(7)])
    assert program.minimise([mpq(1), mpq(0)]) == {0: 1}
    assert program.x == [2, 7]


def test_beales_degenerate_program_ends():
    signs = [(*(int(i == k) for k in range(4)), 0) for i in range(4)]
    rows = rows_of(*signs, ("-1/4", 8, 1, -9, 0), ("-1/2", 12, "1/2", -3, 0), (0, 0, -1, 0, -1))
    program = LinearProgram(rows, [mpq(0)] * 4)
    cost = list(map(mpq, ("-3/4", 20, "-1/2", 6)))
    assert_optimal(program, cost, program.minimise(cost))
    assert program.x == [1, 0, 1, 0]


@pytest.mark.parametrize("seed", range(20))
def test_each_of_many_costs_gets_its_optimum(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 5)
    cube = [(*(s * (i == k) for k in range(size)), -3) for i in range(size) for s in (1, -1)]
    # Many rows pass through the start, which makes it degenerate.
    others = [(*rng.choices(range(-3, 4), k=size), rng.choice([0, 0, -2])) for _ in range(6)]
    program = LinearProgram(rows_of(*cube, *others), [mpq(0)] * size)
    for _ in range(8):
        cost = [mpq(rng.randint(-5, 5), rng.randint(1, 4)) for _ in range(size)]
        assert_optimal(program, cost, program.minimise(cost))


@pytest.mark.parametrize("seed", range(20))
def test_floats_guess_the_rows_of_the_exact_optimum(seed):
    rng = random.Random(seed)
    size = 4
    cube = [(*(s * (i == k) for k in range(size)), -5) for i in range(size) for s in (1, -1)]
    others = [(*(rng.randint(-3, 3) for _ in range(size)), -rng.randint(0, 3)) for _ in range(9)]
    rows = rows_of(*cube, *others)
    cost = [mpq(rng.randint(-5, 5)) for _ in range(size)]
    program = LinearProgram(rows, [mpq(0)] * size)
    program.minimise(cost)

    with_breach = [(row | {size: mpq(1)}, level) for row, level in [*rows, ({}, mpq(0))]]
    found = guess(with_breach, np.array([*cost, 0], float), np.array([9.0, -7, 3, 1, 0]))
    duals = multipliers({i: with_breach[i][0] for i in found.duals}, cost)
    assert_optimal(program, cost, duals)
    assert found.value == pytest.approx(float(dot(dict(enumerate(cost)), program.x)), abs=1e-9)


def test_rows_that_cannot_make_up_the_cost_have_no_multipliers():
    assert multipliers({0: {0: mpq(1), 1: mpq(1)}}, [mpq(1), mpq(2)]) is None
