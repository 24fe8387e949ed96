"""What the file of an atom's floats provides. It has the name of the atom, under atoms/.

Only `jet` is needed. The rest tunes the search, and no proof depends on any of it.
"""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from ..._trusted.formulas.graph import Atom, Node
from ..._trusted.intervals.ends import ONE

Array = NDArray[Any]
Jet = tuple[Array, Array, Array]  # values, with first and second derivatives
A = TypeVar("A", bound=Atom)

TINY = 1e-150


class Slopes(NamedTuple):
    """Rounded derivatives, from which the exact slopes of a proof are made."""

    ratios: Array  # a slope is this times the weight of its node in the risk
    room: Array  # how far a slope can move before the conjugate turns infinite
    ease: Array  # how little of the bound such a move costs


class Floats(Generic[A]):
    """An atom of several arguments takes them along the last axis of an array."""

    is_unary = True
    jumps = False
    # Slopes that stay within their room are sure to give a good bound, and need no trial.
    rounds_safely = False
    # The conjugate is finite at the slope 0, so a negligible slope may be dropped.
    allows_zero_slope = False
    # It is finite at every slope.
    allows_any_slope = False
    slopes_sum_to_one = False

    def __init__(self, atom: A) -> None:
        self.atom = atom

    def jet(self, u: Array) -> Jet:
        raise NotImplementedError

    def values(self, u: Array) -> Array:
        """The values alone. Hessians take the square of their room."""
        return self.jet(u)[0]

    def scalar(self, *u: float) -> float:
        """One value. `math` is ten times quicker at that than numpy."""
        return float(self.values(np.array(u[0] if self.is_unary else u, float)))

    def switch(self, node: Node) -> Node | None:
        """What changes its sign at a kink or a jump. Branching cuts there first."""
        return None

    def trial_slopes(self, places: Array, lo: Array, hi: Array) -> list[Array]:
        """Of several arguments: slopes for planes on a box. The first two places are corners."""
        return list(self.jet(places)[1])

    def rounded(self, jet: Jet, weight: Array, bits: int, snap: float) -> Slopes:
        """The derivatives to so many bits. A slope below `snap` is negligible."""
        _, slope, bend = jet
        if not self.is_unary:
            weight = weight[..., None]
            bend = np.diagonal(bend, axis1=-2, axis2=-1)
        negligible = (np.abs(slope) * weight < snap) & self.allows_zero_slope
        ratios = np.where(negligible, 0, significant(slope, bits))
        room = weight * (np.abs(ratios) + self.allows_any_slope)
        ease = np.minimum(room, np.sqrt(np.abs(weight * bend)) + 1e-9 * weight)
        return Slopes(ratios, room, ease)

    def counterweight(self, u: float, leader: float) -> mpq | None:
        """If the slopes are tied together: by how much the largest falls when another rises by 1.

        `u` and `leader` are the arguments of these two slopes.
        """
        return None


class SoftMaximumFloats(Floats[A]):
    """The slopes of a maximum, hard or soft, are a distribution."""

    is_unary = False
    rounds_safely = slopes_sum_to_one = True

    def trial_slopes(self, places: Array, lo: Array, hi: Array) -> list[Array]:
        """With each argument alone, the planes mix to any slopes, as an unbounded box may need."""
        return [*super().trial_slopes(places, lo, hi), *np.eye(len(lo))]

    def rounded(self, jet: Jet, weight: Array, bits: int, snap: float) -> Slopes:
        return rounded_shares(jet[1], weight, bits, snap)

    def counterweight(self, u: float, leader: float) -> mpq:
        return ONE


def rounded_shares(shares: Array, weight: Array, bits: int, snap: float) -> Slopes:
    """The largest share is left as it is, since it will be set to 1 less the others."""
    shares = shares / shares.sum(-1, keepdims=True)
    ratios = significant(np.where(shares * weight[..., None] < snap, 0, shares), bits)
    ratios = np.where(shares == shares.max(-1, keepdims=True), shares, ratios)
    room = ratios * weight[..., None] / shares.shape[-1]
    return Slopes(ratios, room, room)


def significant(x: Array, bits: int | Array) -> Array:
    """x rounded to so many significant bits."""
    mantissa, exponent = np.frexp(x)
    return np.ldexp(np.round(np.ldexp(mantissa, bits)), exponent - bits)


def diagonal(x: Array) -> Array:
    return x[..., :, None] * np.eye(x.shape[-1])


def outer(x: Array) -> Array:
    return x[..., :, None] * x[..., None, :]
