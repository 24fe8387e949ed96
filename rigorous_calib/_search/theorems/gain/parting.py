"""Proposes a step of the rule `gain`: strips of ties, and for each the moves that reach an aim."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from gmpy2 import mpq

from ...._trusted.errors import Rejected
from ...._trusted.intervals.ends import INF, ONE, finite, is_finite
from ...._trusted.intervals.interval import Interval, point
from ...._trusted.reading import Json
from ...._trusted.theorems.gain.aims import Aim, Parabola
from ...._trusted.theorems.gain.links import Link
from ...budget import Budget
from ...formulas.floats import Array
from ...fractions import short
from ..parabolas import FellShort
from .landscape import Landscape, Moves
from .links import find_link
from .tails import far_tails, near_tails

_MOST_TRIES = 800  # of strips
_THIN = 1 / 32
_THINNEST = 2.0**-18  # of a strip, beside the room for a step
_GAPS = [short(x, 10) for x in np.geomspace(2.0**-15, 1, 1500)]  # as shares of the largest gap

Listed = list[tuple[float, mpq]]  # steps, each with the gap up to which it serves


class _Strip:
    """A strip of ties, with the aim sampled at the gaps where a move may hand over."""

    def __init__(self, land: Landscape, aim: Aim, ties: Interval, mean: mpq) -> None:
        self.land, self.aim, self.ties, self.mean = land, aim, ties, mean
        last = max(2 * mean, aim.start * mpq(1025, 1024))
        turns = [aim.end] if isinstance(aim, Parabola) else [g for g, _ in aim.knots]
        exact = [*land.ties.gaps(aim.start, last), *(g for g in turns if g < last)]
        self.exact = {float(g): g for g in exact}
        scale = 2.0 ** np.ceil(np.log2(float(last)))
        inner = (g * scale for g in _GAPS)
        first, top = float(aim.start), float(last)
        self.gaps = np.array(sorted({*self.exact, *(g for g in inner if first < g < top)}))
        if isinstance(aim, Parabola):
            heights = float(aim.constant) * np.minimum(self.gaps, float(aim.end)) ** 2
        else:
            heights = np.interp(self.gaps, *np.array(aim.knots, float).T)
        self.heights: Array = heights * (1 + 1e-9)

    def _gap(self, i: int) -> mpq:
        return self.exact.get(self.gaps[i]) or mpq(self.gaps[i])

    def _gains(self, planes: Array, gaps: Array) -> Array:
        return self.land.gains(planes, float(self.mean), gaps)

    def _chain(self, moves: Moves, i: int) -> Listed | None:
        """From the gap numbered i on, always the longest step that serves."""
        chain: Listed = []
        while i < len(self.gaps) - 1:
            pair = slice(i, i + 2)
            serves = (self._gains(moves.planes, self.gaps[pair]) >= self.heights[pair]).all(axis=1)
            if not serves.any():
                return None
            j = np.flatnonzero(serves)[-1]
            met = self._gains(moves.planes[j : j + 1], self.gaps[i:])[0] >= self.heights[i:]
            last = len(self.gaps) - 1 if met.all() else i + int(met.argmin()) - 1
            # The checker's parabola levels off only for a move that starts past its end.
            if isinstance(self.aim, Parabola) and self.gaps[i] < float(self.aim.end):
                last = min(last, int(np.searchsorted(self.gaps, float(self.aim.end))))
            i = last
            chain.append((moves.steps[j], self._gap(i)))
        return chain

    def _first_stretch(self) -> tuple[float, int] | None:
        """The longest step that serves from the gap 0 on, and the number of its last gap."""
        step, width = self.land.room(self.ties) / 2, float(self.ties.hi - self.ties.lo)
        least = np.minimum.accumulate(self.land.least_means(self.gaps))
        for _ in range(22):
            moves = self.land.stretches(self.ties, [short(step, 8)])
            if moves.steps:
                gains = self.land.gains(moves.planes, float(self.mean), self.gaps, least)[0]
                need = float(self.aim.constant) * (1 + 1e-9) * self.gaps**2  # type: ignore[union-attr]
                if (served := np.flatnonzero(gains[1:] >= need[1:])).size:
                    return moves.steps[0], int(served[-1]) + 1
            if step < width / 4:
                break
            step /= 2
        return None

    def _candidates(self) -> Iterator[tuple[Listed, Listed]]:
        """Stretches and leaps, the cheapest to check first."""
        head: Listed = []
        step, i = 0.0, 0
        if isinstance(self.aim, Parabola):
            if (first := self._first_stretch()) is None:
                return
            step, i = first
            head = [(step, self._gap(i))]
            if i == len(self.gaps) - 1:
                yield head, []
                return
        width = float(self.ties.hi - self.ties.lo) / self.land.room(self.ties)
        if self.land.ties.convex:
            ratio = 1 + min(max(width**0.5 / 2, 0.02), 0.25)
            moves = self.land.leaps(self.ties, self.land.steps(self.ties, ratio, step / 2))
            if (chain := self._chain(moves, i)) is None:
                if self.land.room(self.ties) > 2.0**-12:
                    return  # nearer to 0, floats may have lost the gain
            else:
                yield head, chain
        steps = self.land.steps(self.ties, 1 + min(max(2 * width, 0.05), 0.5), step * 1.01)
        moves = self.land.stretches(self.ties, [step] * bool(head) + steps)
        if chain := self._chain(moves, i):
            served = dict(head + chain)
            yield [(v, served.get(v, mpq(0))) for v in moves.steps if v <= chain[-1][0]], []

    def proof(self) -> Json | None:
        proof: Json = {
            "to": str(self.ties.hi),
            "mean": str(self.mean),
            "stretches": [],
            "leaps": [],
        }
        if self.aim.start > 2 * self.mean:
            return proof
        for candidate in self._candidates():
            for key, moves in zip(("stretches", "leaps"), candidate, strict=True):
                proof[key] = [[str(mpq(step)), str(gap)] for step, gap in moves]
            with suppress(Rejected):
                self.land.ties.check_strip(self.ties, self.mean, proof, self.aim)
                return proof
        return None


def _closes(land: Landscape, aim: Aim, ties: Interval, link: Link | None) -> Json | None:
    with np.errstate(all="ignore"):
        return _Strip(land, aim, ties, land.mean(link, ties)).proof()


def _strips(land: Landscape, aim: Aim, span: Interval, link: Link | None, budget: Budget) -> Json:
    """From the lowest tie up. A strip that closes is followed by a wider one."""
    strips: list[Json] = []
    start, last, share = finite(span.lo), finite(span.hi), 0.25
    for _ in range(_MOST_TRIES):
        scale = start if land.ties.on_simplex else max(abs(start), ONE)
        grain = mpq(2) ** int(np.log2(float(scale) * share) - 4)
        end = min((start + scale * mpq(share)) // grain * grain, last)
        ties = Interval(start, end)
        raised = link and link.raised(land.ties.bends, ties)
        if proof := _closes(land, aim, ties, raised):
            strips.append(proof)
            if end == last:
                return strips
            start, link, share = end, raised, min(share * 1.3, 1.0)
        elif share < _THINNEST or start == end or budget.spent:
            break
        elif share < _THIN and not _closes(land, aim, point(end), raised):
            start = end  # no strip could pass this tie, so thinner ones would only creep up to it
            break
        else:
            share = min(share, float((end - start) / scale)) / 2
    raise FellShort(f"parting two scores tied near {float(start):.3g} was not shown to gain enough")


def _far_tail(land: Landscape, aim: Aim, way: int, budget: Budget) -> tuple[Json, mpq]:
    for found in far_tails(land, aim, way, budget):
        return found
    where = "infinity" if way > 0 else "-infinity"
    raise FellShort(f"parting two scores was not shown to gain enough as their tie nears {where}")


def gain_step(land: Landscape, aim: Aim, budget: Budget) -> Json:
    """Raises FellShort if none was found."""
    ties, start, end = land.ties, land.ties.start, land.ties.end
    step: Json = {"rule": "gain"}
    if isinstance(aim, Parabola):
        step |= {"constant": str(aim.constant), "end": str(aim.end)}
    else:
        step["floor"] = [[str(gap), str(y)] for gap, y in aim.knots]
    if ties.convex_to is not None:
        step["convex_to"] = str(ties.convex_to)
    if ties.on_simplex and start == 0:
        step["near"], linked = next(near_tails(land, aim, budget), (None, None))
        if step["near"] is None:
            raise FellShort("parting two scores was not shown to gain enough as their tie nears 0")
        start = mpq(step["near"]["to"])
    elif is_finite(start):
        linked = find_link(ties, start, budget)
    else:
        linked, (tail, start) = None, _far_tail(land, aim, -1, budget)
        step["near"] = tail | {"to": str(start)}
    if end is INF:
        step["far"], end = _far_tail(land, aim, 1, budget)
    if linked:
        step["link"] = linked.proof
    return step | {
        "strips": _strips(land, aim, Interval(start, end), linked and linked.link, budget)
    }
