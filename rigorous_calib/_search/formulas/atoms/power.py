"""Powers in floats."""

import numpy as np

from ...._trusted.formulas.atoms.power import Power
from ..floats import Array, Floats, Jet, Slopes


class PowerFloats(Floats[Power]):
    rounds_safely = True

    def __init__(self, atom: Power) -> None:
        super().__init__(atom)
        self.p = float(atom.p)
        self.left = atom.left
        self.allows_zero_slope = atom.p > 1
        self.allows_any_slope = atom.p > 1 and atom.left == 1

    def jet(self, u: Array) -> Jet:
        p = self.p
        if p == 2 and self.left == 1:
            return u * u, 2 * u, np.full_like(u, 2.0)
        if p == 2 and self.left == 0:
            part = np.maximum(u, 0)
            return part * part, 2 * part, 2.0 * (u >= 0)
        side = np.where(u >= 0, 1.0, self.left)
        size = np.abs(u)
        away = np.maximum(size, 1e-40)
        slope = np.where(u >= 0, p, -p * self.left) * (size if p > 1 else away) ** (p - 1)
        if p > 1:  # infinite curvature at 0 would pass for convergence
            away = np.maximum(size, 1e-9)
        return side * size**p, slope, side * p * (p - 1) * away ** (p - 2)

    def rounded(self, jet: Jet, weight: Array, bits: int, snap: float) -> Slopes:
        """Near 0, dropping a slope costs only the value, which is far smaller."""
        value, slope, bend = jet
        is_flat = (weight * np.abs(value) < snap / 100) & (np.abs(slope) < 1e-6) & (self.p > 1)
        return super().rounded((value, np.where(is_flat, 0, slope), bend), weight, bits, snap)

    def scalar(self, *u: float) -> float:
        return u[0] ** self.p if u[0] >= 0 else self.left * (-u[0]) ** self.p


FLOATS = PowerFloats
