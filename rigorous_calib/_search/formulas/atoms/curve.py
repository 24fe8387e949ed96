"""A whole function of one variable in floats."""

import numpy as np

from ...._trusted.calculus.atoms.curve import Composed
from ...._trusted.calculus.univariate import derivative, smooth_pieces
from ...._trusted.intervals.interval import REALS
from ..evaluation import on_arrays
from ..floats import Array, Floats, Jet


class ComposedFloats(Floats[Composed]):
    allows_zero_slope = allows_any_slope = True

    def __init__(self, atom: Composed) -> None:
        super().__init__(atom)
        pieces = smooth_pieces(atom.function, REALS)
        slopes = [derivative(piece.formula) for piece in pieces]
        self._ends = [float(piece.hi) for piece in pieces]
        self._value = on_arrays(atom.function)
        self._slopes = list(map(on_arrays, slopes))
        self._bends = [on_arrays(derivative(slope)) for slope in slopes]

    def values(self, u: Array) -> Array:
        return self._value(u)

    def jet(self, u: Array) -> Jet:
        if len(self._ends) == 1:
            return self._value(u), self._slopes[0](u), self._bends[0](u)
        where = [u <= end for end in self._ends]
        slope, bend = (np.select(where, [f(u) for f in fs]) for fs in (self._slopes, self._bends))
        return self._value(u), slope, bend


FLOATS = ComposedFloats
