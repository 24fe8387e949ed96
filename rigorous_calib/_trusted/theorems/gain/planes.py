"""Lower bounds on what parting the two top scores gains. docs/rules/gain.md has the proofs.

The mean x of those scores lies in `ties`, and they are moved to x + v and x - v.
"""

from typing import NamedTuple

from gmpy2 import mpq

from ...errors import require
from ...intervals.ends import ZERO, finite
from ...intervals.interval import Interval
from ...separable.terms import Terms
from .bends import Bends


class Plane(NamedTuple):
    """The function g * odd - (1 - m) * even[0] - m * even[1] of the mean m and the gap g."""

    odd: mpq
    even: tuple[mpq, ...]

    def at(self, mean: mpq, gap: mpq) -> mpq:
        return gap * self.odd - (1 - mean) * self.even[0] - mean * self.even[1]


class March(NamedTuple):
    """What is known at the step v: a plane under the gain, and the slopes of its even parts."""

    step: mpq = ZERO
    plane: Plane = Plane(ZERO, (ZERO, ZERO))
    slopes: tuple[mpq, ...] = (ZERO, ZERO)

    def advanced(self, bends: Bends, ties: Interval, step: mpq) -> "March":
        """Integrates bounds on the derivatives over one more stretch."""
        require(step > self.step, "the stretches must rise from 0")
        stretch, width = Interval(self.step, step), step - self.step
        up, down = ties + stretch, ties - stretch
        inside = bends.form.interval
        require(inside.lo < down.lo and up.hi < inside.hi, "a step leaves the score set")
        odd = self.plane.odd + width * (bends.least_fall(up) + bends.least_fall(down)) / 2
        rises = [width * (bends.most_bend(up, q) + bends.most_bend(down, q)) for q in (0, 1)]
        even = [self.plane.even[q] + width * (self.slopes[q] + rises[q] / 2) for q in (0, 1)]
        slopes = [self.slopes[q] + rises[q] for q in (0, 1)]
        return March(step, Plane(odd, tuple(even)), tuple(slopes))


def leap(terms: Terms, ties: Interval, step: mpq) -> list[Plane]:
    """For convex terms the gain is at least the lower of these planes, one for each end of x.

    The risk at the tie lies over its tangent in x, and the risk after the step under its chord.
    """
    ends = finite(ties.lo), finite(ties.hi)
    centre = sum(ends, ZERO) / 2
    psi, phi = terms.values(centre)
    slopes = terms.slopes(centre)
    planes = []
    for x in ends:
        psi_up, phi_up = terms.values(x + step)
        psi_down, phi_down = terms.values(x - step)
        zero = phi_up + phi_down - phi * mpq(2)
        one = zero + psi_up + psi_down - psi * mpq(2)
        even = [e - s * (2 * (x - centre)) for e, s in zip((zero, one), slopes, strict=True)]
        planes.append(Plane(finite((psi_down - psi_up).lo) / 2, tuple(finite(e.hi) for e in even)))
    return planes
