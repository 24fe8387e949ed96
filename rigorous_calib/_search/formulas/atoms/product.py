"""The product in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.product import Product
from ..floats import Array, Floats, Jet


class ProductFloats(Floats[Product]):
    is_unary = False

    def values(self, u: Array) -> Array:
        return u.prod(-1)

    def jet(self, u: Array) -> Jet:
        skip = np.eye(u.shape[-1], dtype=bool)
        slope = np.where(skip, 1.0, u[..., None, :]).prod(-1)
        rows = [np.where(skip | row, 1.0, u[..., None, :]).prod(-1) for row in skip]
        return u.prod(-1), slope, np.stack(rows, -2) * ~skip

    def scalar(self, *u: float) -> float:
        return math.prod(u)

    def trial_slopes(self, places: Array, lo: Array, hi: Array) -> list[Array]:
        """The best planes touch at corners, so two more corners replace the last two places."""
        mixed = np.where(np.arange(len(lo)) % 2, places[:2], places[1::-1])
        return super().trial_slopes(np.vstack([places[:-2], mixed]), lo, hi)


FLOATS = ProductFloats
