"""Reads off the best lower curve that the facts give."""

from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, clearances, interpolate
from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.claims.bound import expand, line
from ..._trusted.claims.comparison import Comparison
from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..budget import Budget
from ..draft import Draft
from ..fractions import rounded
from .binary import values_at

_SINKING = (mpq(1, 10**6), mpq(1, 1000), mpq(1, 10), mpq(1, 2))


def lower_curve(
    draft: Draft, places: list[mpq], budget: Budget, only: list[Knots] | None = None
) -> Knots:
    """A function under delta_max, from the best floor or bound between each two places.

    Where two of them cross, a piece has to choose, and gets the worse end. So `only` names floors
    to be read alone.
    """
    known = draft.known
    floors = known.floors if only is None else only
    starts = [k[0][0] for k in floors]
    places = sorted({*places, *starts})
    bounds = [(expand(bound, known.problem.classes)[0], on) for bound, on in known.bounds]
    bounds = bounds if only is None else []
    for node, on in bounds:
        centres = [(a + b) / 2 for a, b in pairwise(places) if on.lo <= a and b <= on.hi]
        values_at(draft, node, centres, budget)
    known = draft.known  # now with those values of delta_binary
    binary, ends = Binary(known), []
    for a, b in pairwise(places):
        lines = [(ZERO, ZERO)]
        for knots in (k for k in floors if k[0][0] <= a):
            chord = ((a, interpolate(knots, a)), (b, interpolate(knots, b)))
            sag = min(clearances(knots, chord))
            lines.append((chord[0][1] + sag, chord[1][1] + sag))
        bands = Bands(binary, a, b)
        below = [bands[node] for node, on in bounds if on.lo <= a and b <= on.hi]
        lines += [
            (finite(x.left.lo), finite(x.right.lo))
            for x in below
            if is_finite(x.left.lo + x.right.lo)
        ]
        ends.append(max(lines, key=lambda line: (line[1] > 0, sum(line))))
    curve = []
    for i, eps in enumerate(places):
        before, after = ends[max(i - 1, 0)][i > 0], ends[min(i, len(ends) - 1)][i == len(ends)]
        curve.append((eps, rounded(min(before, after))))
    return checked(Comparison(known), _at_least_zero(curve))


def _at_least_zero(knots: list[tuple[mpq, mpq]]) -> Knots:
    """Raising a knot to 0 would lift its chords, so each crossing of 0 becomes a knot first."""
    crossings = [
        (rounded(a + (b - a) * u / (u - v), up=u < v), ZERO)
        for (a, u), (b, v) in pairwise(knots)
        if u * v < 0
    ]
    return tuple(
        sorted((dict(knots) | {e: ZERO for e, y in knots if y < 0} | dict(crossings)).items())
    )


def checked(comparison: Comparison, knots: Knots) -> Knots:
    """A piece that was cut at a crossing is enclosed anew, and may have to sink a little."""
    heights = dict(knots)
    pieces = list(pairwise(heights))
    shares = [iter(_SINKING) for _ in pieces]
    i = 0
    while i < len(pieces):
        a, b = pieces[i]
        if comparison.holds(line((a, heights[a]), (b, heights[b])), a, b):
            i += 1
        else:
            share = next(shares[i], 1)
            heights |= {eps: rounded(heights[eps] * (1 - share)) for eps in (a, b)}
            i = max(i - 1, 0)  # the piece before has tilted too
    return tuple(heights.items())
