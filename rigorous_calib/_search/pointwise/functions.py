"""Each operation in floats, with its first and second derivatives, over whole arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._trusted.calculus.univariate import derivative, smooth_pieces
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.primitives import Power, Primitive
from ..._trusted.intervals.interval import REALS

Array = NDArray[Any]
Jet = tuple[Array, Array, Array]

_TINY = 1e-150


def primitive(f: Primitive, u: Array) -> Jet:
    if f.name == "exp":
        value = np.exp(u)
        return value, value, value
    if isinstance(f, Power):
        p = float(f.p)
        if p == 2 and f.left == 1:
            return u * u, 2 * u, np.full_like(u, 2.0)
        side, size = np.where(u >= 0, 1.0, f.left), np.abs(u)
        away = np.maximum(size, 1e-40)
        slope = np.where(u >= 0, p, -p * f.left) * (size if p > 1 else away) ** (p - 1)
        if p > 1:  # infinite curvature at 0 would pass for convergence
            away = np.maximum(size, 1e-9)
        return side * size**p, slope, side * p * (p - 1) * away ** (p - 2)
    if f.name in ("log", "xlogx"):
        away = np.maximum(u, _TINY)
        if f.name == "log":
            return np.log(u), 1 / away, -1 / away**2
        return u * np.log(away), 1 + np.log(away), 1 / away
    small = np.exp(-np.abs(u))
    share = 1 / (1 + small)
    sigmoid, bell = np.where(u >= 0, share, small * share), small * share * share
    if f.name == "softplus":
        return np.maximum(u, 0) + np.log1p(small), sigmoid, bell
    return sigmoid, bell, bell * (1 - 2 * sigmoid)


def _diagonal(x: Array) -> Array:
    return x[..., :, None] * np.eye(x.shape[-1])


def _outer(x: Array) -> Array:
    return x[..., :, None] * x[..., None, :]


def several_values(op: str, data: Any, u: Array) -> Array:
    """The values of `several` alone. Its Hessians take the square of their room."""
    if op == "logsumexp":
        top = u.max(-1, keepdims=True)
        return top[..., 0] + np.log(np.exp(u - top).sum(-1))
    if op == "sparsemax":
        level = _threshold(u)
        return level[..., 0] + (1 + (np.maximum(u - level, 0) ** 2).sum(-1)) / 2
    if op == "norm":
        return (np.abs(u) ** float(data)).sum(-1) ** (1 / float(data)) + _TINY
    return u.max(-1) if op == "max" else u.prod(-1)


def _threshold(u: Array) -> Array:
    """The level above which the entries of u sum to 1."""
    sums = np.cumsum(-np.sort(-u), -1)
    return ((sums - 1) / np.arange(1, u.shape[-1] + 1)).max(-1, keepdims=True)


def several(op: str, data: Any, u: Array) -> Jet:
    """An operation on the last axis of u."""
    size = u.shape[-1]
    if op == "logsumexp":
        top = u.max(-1, keepdims=True)
        share = np.exp(u - top)
        total = share.sum(-1, keepdims=True)
        share /= total
        return (top + np.log(total))[..., 0], share, _diagonal(share) - _outer(share)
    if op == "sparsemax":
        level = _threshold(u)
        share = np.maximum(u - level, 0)
        used = (share > 0) * 1.0
        bend = _diagonal(used) - _outer(used) / used.sum(-1)[..., None, None]
        return level[..., 0] + (1 + (share**2).sum(-1)) / 2, share, bend
    if op == "norm":
        p = float(data)
        norm = (np.abs(u) ** p).sum(-1, keepdims=True) ** (1 / p) + _TINY
        ratio = np.maximum(np.abs(u) / norm, 1e-40)
        slope = np.sign(u) * ratio ** (p - 1)
        bend = (p - 1) * (_diagonal(ratio ** (p - 2)) - _outer(slope)) / norm[..., None]
        return norm[..., 0], slope, bend
    if op == "max":
        return u.max(-1), np.eye(size)[u.argmax(-1)], np.zeros((*u.shape, size))
    skip = np.eye(size, dtype=bool)
    slope = np.where(skip, 1.0, u[..., None, :]).prod(-1)
    rows = [np.where(skip | row, 1.0, u[..., None, :]).prod(-1) for row in skip]
    return u.prod(-1), slope, np.stack(rows, -2) * ~skip


def value_of(node: Node, t: Array) -> Array:
    """A function of variable 0."""
    if node.op == "variable":
        return t
    args = [value_of(argument, t) for argument in node.args]
    if node.op == "linear":
        terms = (float(weight) * x for weight, x in zip(node.data[1], args, strict=True))
        return sum(terms, np.full(t.shape, float(node.data[0])))
    if is_unary(node):
        return unary(node)(args[0])[0]
    return several_values(node.op, node.data, np.stack(args, -1))


def is_unary(node: Node) -> bool:
    """Other operations can have one argument too, as sparsemax has over one other class."""
    return node.op in ("apply", "step", "curve")


def unary(node: Node) -> Callable[[Array], Jet]:
    if node.op == "apply":
        return lambda u: primitive(node.data, u)
    if node.op == "step":
        return lambda u: ((u >= 0) * 1.0, np.zeros_like(u), np.zeros_like(u))
    pieces = smooth_pieces(node.data, REALS)
    slopes = [derivative(piece.formula) for piece in pieces]
    bends = list(map(derivative, slopes))

    def curve(u: Array) -> Jet:
        where = [u <= float(piece.hi) for piece in pieces]
        slope, bend = (np.select(where, [value_of(f, u) for f in fs]) for fs in (slopes, bends))
        return value_of(node.data, u), slope, bend

    return curve
