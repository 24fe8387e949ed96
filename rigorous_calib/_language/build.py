"""Builds formula trees: folds rational constants, and keeps within the checker's limits."""

from collections.abc import Container, Iterable, Mapping
from itertools import count
from typing import TYPE_CHECKING

from gmpy2 import iroot, mpq

from .._trusted import limits
from .._trusted.errors import InputError
from .._trusted.expansion.substitution import map_operands
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ONE, ZERO

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Index = str | int

E: Formula = ("exp", ONE)
_TOO_LONG = f"a number needs more than {limits.DIGITS} characters as a fraction"
_INDEX_NAMES = [letter + digit for digit in ("", *"123456") for letter in "kjilmn"]
_serial = count()


def is_number(formula: object) -> "TypeIs[mpq]":
    return type(formula) not in (tuple, str)


def number(value: mpq) -> mpq:
    if value.numerator.bit_length() > limits.BITS or len(str(value)) > limits.DIGITS:
        raise InputError(_TOO_LONG)
    return value


def decimal(text: str) -> mpq:
    digits, _, exponent = text.lower().partition("e")
    if len(text) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
        raise InputError(_TOO_LONG)
    whole, _, places = digits.partition(".")
    return number(int(whole + places) * mpq(10) ** (int(exponent or 0) - len(places)))


def limited(formula: Formula) -> Formula:
    """Called at every step, since substitution can double a formula each time."""
    level, size = [formula], 0
    for _ in range(limits.FORMULA_DEPTH):
        size += len(level)
        if size > limits.FORMULA_SIZE:
            raise InputError(f"the formula has over {limits.FORMULA_SIZE} parts")
        level = [operand for part in level for operand in tree.operands(part)]
        if not level:
            return formula
    raise InputError(f"the formula nests over {limits.FORMULA_DEPTH} deep")


def _flat(op: str, parts: Iterable[Formula]) -> list[Formula]:
    return [
        x for p in parts for x in (tree.operands(p) if type(p) is tuple and p[0] == op else [p])
    ]


def _joined(op: str, parts: list[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else (op, *parts)


def add(*terms: Formula) -> Formula:
    parts = _flat("+", terms)
    rest: list[Formula] = [x for x in parts if not is_number(x)]
    total = number(sum(filter(is_number, parts), ZERO))
    if total or not rest:
        rest.insert(list(map(is_number, parts)).index(True), total)
    return _joined("+", rest)


def _is_always_defined(formula: Formula) -> bool:
    def harmless(part: Formula) -> bool:
        if type(part) is not tuple:
            return True
        if part[0] == "log":
            return type(part[1]) is tuple and part[1][0] == "q"
        if part[0] == "^":
            return part[1] == "K" or (is_number(part[2]) and _is_integer(part[2]) and part[2] >= 0)
        return part[0] != "delta_binary"

    return all(map(harmless, tree.subformulas(formula)))


def multiply(*factors: Formula) -> Formula:
    parts = _flat("*", factors)
    rest: list[Formula] = [x for x in parts if not is_number(x)]
    weight = ONE
    for factor in filter(is_number, parts):
        weight = number(weight * factor)
    if not rest or (weight == 0 and all(map(_is_always_defined, rest))):
        return weight
    return _joined("*", rest if weight == 1 else [weight, *rest])


def negate(a: Formula) -> Formula:
    return multiply(-ONE, a)


def subtract(a: Formula, b: Formula) -> Formula:
    return add(a, negate(b))


def divide(a: Formula, b: Formula) -> Formula:
    return multiply(a, power(b, -ONE))


def _is_integer(formula: object) -> bool:
    return is_number(formula) and formula.denominator == 1


def _is_rational(formula: Formula) -> bool:
    """Whether the value is a rational number once K and the classes are known."""
    if type(formula) is not tuple:
        return is_number(formula) or bool(formula == "K")
    exact = formula[0] in ("+", "*", "max", "min", "abs", "step", "same", "entry", "parameter")
    exact = exact or (formula[0] == "^" and _is_integer(formula[2]))
    return exact and all(map(_is_rational, tree.operands(formula)))


def _power_of_number(base: mpq, p: mpq) -> Formula:
    if base == 0 and p < 0:
        raise InputError("this divides by zero")
    if p.denominator == 1:
        return number(base**p.numerator)
    if base < 0:
        raise InputError(f"the negative number {base} has no power {p}")
    above, below = (iroot(n, p.denominator) for n in (base.numerator, base.denominator))
    if above[1] and below[1]:
        return number(mpq(above[0], below[0]) ** p.numerator)
    return ("^", base, p)


def power(base: Formula, exponent: Formula) -> Formula:
    if exponent == 1:
        return base
    if base == E:
        return apply("exp", exponent)
    if not _is_rational(exponent):
        return apply("exp", multiply(exponent, apply("log", base)))
    if not is_number(exponent):
        return ("^", base, exponent)
    if max(abs(exponent.numerator), exponent.denominator) > limits.EXPONENT:
        raise InputError(
            f"an exponent is a fraction with terms up to {limits.EXPONENT}, such as 1/3 or 2.5"
        )
    return _power_of_number(base, exponent) if is_number(base) else ("^", base, exponent)


def apply(function: str, a: Formula) -> Formula:
    if function == "log" and is_number(a) and a <= 0:
        raise InputError(f"the logarithm of {a} is undefined")
    if function == "abs" and is_number(a):
        return abs(a)
    if function == "step" and is_number(a):
        return mpq(int(a >= 0))
    return ONE if (function, a) in (("exp", 0), ("log", E)) else (function, a)


def extreme(op: str, *entries: Formula) -> Formula:
    if all(map(is_number, entries)):
        return max(entries) if op == "max" else min(entries)
    return _joined(op, list(entries))


def complement(indicator: Formula) -> Formula:
    """1 - (1 - x) comes back as x."""
    return add(ONE, *map(negate, _flat("+", [indicator])))


def compare(a: Formula, relation: str, b: Formula) -> Formula:
    """1 where the relation holds, and 0 elsewhere."""
    if relation in (">=", "<="):
        return apply("step", subtract(a, b) if relation == ">=" else subtract(b, a))
    if relation == "==":
        return multiply(compare(a, ">=", b), compare(a, "<=", b))
    return complement(compare(a, {"<": ">=", ">": "<=", "!=": "=="}[relation], b))


def choose(condition: Formula, a: Formula, b: Formula) -> Formula:
    return add(multiply(condition, a), multiply(complement(condition), b))


def class_number(value: int) -> int:
    if not 0 <= value < limits.EXPANDED_CLASSES:
        raise InputError(f"a class number runs from 0 to {limits.EXPANDED_CLASSES - 1}")
    return value


def new_index() -> str:
    """A name that no other reduction has, so that substitution cannot capture it."""
    return f"#{next(_serial)}"


def reduce(op: str, index: str, skip: Index | None, body: Formula) -> Formula:
    if op == "min":
        return negate(("largest", index, skip, negate(body)))
    return ("largest" if op == "max" else op, index, skip, body)


def entmax(a: Formula, sparsemax: Formula) -> Formula:
    """The same reduction, with another power. One loss has one tree, so 2 stays sparsemax."""
    if not (isinstance(a, mpq) and a > 1 and a.numerator <= limits.EXPONENT):
        terms = f"with terms of at most {limits.EXPONENT}"
        raise InputError(f"entmax needs a fraction above 1 first, {terms}, as in entmax(3/2, s)")
    return sparsemax if a == 2 else ("entmax", *tree.unpacked(sparsemax)[1:], a)


def uses(formula: Formula, index: str) -> bool:
    return any(index in tree.indices(part) for part in tree.subformulas(formula))


def rename(formula: Formula, names: Mapping[str, Index]) -> Formula:
    if type(formula) is not tuple or formula[0] == "parameter":
        return formula
    head = [names.get(i, i) if type(i) is str else i for i in tree.indices(formula)]
    return (formula[0], *head, *(rename(operand, names) for operand in tree.operands(formula)))


def name_indices(formula: Formula, depth: int = 0, taken: Container[str] = ()) -> Formula:
    """Calls the indices k, j, i, ... from the outside in, so that one loss has one tree."""
    if type(formula) is tuple and formula[0] in tree.REDUCTIONS:
        formula = rename(
            formula, {str(formula[1]): [x for x in _INDEX_NAMES if x not in taken][depth]}
        )
        depth += 1
    return map_operands(formula, lambda operand: name_indices(operand, depth, taken))


def compose(function: Formula, argument: Formula) -> Formula:
    """A formula in t at the argument, with the sums and products that meet joined up."""
    if type(function) is not tuple:
        return argument if function == "t" else function
    op, *parts = tree.unpacked(map_operands(function, lambda x: compose(x, argument)))
    return limited(add(*parts) if op == "+" else multiply(*parts) if op == "*" else (op, *parts))
