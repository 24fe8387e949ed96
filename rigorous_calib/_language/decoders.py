"""Decoders: a formula for each action. An action whose formula is largest is predicted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from gmpy2 import mpq

from .._trusted.errors import InputError
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ZERO
from . import build, symbols
from .expressions import Reader
from .numbered import Matrix, Sizes, ranked
from .scope import Scope
from .symbols import COLUMN
from .syntax import parse_expression, pointing_into
from .targets import constant, require_few_actions, zero_one

_FORMS = '"argmax(s)", "argmax(q, 3/4)", bayes, count, signs or "thresholds(1/2, 3/2)"'


def entries(vector: str, dim: int) -> list[Formula]:
    return [(vector, k) for k in range(dim)]


def sums(sets: Sequence[Sequence[int]]) -> list[Formula]:
    return [build.add(*(("s", k) for k in chosen)) if chosen else ZERO for chosen in sets]


def _bayes(costs: Matrix, dim: int) -> list[Formula]:
    if dim != len(costs[0]):
        raise InputError(f"bayes needs a score for each outcome: --dim is {dim}, not K")
    if costs == zero_one(dim):
        return entries("s", dim)
    q = entries("q", dim)
    return [build.add(*map(build.multiply, (-cost for cost in row), q)) for row in costs]


def _count(dim: int, are_sorted: bool) -> list[Formula]:
    """The sum of the n largest scores is largest where n counts those above 0."""
    if are_sorted:
        return sums([range(n) for n in range(dim + 1)])
    return [ZERO, *(ranked("topsum", n, entries("s", dim)) for n in range(1, dim + 1))]


def _signs(dim: int) -> list[Formula]:
    require_few_actions(2**dim, f"signs, with {dim} scores,")
    return sums([[k for k in range(dim) if a >> k & 1] for a in range(2**dim)])


def _thresholds(levels: list[mpq], dim: int) -> list[Formula]:
    if dim != 1:
        raise InputError(f"thresholds are for one score: give --dim 1, not {dim}")
    if not levels or any(a > b for a, b in pairwise(levels)):
        raise InputError("give the thresholds in increasing order, as in thresholds(1/2, 3/2)")
    steps = (build.subtract(("s", 0), level) for level in levels)
    return list(accumulate([ZERO, *steps], build.add))


def _spread(formulas: Sequence[Formula], sizes: Sizes) -> list[Formula]:
    """A vector stands for its entries."""
    found = []
    for formula in formulas:
        if build.uses(formula, "y"):
            raise InputError("a decoder sees the scores alone, and not the outcome y")
        sizes.require_entries(formula)
        places = range(sizes.dim if build.uses(formula, COLUMN) else 1)
        found += [sizes.folded(build.rename(formula, {COLUMN: k})) for k in places]
    return found


def _typed(
    text: str, sizes: Sizes, are_sorted: bool, values: Mapping[str, Formula]
) -> list[Formula]:
    reader, node = Reader(text), parse_expression(text)
    word, *nodes = node.children if node.data in ("name", "call", "generator") else [""]
    name, scope = word.lower(), Scope.of("loss")
    scope = replace(scope, values=scope.values | dict(values), element=COLUMN)
    if node.data == "generator" and " " not in nodes[-1]:
        scope = scope.with_index(nodes.pop(), COLUMN, from_one=False)
    elif node.data == "generator":
        raise InputError("in a decoder, 'for' runs over all the scores")
    if name in ("argmax", "argmin"):
        formulas = [reader.read(x, scope) for x in nodes] or [("s", COLUMN)]
        if reader.sums_to_k:
            sizes.require_k_scores()
        return _spread(formulas if name == "argmax" else list(map(build.negate, formulas)), sizes)
    if name == "thresholds":
        return _thresholds([constant(reader, x, values, sizes.outcomes) for x in nodes], sizes.dim)
    if nodes or name not in ("bayes", "count", "signs"):
        raise InputError(f"unknown decoder {text[:60]!r}: write {_FORMS}")
    if name == "bayes":
        return _bayes(sizes.costs or zero_one(sizes.outcomes), sizes.dim)
    return _count(sizes.dim, are_sorted) if name == "count" else _signs(sizes.dim)


def read_decoder(
    value: str | Callable[..., Any], sizes: Sizes, are_sorted: bool, values: Mapping[str, Formula]
) -> tuple[Formula, ...]:
    """`values` are the parameters of the catalogue entry whose own decoder this is."""
    sizes = replace(sizes, unrolls_all=True)
    if callable(value):
        formulas = _spread(symbols.trace_decoder(value), sizes)
    elif isinstance(value, str):
        with pointing_into(value, "the decoder"):
            formulas = _typed(value, sizes, are_sorted, values)
    else:
        raise InputError(f"a decoder is a Python function, or text such as {_FORMS}")
    if formulas == entries("q", sizes.dim):  # softmax keeps the order
        formulas = entries("s", sizes.dim)
    return tuple(map(build.name_indices, formulas))
