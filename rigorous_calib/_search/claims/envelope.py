"""The better of two curves on the same side of delta_max."""

from collections.abc import Callable
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, interpolate
from ..fractions import rounded


def envelope(old: Knots, new: Knots, better: Callable[[mpq, mpq], mpq]) -> Knots:
    """Nowhere worse than `old`. On each of its pieces, one of the two is no worse than it.

    So it is proved wherever both are. Where one of them ends first, the other is taken whole.
    """
    if not (old and new) or old[-1][0] != new[-1][0]:
        return max(old, new, key=lambda knots: knots[-1][0] if knots else -1)
    places = sorted({eps for eps, _ in old + new})
    pairs = {eps: (interpolate(old, eps), interpolate(new, eps)) for eps in places}
    heights = {eps: better(*pair) for eps, pair in pairs.items()}
    corners = {
        eps: y
        for side, knots in enumerate((old, new))
        for eps, y in knots
        if pairs[eps][side] == heights[eps]
    }
    for a, b in pairwise(places):
        u, v = (pairs[eps][1] - pairs[eps][0] for eps in (a, b))
        if u * v < 0:  # they cross, and the knot moves a little to where the new one is better
            is_later = heights[b] == pairs[b][1]
            eps = min(max(rounded(a + (b - a) * u / (u - v), is_later, digits=9), a), b)
            corners[eps] = interpolate(old, eps)
            corners.setdefault(b if is_later else a, heights[b if is_later else a])
    return tuple(sorted(corners.items()))
