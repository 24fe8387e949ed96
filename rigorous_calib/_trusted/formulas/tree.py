"""A formula as a statement holds it: a tree that serves every class count.

A formula is a rational, a variable ("K", "t" or "eps"), or a tuple that starts with an operation:

    ("+", a, ...)  ("*", a, ...)  ("max", a, ...)  ("min", a, ...)
    ("^", a, b)                 b is rational once K is known; 0^0 = 1
    (f, a)                      f in FUNCTIONS; step(a) is 1 for a >= 0, else 0
    ("delta_binary", a)         in a claimed bound only
    ("parameter", name, n, lo, hi)   the nth parameter, with its range; a file holds just the name
    ("s", i)  ("q", i)          a score; its softmax probability
    ("same", i, j)              1 if i = j, else 0
    ("entry", i, a0, a1, ...)   a_i: one formula for each class
    (r, k, skip, a)             r in REDUCTIONS, of a over the classes k other than skip (or None)

An index is "y", a name bound by a reduction, or a class number counted from 0.
The reduction "sparsemax" of a is the maximum over distributions u of u.a + (1 - u.u)/2.
"entmax" has a last entry, a rational p > 1, and (1 - the sum of u^p)/(p (p - 1)) in that place.
"""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from gmpy2 import mpq

from .. import limits, reading
from ..errors import Rejected, require
from ..reading import Json
from ..work import spend
from .graph import ATOMS

Formula = mpq | str | tuple["Formula | int | None", ...]
Operation = tuple[Any, ...]  # a tuple that is being read: its first entry says what the others are

import_module(f"{__package__}.atoms")
FUNCTIONS = ("abs", *(name for name, atom in ATOMS.items() if atom.is_typed))
REDUCTIONS = ("sum", "largest", "logsumexp", "sparsemax", "entmax")
_ARITY = {"^": 2, "delta_binary": 1} | dict.fromkeys(FUNCTIONS, 1)
_VARIADIC = ("+", "*", "max", "min")
# How many entries after the operation are indices rather than formulas.
_INDICES = {"s": 1, "q": 1, "same": 2, "entry": 1} | dict.fromkeys(REDUCTIONS, 2)
_OPERATIONS = (*_VARIADIC, *_ARITY, *_INDICES)
_INDICES["parameter"] = 4  # no file can write this operation


def unpacked(formula: Formula) -> Operation:
    """The operation and what follows it. A rational or a variable stands alone."""
    return formula if type(formula) is tuple else (formula,)


def operands(formula: Formula) -> tuple[Formula, ...]:
    entries: Operation = formula if type(formula) is tuple else ()
    return entries and entries[1 + _INDICES.get(entries[0], 0) :]


def indices(formula: Formula) -> tuple[str | int | None, ...]:
    entries: Operation = formula if type(formula) is tuple else ()
    return entries and entries[1 : 1 + _INDICES.get(entries[0], 0)]


def subformulas(formula: Formula) -> Iterator[Formula]:
    pending = [formula]
    while pending:
        spend(2)
        yield (part := pending.pop())
        pending += operands(part)[::-1]


def mentions(formula: Formula, name: str) -> bool:
    """Whether the variable or operation `name` occurs."""
    return any(type(f) is not mpq and unpacked(f)[0] == name for f in subformulas(formula))


def is_symmetric(loss: Formula) -> bool:
    """A formula that names no class cannot tell a relabelling of the classes."""
    numbered = any(type(i) is int for f in subformulas(loss) for i in indices(f))
    return not numbered and not mentions(loss, "entry")


def to_json(formula: Formula) -> Json:
    if type(formula) is tuple:
        parts = [formula[0], *indices(formula), *map(to_json, operands(formula))]
        return parts[1] if parts[0] == "parameter" else parts
    return str(formula)


def from_json(value: Json, allowed: str, leaves: Mapping[str, Formula] | None = None) -> Formula:
    """Read a formula. `allowed` lists its variables, "y" for a loss, and maybe "delta_binary"."""
    names = allowed.split()
    size = 0

    def index(entry: Json, bound: tuple[str, ...]) -> str | int:
        if type(entry) is str:
            return reading.choice(entry, bound)
        return reading.integer(entry, 0, limits.EXPANDED_CLASSES - 1)

    def read(entry: Json, bound: tuple[str, ...], depth: int) -> Formula:
        nonlocal size
        size += 1
        require(size <= limits.FORMULA_SIZE, f"the formula has over {limits.FORMULA_SIZE} parts")
        require(
            depth <= limits.FORMULA_DEPTH, f"the formula nests over {limits.FORMULA_DEPTH} deep"
        )
        if leaves and type(entry) is str and entry in leaves:
            return leaves[entry]
        if type(entry) is not list:
            is_variable = entry in ("K", "t", "eps") and entry in names
            return entry if is_variable else reading.rational(entry)
        require(len(entry) >= 2, "an operation has no operands")
        operation = reading.choice(entry[0], _OPERATIONS)
        count = _INDICES.get(operation, 0)
        head, rest = entry[1 : 1 + count], entry[1 + count :]
        if (count and "y" not in names) or (operation == "delta_binary" and operation not in names):
            raise Rejected(f"'{operation}' has no meaning in this formula")
        if operation in REDUCTIONS:
            _, name, skip, _, *order = reading.array(entry, 4 + (operation == "entmax"))
            fits = (a > 1 and a.numerator <= limits.EXPONENT for a in map(reading.rational, order))
            require(all(fits), f"entmax needs a > 1, with terms of at most {limits.EXPONENT}")
            fresh = type(name) is str and re.fullmatch("[a-z][0-9]?", name) and name not in bound
            require(
                bool(fresh) and name not in (leaves or ()),
                "a reduction needs a new one-letter index",
            )
            head = [name, None if skip is None else index(skip, bound)]
            bound = (*bound, name)
        else:
            head = [index(i, bound) for i in reading.array(head, count)]
            if operation in _VARIADIC or operation == "entry":
                require(len(rest) >= 1, "an operation has no operands")
            else:
                reading.array(rest, _ARITY.get(operation, 0))
        return (operation, *head, *(read(operand, bound, depth + 1) for operand in rest))

    return read(value, ("y",), 1)
