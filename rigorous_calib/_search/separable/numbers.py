"""Roots and minima in one variable."""

import math
from collections.abc import Callable

Function = Callable[[float], float]


class Stuck(Exception):
    """Floats found no root, as when a multiplier has no bound."""


def narrow(
    f: Function, a: float, fa: float, b: float, fb: float, width: float
) -> tuple[float, float]:
    """Shrinks a bracket with f(a) <= 0 <= f(b), in either order, by the Illinois method."""
    moved = 0  # -1 or 1 for the end that moved last. If it moves again, the other counts for half.
    for turn in range(200):
        if fa == 0 or fb == 0:
            return (a, a) if fa == 0 else (b, b)
        if abs(b - a) <= width:
            break
        x = a + (b - a) * fa / (fa - fb)
        if turn > 12 or not min(a, b) <= x <= max(a, b) or math.isinf(fa - fb):
            x = (a + b) / 2
        # A step of at least half the width closes the bracket from the far side too.
        x = min(max(x, min(a, b) + width / 2), max(a, b) - width / 2)
        fx = f(x)
        if fx <= 0:
            a = x
            fa = fx
            fb = fb / 2 if moved < 0 else fb
            moved = -1
        else:
            b = x
            fb = fx
            fa = fa / 2 if moved > 0 else fa
            moved = 1
    return a, b


def crossing(f: Function, start: float, step: float, precision: float) -> tuple[float, float]:
    """Two points close together, between which a non-decreasing function passes 0."""
    x = start
    fx = f(start)
    step = math.copysign(step, -fx)
    for _ in range(40):
        y = x + step
        fy = f(y)
        if fx * fy <= 0 or fx == 0:
            width = precision * max(abs(x), abs(y))
            return narrow(f, x, fx, y, fy, width) if step > 0 else narrow(f, y, fy, x, fx, width)
        x = y
        fx = fy
        step = step * 4
    raise Stuck


def golden(f: Function, a: float, b: float, turns: int) -> tuple[float, float]:
    """The least value found between a and b, and where."""
    ratio = (math.sqrt(5) - 1) / 2
    x, y = b - ratio * (b - a), a + ratio * (b - a)
    fx, fy = f(x), f(y)
    for _ in range(turns):
        if fx <= fy:
            b = y
            y = x
            fy = fx
            x = b - ratio * (b - a)
            fx = f(x)
        else:
            a = x
            x = y
            fx = fy
            y = a + ratio * (b - a)
            fy = f(y)
    return min((fx, x), (fy, y))


def scan(f: Function, a: float, b: float, parts: int, turns: int) -> tuple[float, float]:
    """As `golden`, round the best point of a grid. An end wins a tie, the right one first."""
    grid = [b - (b - a) * i / parts for i in range(parts + 1)]
    value, i = min((f(x), i) for i, x in enumerate(grid))
    if i in (0, parts) and f(grid[i] + (b - a) * (1e-4 if i else -1e-4)) >= value:
        return value, grid[i]
    return min((value, grid[i]), golden(f, grid[min(i + 1, parts)], grid[max(i - 1, 0)], turns))
