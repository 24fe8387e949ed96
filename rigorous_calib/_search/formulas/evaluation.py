"""Finds the floats of an atom, and evaluates a function of one variable with them."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TypeVar

import numpy as np

from ..._trusted.formulas.graph import Atom, Node
from .floats import Array, Floats

X = TypeVar("X", float, Array)


@lru_cache(maxsize=1024)
def floats_of(atom: Atom) -> Floats[Atom]:
    found: Floats[Atom] = import_module(f"{__package__}.atoms.{atom.name}").FLOATS(atom)
    return found


def _compiled(
    node: Node, operation: Callable[[Floats[Atom]], Callable[..., X]]
) -> Callable[[X], X]:
    if node.is_variable:
        return lambda t: t
    args = [_compiled(x, operation) for x in node.args]
    if node.is_linear:
        offset, *weights = map(float, node.atom.parameters)
        if args and node.is_affine:
            return lambda t: offset + weights[0] * t
        terms = list(zip(weights, args, strict=True))

        def total(t: X) -> X:
            value: X = offset  # type: ignore[assignment]  # an array takes a float's place
            for weight, f in terms:
                value = value + weight * f(t)
            return value

        return total
    outer = operation(floats_of(node.atom))
    inner = args[0]
    if len(args) == 1:
        return outer if node.args[0].is_variable else lambda t: outer(inner(t))
    return lambda t: outer(*[f(t) for f in args])


def on_scalars(node: Node) -> Callable[[float], float]:
    """A function of variable 0."""
    return _compiled(node, lambda floats: floats.scalar)


def on_arrays(node: Node) -> Callable[[Array], Array]:
    def operation(floats: Floats[Atom]) -> Callable[..., Array]:
        if floats.is_unary:
            return floats.values
        return lambda *u: floats.values(np.stack(np.broadcast_arrays(*u), -1))

    function = _compiled(node, operation)
    return lambda t: function(t) + np.zeros(np.shape(t))  # a constant has no shape of its own
