"""Draws enclosures at a grid of values as separate points, since nothing is known between them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..._trusted.errors import InputError
from ..series import Series
from .canvas import COLOURS, SETTINGS, finish, new_figure
from .captions import Look

_MARKERS = "osDPX*h"
_MOST_TICKS = 9
# What a mark says where a bar has only one end.
_ONE_END = {"^": "a lower bound only", "v": "an upper bound only"}


def _draw_series(axes: Axes, series: Series, number: int, is_log: bool) -> set[str]:
    """A mark at each lower end, and a bar to the upper one. Returns the marks that it used."""
    colour = COLOURS[number % len(COLOURS)]
    used = set()
    for value, result in series.results.items():
        if any(10**300 < x < inf for x in (value, result.lower, result.upper)):
            raise InputError("a figure cannot show numbers beyond 1e300; scale the loss")
        x = float(value)
        lower = float(result.lower)
        upper = float(result.upper)
        has_lower = abs(lower) < inf and (lower > 0 or not is_log)
        has_upper = upper < inf and (upper > 0 or not is_log)
        if has_lower and has_upper:
            axes.plot([x, x], [lower, upper], color=colour, linewidth=1, marker="_", markevery=[1])
        if has_lower or has_upper:
            marker = _MARKERS[number % len(_MARKERS)] if has_upper else "^"
            marker = marker if has_lower else "v"
            height = lower if has_lower else upper
            axes.plot([x], [height], marker, color=colour, markersize=4.5, fillstyle="none")
            used.add(marker)
        else:
            used.add("")
    return used


def _key(label: str, marker: str, colour: str) -> Artist:
    return Line2D([], [], linestyle="", marker=marker, color=colour, fillstyle="none", label=label)


def draw(
    all_series: Sequence[Series], values: Sequence[Fraction], xlabel: str, ylabel: str, look: Look
) -> Figure:
    if "x" in look.log and min(values) <= 0:
        raise InputError(f"a log axis cannot show the value {min(values)}")
    with rc_context(SETTINGS):
        figure, axes = new_figure(look)
        keys = []
        used = set()
        for number, series in enumerate(all_series):
            marks = _draw_series(axes, series, number, "y" in look.log)
            label = look.label(number, series.name, series._formula)
            label += ",\nleft out where no end fits the axis" * ("" in marks)
            keys.append(
                _key(label, _MARKERS[number % len(_MARKERS)], COLOURS[number % len(COLOURS)])
            )
            used |= marks
        keys += [_key(words, mark, "0.25") for mark, words in _ONE_END.items() if mark in used]
        if "y" not in look.log:
            axes.update_datalim([(float(values[0]), 0)])
            axes.autoscale_view()
        gaps = [b - a for a, b in pairwise(values)]
        is_even = "x" in look.log or all(15 * x >= max(values) - min(values) for x in gaps)
        if len(values) <= _MOST_TICKS and is_even:
            axes.set_xticks(list(map(float, values)), list(map(str, values)))
            axes.set_xticks([], minor=True)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        finish(axes, keys, look, "outside lower center")  # inside, a key would pass for a point
    return figure
