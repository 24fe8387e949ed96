"""Whether a formula takes only the values 0 and 1, so that it can stand for a condition."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise, product
from math import prod

from gmpy2 import mpq

from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ONE, ZERO
from . import build

_CASES = 4096
_ARITHMETIC: dict[str, Callable[[list[mpq]], mpq]] = {
    "+": lambda x: sum(x, ZERO),
    "*": lambda x: prod(x, start=ONE),
    "max": max,
    "min": min,
    "abs": lambda x: abs(x[0]),
}


def _affine(formula: Formula) -> tuple[mpq, Formula, mpq]:
    """(a, x, b) with formula = a*x + b."""
    if type(formula) is tuple and formula[0] in ("+", "*"):
        numbers = [part for part in tree.operands(formula) if build.is_number(part)]
        rest = [part for part in tree.operands(formula) if not build.is_number(part)]
        if numbers and rest:
            a, x, b = _affine(rest[0] if len(rest) == 1 else (formula[0], *rest))
            if formula[0] == "+":
                return a, x, b + sum(numbers)
            return a * prod(numbers, start=ONE), x, b * prod(numbers, start=ONE)
    return ONE, formula, ZERO


def _gather(formula: Formula, cases: dict[tuple[str, Formula], set[mpq]]) -> bool:
    """Adds values of the unknowns that reach every outcome. False if it is not built of tests."""
    if type(formula) is not tuple:
        return build.is_number(formula)
    if formula[0] in _ARITHMETIC:
        return all(_gather(operand, cases) for operand in tree.operands(formula))
    if formula[0] == "step":
        a, x, b = _affine(*tree.operands(formula))
        cases["cuts", x].add(-b / a if a else ZERO)
        return True
    is_table = formula[0] in ("entry", "largest") and all(map(is_indicator, tree.operands(formula)))
    if is_table or formula[0] == "same":
        cases["truth", formula] = {ZERO, ONE}
        return True
    return False


def _around(cuts: set[mpq]) -> set[mpq]:
    ordered = sorted(cuts)
    between = ((a + b) / 2 for a, b in pairwise(ordered))
    return {ordered[0] - 1, *ordered, *between, ordered[-1] + 1}


def _value(formula: Formula, case: dict[tuple[str, Formula], mpq]) -> mpq:
    if build.is_number(formula):
        return formula
    op, *operands = tree.unpacked(formula)
    if op in _ARITHMETIC:
        return _ARITHMETIC[op]([_value(operand, case) for operand in operands])
    if op == "step":
        a, x, b = _affine(operands[0])
        return ONE if a * case["cuts", x] + b >= 0 else ZERO
    return case["truth", formula]


def is_indicator(formula: Formula) -> bool:
    """Tests of one quantity are tried together, so (t < 0) + (t > 1) is seen to be one."""
    is_logical = type(formula) is tuple and formula[0] in ("*", "max", "min")
    if is_logical and all(map(is_indicator, tree.operands(formula))):
        return True
    cases: dict[tuple[str, Formula], set[mpq]] = defaultdict(set)
    if not _gather(formula, cases):
        return False
    values = [_around(found) if kind == "cuts" else found for (kind, _), found in cases.items()]
    if prod(map(len, values)) > _CASES:
        return False
    outcomes = (_value(formula, dict(zip(cases, case, strict=True))) for case in product(*values))
    return all(outcome in (0, 1) for outcome in outcomes)
