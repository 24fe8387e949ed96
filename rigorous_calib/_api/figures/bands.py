"""Draws certified curves as bands."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from gmpy2 import mpq
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..._search.fractions import rounded
from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.errors import InputError
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE
from ..._trusted.words.formulas import show
from ..band import Band
from . import captions
from .canvas import COLOURS, SETTINGS, finish, new_figure
from .captions import Look

_HATCHES = ("///", "\\" * 3, "|||", "---")
# Of a straight piece. They crowd at its ends, where it may be near 0.
_NEAR_END = [mpq(4, 5) ** n / 2 for n in range(40)]
_SHARES = sorted({*_NEAR_END, *(1 - t for t in _NEAR_END), ONE})
_LOG_START = mpq(1, 100)  # of the largest regret
_VISIBLE = 1 / 50  # of the height of the axes


def _xy(knots: Knots, look: Look) -> tuple[list[float], list[float]]:
    """A log axis bends each straight piece, so there it is drawn through many points."""
    if look.log and knots:
        points = [knots[0]]
        for a, b in pairwise(knots):
            points += [(a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])) for t in _SHARES]
        knots = tuple(points)
    return [float(eps) for eps, _ in knots], [float(y) for _, y in knots]


class _Guide(NamedTuple):
    """A thin line beside a band."""

    label: str
    style: Any
    knots: Knots
    colour: str


def _looks_wide(band: Band, top: float) -> bool:
    return bool(band._upper) and (bool(band.shortfall) or band._width() > _VISIBLE * top)


def _label(band: Band, top: float, name: str) -> str:
    """Whatever the name, the legend says where a band is wide or open."""
    notes = [] if band._upper else ["no upper bound"]
    if _looks_wide(band, top):
        notes.append(f"band up to {float(rounded(band._width(ONE), True, 2)):g} wide")
    if band._upper and band._closed_until < band._largest:
        notes.append(rf"no upper bound for $\varepsilon$ > {float(band._closed_until):.3g}")
    return (",\n" if "$" in name else ": ").join(filter(None, [name, ",\n".join(notes)]))


def _beyond(knots: Knots, start: mpq) -> Knots:
    return ((start, interpolate(knots, start)), *(knot for knot in knots if knot[0] > start))


def _draw_band(axes: Axes, band: Band, number: int, top: float, look: Look) -> Artist:
    """Shade all that delta_max may be. Only a narrow band is a bold line. Returns its key."""
    colour = COLOURS[number % len(COLOURS)]
    shade = to_rgba(colour, 0.25)
    lower = band._lower
    upper = band._upper
    end = band._closed_until
    name = look.label(number, band.name, band._problem.loss)
    label = _label(band, top, name)
    is_narrow = bool(upper) and not _looks_wide(band, top) and "y" not in look.log
    if upper:
        below = (*(knot for knot in lower if knot[0] < end), (end, interpolate(lower, end)))
        axes.fill(*_xy(below + upper[::-1], look), color=shade, linewidth=0)
    axes.plot(*_xy(upper, look), color=colour, linewidth=0.6)
    (line,) = axes.plot(
        *_xy(lower, look), color=colour, linewidth=1.4 if is_narrow else 0.6, label=label
    )
    if end == band._largest:
        return line if is_narrow else Patch(facecolor=shade, edgecolor=colour, label=label)
    hatched: dict[str, Any] = {
        "facecolor": to_rgba(colour, 0.06),
        "edgecolor": to_rgba(colour, 0.45),
        "hatch": _HATCHES[number % len(_HATCHES)],
    }
    # The hatching reaches the top even if the user widens the axes.
    axes.fill_between(*_xy(_beyond(lower, end), look), 100 * top, linewidth=0, **hatched)
    return Patch(label=label, **hatched)


def _guides(bands: Sequence[Band], claim: Formula | None) -> list[_Guide]:
    guides = []
    is_shared = all(band._claimed == bands[0]._claimed for band in bands)
    for number, band in enumerate(bands):
        colour = COLOURS[number % len(COLOURS)]
        guides.append(_Guide(r"$\delta_{\mathrm{binary}}$", (0, (5, 3)), band._binary, colour))
        sag = max(y - interpolate(band._minorant, eps) for eps, y in band._lower)
        if sag > band._lower[-1][1] / 100:
            label = "convex minorant of the lower bound"
            guides.append(_Guide(label, (0, (1, 1.5)), band._minorant, colour))
        if claim is not None:
            label = f"claimed: {captions.typeset(claim) or captions.literal(show(claim))}"
            guides.append(_Guide(label, "-.", band._claimed, "0.25" if is_shared else colour))
    return [guide for guide in guides if guide.knots]


def _draw_guide(axes: Axes, guide: _Guide, look: Look) -> Artist:
    axes.plot(*_xy(guide.knots, look), color=guide.colour, linestyle=guide.style, linewidth=1)
    return Line2D([], [], color="0.25", linestyle=guide.style, linewidth=1, label=guide.label)


def _top(bands: Sequence[Band], guides: list[_Guide]) -> float:
    """The end of the vertical axis, with room to show a band that is open."""
    functions = [b._lower + b._upper for b in bands] + [guide.knots for guide in guides]
    heights = [y for knots in functions for _, y in knots]
    if max(map(abs, heights)) > 10**300:
        raise InputError("a figure cannot show numbers beyond 1e300; scale the loss or the claim")
    highest = float(max(heights))
    is_open = any(band._closed_until < band._largest for band in bands)
    return highest * (1.2 if is_open else 1.05) or 1


def _frame(axes: Axes, bands: Sequence[Band], top: float, look: Look) -> None:
    problem = bands[0]._problem
    largest = bands[0]._largest
    start = _LOG_START * largest
    bottom = -top / 100
    if "y" in look.log:
        heights = [interpolate(k, start) for b in bands for k in (b._lower, b._upper) if k]
        bottom = float(min((y for y in heights if y > 0), default=top / 1000)) / 2
        top *= 1.5
    axes.set(xlim=(float(start) * ("x" in look.log), float(largest)), ylim=(bottom, top))
    regret = "" if problem.is_zero_one else ", the regret under the target"
    where = "infimum over $K$" if problem.classes == "all" else f"$K = {problem.classes}$"
    axes.set_xlabel(rf"$\varepsilon${regret}")
    axes.set_ylabel(rf"certified bounds on $\delta_{{\max}}(\varepsilon)$, {where}")


def draw(bands: Sequence[Band], claim: Formula | None, look: Look) -> Figure:
    guides = _guides(bands, claim)
    top = _top(bands, guides)
    with rc_context(SETTINGS):
        figure, axes = new_figure(look)
        keys = [_draw_band(axes, band, number, top, look) for number, band in enumerate(bands)]
        keys += {guide.label: _draw_guide(axes, guide, look) for guide in guides}.values()
        _frame(axes, bands, top, look)
        finish(axes, keys, look, "lower right" if "y" in look.log else "upper left")
    return figure
