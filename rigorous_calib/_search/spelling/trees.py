"""Writes a graph back as a formula, and lists the places where a formula can be changed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.errors import require
from ..._trusted.formulas import tree
from ..._trusted.formulas.atoms.logsumexp import LogSumExp
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.tree import Formula, operands
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..._trusted.rewrites.atoms.norm import Norm
from ..._trusted.rewrites.atoms.xlogx import XLogX
from ..._trusted.spelling.parts import grouped, part_at, with_part


def weighted(terms: Sequence[tuple[mpq, Formula]], offset: mpq = ZERO) -> Formula:
    parts: list[Formula] = [x if weight == 1 else ("*", weight, x) for weight, x in terms]
    if offset or not parts:
        parts.insert(0, offset)
    return parts[0] if len(parts) == 1 else ("+", *parts)


def _power(atom: Power, u: Formula) -> Formula:
    if atom.is_whole or (atom.p < 0 and atom.left == 0):
        return ("^", u, atom.p)
    require(atom.left >= 0, "an odd root has no formula")
    return ("^", ("abs", u) if atom.left else ("max", ZERO, u), atom.p)


def formula_of(node: Node, named: Callable[[Node], Formula | None]) -> Formula:
    """`named` gives the formula of each variable, and of any other node that it likes."""
    if (name := named(node)) is not None:
        return name
    atom = node.atom
    args = [formula_of(x, named) for x in node.args]
    if node.is_linear:
        return weighted(list(zip(atom.parameters[1:], args, strict=True)), atom.parameters[0])
    if isinstance(atom, Power):
        return _power(atom, args[0])
    if isinstance(atom, Product | Max):
        return ("max" if isinstance(atom, Max) else "*", *args)
    if isinstance(atom, XLogX):
        return ("*", args[0], ("log", args[0]))
    if isinstance(atom, LogSumExp):
        return ("log", ("+", *(("exp", x) for x in args)))
    if isinstance(atom, Norm):
        sizes = (_power(Power(atom.p, 1), x) for x in args)
        return ("^", ("+", *sizes), ONE / atom.p)
    require(atom.is_typed, f"{atom.name} has no formula")
    return (atom.name, args[0])


class Place(NamedTuple):
    """A part of a loss, or a group of the operands of a sum or product there."""

    loss: Formula
    path: tuple[int, ...]
    group: tuple[int, ...] = ()

    @property
    def part(self) -> Formula:
        whole = part_at(self.loss, self.path)
        return operands(grouped(whole, self.group))[0] if self.group else whole

    def step(self, rule: str, new: Formula) -> dict[str, Json]:
        """The keys that every step shares which puts `new` in this place."""
        step: dict[str, Json] = {"rule": rule, "at": list(self.path)}
        if self.group:
            step["group"] = list(self.group)
            new = with_part(grouped(part_at(self.loss, self.path), self.group), [0], new)
        return step | {"loss": tree.to_json(with_part(self.loss, self.path, new))}


def places(
    loss: Formula, kind: Callable[[Formula], object], path: tuple[int, ...] = ()
) -> Iterator[Place]:
    """From the outside in. Operands of one kind, unless that is None, form a group."""
    part = part_at(loss, path)
    args = operands(part)
    if args:
        yield Place(loss, path)
    if type(part) is tuple and part[0] in ("+", "*"):
        groups: dict[object, list[int]] = {}
        for position, operand in enumerate(args):
            groups.setdefault(kind(operand), []).append(position)
        for key, group in groups.items():
            if key is not None and 1 < len(group) < len(args):
                yield Place(loss, path, tuple(group))
    for position in range(len(args)):
        yield from places(loss, kind, (*path, position))
