"""What the file of an atom's floats provides. It has the name of the atom, under atoms/."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._trusted.formulas.graph import Atom

Array = NDArray[Any]
Jet = tuple[Array, Array, Array]  # values, with first and second derivatives
A = TypeVar("A", bound=Atom)

TINY = 1e-150


class Floats(Generic[A]):
    """An atom of several arguments takes them along the last axis of an array."""

    is_unary = True

    def __init__(self, atom: A) -> None:
        self.atom = atom

    def jet(self, u: Array) -> Jet:
        raise NotImplementedError

    def values(self, u: Array) -> Array:
        """The values alone. Hessians take the square of their room."""
        return self.jet(u)[0]

    def scalar(self, *u: float) -> float:
        """One value. `math` is ten times quicker at that than numpy."""
        return float(self.values(np.array(u[0] if self.is_unary else u)))


def diagonal(x: Array) -> Array:
    return x[..., :, None] * np.eye(x.shape[-1])


def outer(x: Array) -> Array:
    return x[..., :, None] * x[..., None, :]
