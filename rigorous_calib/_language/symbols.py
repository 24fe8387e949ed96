"""Python objects that record the arithmetic done on them, so that a function becomes a formula."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Integral
from typing import Any, NoReturn

from .._trusted.errors import InputError
from .._trusted.formulas.tree import Formula
from . import build, numbered
from .values import is_list, read_number

# A vector is a formula with the free index COLUMN, and a matrix has ROW as well. So a vector
# lines up with each row of a matrix, as in numpy.
ROW, COLUMN = "#row", "#column"
_MODULE = "rigorous_calib.symbolic"


def _refusal(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: object) -> NoReturn:
        raise InputError(reason)

    return refuse


def elementwise(operation: Callable[..., Formula], *operands: object) -> "Symbol":
    axes = max(x._axes if isinstance(x, Symbol) else 0 for x in operands)
    return Symbol(operation(*map(formula_of, operands)), axes)


def _operator(operation: Callable[..., Formula], swapped: bool = False) -> Callable[..., Any]:
    def method(*operands: object) -> "Symbol":
        return elementwise(operation, *(operands[::-1] if swapped else operands))

    return method


def _relation(relation: str) -> Callable[..., Any]:
    return _operator(lambda a, b: build.compare(a, relation, b))


class Symbol:
    """A number, or one number for each class, that depends on the scores."""

    __array_ufunc__ = None  # numpy scalars then leave the arithmetic to this class

    def __init__(self, formula: Formula, axes: int = 0) -> None:
        self.formula = build.limited(formula)
        self._axes = axes  # 1 for a vector and 2 for a matrix

    __add__, __radd__ = _operator(build.add), _operator(build.add, True)
    __sub__, __rsub__ = _operator(build.subtract), _operator(build.subtract, True)
    __mul__, __rmul__ = _operator(build.multiply), _operator(build.multiply, True)
    __truediv__, __rtruediv__ = _operator(build.divide), _operator(build.divide, True)
    __pow__, __rpow__ = _operator(build.power), _operator(build.power, True)
    __neg__, __pos__ = _operator(build.negate), _operator(build.add)
    __abs__ = _operator(lambda a: build.apply("abs", a))
    __lt__, __le__, __eq__ = _relation("<"), _relation("<="), _relation("==")
    __gt__, __ge__, __ne__ = _relation(">"), _relation(">="), _relation("!=")

    __xor__ = __rxor__ = _refusal("in Python a power is written **, not ^")
    __bool__ = _refusal(
        "`if` and the built-in max and min need a value, and a symbol has none: use where, "
        f"maximum and minimum from {_MODULE}"
    )
    __float__ = _refusal(f"the math module needs a value: use exp, log and sqrt from {_MODULE}")
    __iter__ = __len__ = __index__ = _refusal(
        "the number of classes is a symbol, so Python cannot loop over them: use sum and max "
        f"from {_MODULE}, as in sum(exp(s), skip=y), and take K as a third argument"
    )

    def __getitem__(self, index: object) -> "Symbol":
        if not self._axes:
            raise InputError("only a vector can be indexed, and this is one number")
        first, *rest = index if isinstance(index, tuple) and index else [index]
        axis = ROW if self._axes == 2 else COLUMN
        if isinstance(first, Symbol) and self._axes == 1 and not rest:
            name = build.new_index()
            terms = ("sum", name, None, build.rename(self.formula, {axis: name}))
            return Symbol(("pick", number_of(first), terms))
        element = Symbol(build.rename(self.formula, {axis: index_of(first)}), self._axes - 1)
        return element[tuple(rest)] if rest else element


class Class:
    """The true class, or the one that a sum runs over."""

    def __init__(self, index: str) -> None:
        self.index = index

    def __eq__(self, other: object) -> Any:
        if isinstance(other, Symbol):
            return other == self
        return Symbol(("same", self.index, index_of(other)))

    def __ne__(self, other: object) -> Any:
        return 1 - (self == other)

    __add__, __radd__, __mul__ = Symbol.__add__, Symbol.__radd__, Symbol.__mul__
    __sub__, __rsub__, __rmul__ = Symbol.__sub__, Symbol.__rsub__, Symbol.__rmul__
    __lt__, __le__, __gt__, __ge__ = Symbol.__lt__, Symbol.__le__, Symbol.__gt__, Symbol.__ge__

    __index__ = __hash__ = __bool__ = _refusal(
        f"a class is a symbol, and cannot index a list: use per_class([1, 2, 3])[y] from {_MODULE}"
    )


def index_of(value: object) -> build.Index:
    if isinstance(value, Class):
        return value.index
    if isinstance(value, Integral):
        return build.class_number(int(value))
    raise InputError("an index is y, the class that a sum runs over, or a class number from 0")


def formula_of(value: object) -> Formula:
    if isinstance(value, Class):
        return numbered.number_of(value.index)
    return value.formula if isinstance(value, Symbol) else read_number(value, "a constant")


def number_of(value: object) -> Formula:
    formula = formula_of(value)
    if build.uses(formula, ROW) or build.uses(formula, COLUMN):
        raise InputError(
            f"this gives one value for each class: index it, or use sum or max from {_MODULE}"
        )
    return formula


def _arity(function: Callable[..., Any]) -> int:
    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


def _trace(function: Callable[..., Any], arguments: dict[int, list[object]], usage: str) -> Any:
    try:
        if (arity := _arity(function)) not in arguments:
            raise InputError(usage)
        return function(*arguments[arity])
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the function fails on symbols ({type(error).__name__}: {error}). "
            f"Build it from + - * / ** and the functions of {_MODULE}"
        ) from error


def trace_loss(function: Callable[..., Any], leaves: Mapping[str, Formula] = {}) -> Formula:
    """A parameter is passed to the argument that has its name."""
    if leaves:
        names = leaves.keys() & inspect.signature(function).parameters.keys()
        function = partial(function, **{name: Symbol(leaves[name]) for name in names})
    s, y = Symbol(("s", COLUMN), 1), Class("y")
    usage = (
        "a loss takes (s, y) or (s, y, K). A function of t alone needs a family, as in "
        f"{_MODULE}.family('llw', phi)"
    )
    return number_of(_trace(function, {2: [s, y], 3: [s, y, Symbol("K")]}, usage))


def trace_decoder(function: Callable[..., Any]) -> list[Formula]:
    """A formula for each action. One with the free index COLUMN stands for its entries."""
    s = Symbol(("s", COLUMN), 1)
    usage = (
        "a decoder takes (s) or (s, K), and returns a vector or a list with a value for each action"
    )
    value = _trace(function, {1: [s], 2: [s, Symbol("K")]}, usage)
    parts = [value] if isinstance(value, Symbol) or not is_list(value) else value
    formulas = list(map(formula_of, parts))
    if any(build.uses(formula, ROW) for formula in formulas):
        raise InputError(usage)
    return formulas


def trace_phi(function: Callable[..., Any]) -> Formula:
    t = Symbol("t")
    return number_of(_trace(function, {1: [t], 2: [t, Symbol("K")]}, "a phi takes (t) or (t, K)"))
