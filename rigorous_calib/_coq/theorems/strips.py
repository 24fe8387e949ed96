"""The search, in floats, for steps that gain c g^2 from each tie on the simplex.

A gap is a share of the largest, which is twice the mean. The mean is 1/2, or else the tie.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import HALF, ONE, ZERO
from ..calculus.shapes import short, value

_SPARE = 1.004  # what a bound from samples keeps in hand
_MOST_LEAPS = 12
_REACHES = [short(0.9 * 0.8**k, 6) for k in range(30)]
_STEPS = [*(short(0.9 * 0.93**k, 8) for k in range(90)), *(1 - mpq(1, 2**k) for k in range(4, 40))]
_SHARES = np.linspace(0, 1, 5)[:, None, None]  # of the parameters' ranges


class Stretch(NamedTuple):
    """Steps of up to `reach` times the tie serve up to `gap`. -t psi' is at least `pull` there."""

    reach: mpq
    pull: mpq
    gap: mpq


class Leap(NamedTuple):
    step: mpq
    gap: mpq


class Strip(NamedTuple):
    lo: mpq
    hi: mpq
    stretch: Stretch
    leaps: list[Leap]


class Tail(NamedTuple):
    """The hypotheses of the lemma `low_ties`."""

    end: mpq
    step: mpq
    pull: mpq
    bend: mpq


def _points(lo: float, hi: float) -> Any:
    return np.geomspace(max(lo, 1e-12), min(hi, 1 - 1e-9), 200)


@dataclass(frozen=True)
class Search:
    """`psi` and `phi` list a term and its first two derivatives."""

    psi: tuple[Formula, ...]
    phi: tuple[Formula, ...]
    c: float
    is_levered: bool

    def _stretch(self, lo: mpq, hi: mpq, reach: mpq) -> Stretch | None:
        top = float(hi if self.is_levered else HALF)
        t = _points(float(lo * (1 - reach)), float(hi * (1 + reach)))
        pull = np.min(-t * value(self.psi[1], t, _SHARES)) / _SPARE
        bend = t**2 * (top * value(self.psi[2], t, _SHARES) + value(self.phi[2], t, _SHARES))
        if not (pull > 0 and 4 * self.c * np.max(bend) * _SPARE <= pull**2):
            return None
        gap = pull * float(reach) / (4 * self.c * top) / _SPARE
        return Stretch(reach, short(pull), short(min(1, gap)))

    def stretch(self, lo: mpq, hi: mpq) -> Stretch | None:
        """The longest."""
        if self._stretch(lo, hi, _REACHES[-1]) is None:
            return None
        i = bisect_left(_REACHES, True, key=lambda x: self._stretch(lo, hi, x) is not None)
        return self._stretch(lo, hi, _REACHES[i])

    def _served(self, lo: mpq, hi: mpq, spare: float) -> tuple[Any, Any]:
        """The least and the largest gap that each step serves."""
        x = np.linspace(float(lo), float(hi), 17)[:, None]
        steps = np.array(list(map(float, _STEPS)))
        mean = x if self.is_levered else 0.5
        psi, phi = (
            [value(f[0], t, _SHARES) + 0 * _SHARES for t in (x * (1 - steps), x, x * (1 + steps))]
            for f in (self.psi, self.phi)
        )
        odd = (psi[0] - psi[2]) / 2
        even = mean * (psi[0] + psi[2] - 2 * psi[1]) + phi[0] + phi[2] - 2 * phi[1]
        with np.errstate(all="ignore"):
            root = np.sqrt(odd**2 - 4 * self.c * spare * even)
            scale = 4 * self.c * spare * mean
            return np.max((odd - root) / scale, (0, 1)), np.min((odd + root) / scale, (0, 1))

    def strip(self, lo: mpq, hi: mpq, spare: float) -> Strip | None:
        if (stretch := self.stretch(lo, hi)) is None:
            return None
        least, most = self._served(lo, hi, spare)
        gap = stretch.gap
        leaps = list[Leap]()
        while gap < 1:
            ends = np.where((least <= float(gap)) & (most > float(gap)), np.minimum(most, 1), 0)
            i = int(np.argmax(ends))
            if not ends[i] or len(leaps) == _MOST_LEAPS:
                return None
            gap = ONE if ends[i] == 1 else short(ends[i] * (1 - 2**-13))
            leaps.append(Leap(_STEPS[i], gap))
        return Strip(lo, hi, stretch, leaps)

    def next_strip(self, hi: mpq) -> Strip | None:
        """The one that goes furthest for each inequality that Coq must check."""
        starts = [short(float(hi) * math.exp(-2 * 0.6**k), 16) for k in range(15)]
        for spare in (1.02, 1.0005):
            if self.strip(starts[-1], hi, spare):
                found = islice((x for lo in starts if (x := self.strip(lo, hi, spare))), 3)
                return max(found, key=lambda x: math.log(x.hi / x.lo) / (1 + len(x.leaps)))
        return None

    def last_strip(self) -> Strip | None:
        """A thin one, for the tie at 1/2."""
        lo = HALF - mpq(1, 2**24)
        return self.strip(lo, HALF, 1.02) or self.strip(lo, HALF, 1.0005)

    def tail(self, hi: mpq) -> Tail | None:
        for step in _REACHES[:16]:
            if (end := short(float(hi * (1 + step)) * _SPARE)) > HALF:
                continue
            t = _points(0, float(end))
            pull = -value(self.psi[1], t, _SHARES) + 0 * t
            least = short(np.min(pull) / 1.02)
            bend = short(np.max(t * value(self.psi[2], t, _SHARES) / pull) * 1.02 + 1e-3)
            room = 1 - step * bend * (1 + step) / (1 - step)
            if room > ZERO and step * least * room >= 2 * self.c * _SPARE:
                return Tail(end, step, least, bend)
        return None
