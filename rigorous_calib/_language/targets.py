"""Targets: a matrix of costs, from its name, a formula, or its rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from gmpy2 import mpq

from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.targets.problem import MOST_ACTIONS
from . import build
from .expressions import Reader
from .numbered import Matrix, Sizes
from .scope import Scope
from .spreadsheets import Spreadsheet, typed_rows
from .syntax import parse_expression, pointing_into
from .values import is_list, read_number

_FORMS = 'a matrix such as "0,1; 1,0; 1/4,1/4", "abs(a - y)", abstain(1/4), top(2) or hamming'


@dataclass(frozen=True)
class Target:
    costs: Matrix
    sets: tuple[tuple[int, ...], ...] = ()  # the classes of each action, for top(n)


def zero_one(outcomes: int) -> Matrix:
    return tuple(tuple(mpq(int(a != y)) for y in range(outcomes)) for a in range(outcomes))


def require_few_actions(count: int, what: str) -> None:
    if count > MOST_ACTIONS:
        raise InputError(f"{what} has {count} actions, and there can be at most {MOST_ACTIONS}")


def _matrix(rows: Iterable[Any], outcomes: int) -> Matrix:
    rows = list(rows)
    if not all(map(is_list, rows)):
        raise InputError("a matrix of costs is a list of rows, one for each action")
    require_few_actions(len(rows), "the target")
    cells = [list(row) for row in rows]
    if len(cells) < 2:
        raise InputError('a target needs two actions or more, a row for each, as in "0,1; 1,0"')
    for a, row in enumerate(cells):
        if len(row) != len(cells[0]):
            raise InputError(
                f"the matrix of costs is ragged: row 0 has {len(cells[0])} entries, "
                f"and row {a} has {len(row)}"
            )
        for y, cost in enumerate(row):
            if isinstance(cost, str) and not cost.strip():
                raise InputError(f"the cost in row {a}, column {y} is empty")
    if len(cells[0]) != outcomes:
        raise InputError(
            f"the matrix of costs has {len(cells[0])} columns, but K = {outcomes}: "
            "it needs a row for each action, and a column for each outcome"
        )
    return tuple(
        tuple(read_number(x, f"the cost in row {a}, column {y}") for y, x in enumerate(row))
        for a, row in enumerate(cells)
    )


def constant(reader: Reader, node: Any, values: Mapping[str, Formula], outcomes: int) -> mpq:
    """A rational number, which may be written with K and a catalogue entry's parameters."""
    scope = Scope.of("constant")
    formula = reader.read(node, replace(scope, values=scope.values | dict(values)))
    value = Sizes(outcomes, outcomes).folded(formula)
    if not isinstance(value, mpq):
        raise InputError(f"a number in {reader.typed} is not rational")
    return value


def _top(size: mpq, outcomes: int) -> Target:
    if not (size.denominator == 1 and 1 <= size < outcomes):
        raise InputError(f"top(n) needs a whole n from 1 to K - 1 = {outcomes - 1}, not {size}")
    sets = tuple(combinations(range(outcomes), int(size)))
    require_few_actions(len(sets), f"top({size})")
    return Target(tuple(tuple(mpq(int(y not in x)) for y in range(outcomes)) for x in sets), sets)


def _hamming(outcomes: int) -> Matrix:
    bits = outcomes.bit_length() - 1
    if outcomes != 2**bits:
        raise InputError(f"hamming needs K = 2^n outcomes for n labels, such as 4, not {outcomes}")
    span = range(outcomes)
    return tuple(tuple(mpq((a ^ y).bit_count(), bits) for y in span) for a in span)


def _defer(outcomes: int) -> Matrix:
    """y is twice the label, plus 1 if the expert is right. The last action asks the expert."""
    if outcomes % 2 or outcomes < 4:
        raise InputError(f"defer needs K = 2n outcomes for n labels, such as 4, not {outcomes}")
    span = range(outcomes)
    labels = (tuple(mpq(int(a != y // 2)) for y in span) for a in range(outcomes // 2))
    return (*labels, tuple(mpq(1 - y % 2) for y in span))


def _tabulated(formula: Formula, outcomes: int) -> Matrix:
    if tree.mentions(formula, "s") or tree.mentions(formula, "q"):
        raise InputError("a target is a formula in the action a and the outcome y, with no scores")
    sizes, span = Sizes(outcomes, outcomes, unrolls_all=True), range(outcomes)
    sizes.require_entries(formula)

    def cost(a: int, y: int) -> mpq:
        value = sizes.folded(build.rename(formula, {"a": a, "y": y}))
        if not isinstance(value, mpq):
            raise InputError(f"the cost of action {a} at outcome {y} is not a rational number")
        return value

    return tuple(tuple(cost(a, y) for y in span) for a in span)


def _named(text: str, outcomes: int, values: Mapping[str, Formula]) -> Target:
    reader, node = Reader(text), parse_expression(text)
    name, *arguments = node.children if node.data in ("name", "call") else [""]
    if name.lower() in ("hamming", "defer") and not arguments:
        return Target((_hamming if name.lower() == "hamming" else _defer)(outcomes))
    if name.lower() in ("abstain", "top"):
        if len(arguments) != 1:
            raise InputError(f"{name} takes one number, as in abstain(1/4) or top(2)")
        number = constant(reader, arguments[0], values, outcomes)
        if name.lower() == "top":
            return _top(number, outcomes)
        return Target((*zero_one(outcomes), (number,) * outcomes))
    if node.data == "name":
        raise InputError(f"unknown target '{name}': a target is {_FORMS}, or a .csv file")
    scope = Scope.of("loss").with_index("a", "a", from_one=False)
    return Target(_tabulated(reader.read(node, scope), outcomes))


def _is_typed_matrix(text: str) -> bool:
    return ";" in text or not re.search(r"[A-DF-Za-df-z\\]", text)


def read_target(value: object, outcomes: int, values: Mapping[str, Formula]) -> Target:
    """`values` are the parameters of the catalogue entry whose own target this is."""
    rows: Sequence[Any] | Any = value
    if isinstance(value, Spreadsheet):
        rows = value.rows(outcomes)
    elif isinstance(value, str) and _is_typed_matrix(value):
        rows = typed_rows(value)
    elif isinstance(value, str):
        with pointing_into(value, "the target"):
            return _named(value, outcomes, values)
    elif hasattr(value, "__array__"):  # a data frame would list the names of its columns
        rows = value.__array__()
    if not is_list(rows):
        raise InputError(f"a target is {_FORMS}; or a list of rows")
    return Target(_matrix(rows, outcomes))
