"""Functions for writing a loss in Python.

    from rigorous_calib import symbolic as sym

    weights = sym.per_class([1, 2, 3])
    loss = lambda s, y: weights[y] * sym.sum(sym.relu(1 + s - s[y]), skip=y)

The scores s are a vector, on which arithmetic and these functions act class by class.
"""

from functools import partial
from typing import Any

from ._language import build, symbols
from ._language.indicators import is_indicator
from ._language.symbols import COLUMN, ROW, Class, Symbol, elementwise, formula_of
from ._language.values import is_list
from ._trusted.errors import InputError
from ._trusted.words.formulas import show

__all__ = [
    "exp",
    "family",
    "log",
    "logsumexp",
    "max",
    "maximum",
    "minimum",
    "per_class",
    "relu",
    "sigmoid",
    "softmax",
    "softplus",
    "sqrt",
    "sum",
    "where",
]


def exp(x: Any) -> Symbol:
    return elementwise(partial(build.apply, "exp"), x)


def log(x: Any) -> Symbol:
    """The natural logarithm."""
    return elementwise(partial(build.apply, "log"), x)


def sqrt(x: Any) -> Symbol:
    return elementwise(build.power, x, "1/2")


def softplus(x: Any) -> Symbol:
    """log(1 + exp(x))."""
    return elementwise(partial(build.apply, "softplus"), x)


def sigmoid(x: Any) -> Symbol:
    """1/(1 + exp(-x))."""
    return elementwise(partial(build.apply, "sigmoid"), x)


def relu(x: Any) -> Symbol:
    """The larger of 0 and x."""
    return maximum(0, x)


def maximum(x: Any, other: Any, *more: Any) -> Symbol:
    """The largest argument."""
    return elementwise(partial(build.extreme, "max"), x, other, *more)


def minimum(x: Any, other: Any, *more: Any) -> Symbol:
    """The smallest argument."""
    return elementwise(partial(build.extreme, "min"), x, other, *more)


def where(comparison: Any, a: Any, b: Any) -> Symbol:
    """a where the comparison holds, and b elsewhere. Both must be defined everywhere."""
    if not is_indicator(formula_of(comparison)):
        raise InputError(
            "where needs a comparison, and a number x is ambiguous: write where(x != 0, a, b) "
            "as numpy reads it, or where(x > 0, a, b)"
        )
    return elementwise(build.choose, comparison, a, b)


def _reduce(op: str, terms: Any, skip: Any) -> Symbol:
    index = build.new_index()
    if callable(terms):
        body = symbols.number_of(terms(Class(index)))
    elif isinstance(terms, Symbol) and terms._axes:
        body = symbols.number_of(terms[Class(index)])
    else:
        raise InputError(
            f"{op} takes a vector or a function of a class, as in {op}(lambda k: s[k])"
        )
    return Symbol(build.reduce(op, index, None if skip is None else symbols.index_of(skip), body))


def sum(terms: Any, *, skip: Any = None) -> Symbol:
    """The sum of a vector, or of a function of a class, over the classes other than `skip`."""
    return _reduce("sum", terms, skip)


def max(terms: Any, *, skip: Any = None) -> Symbol:
    """Like `sum`, for the maximum over classes. `maximum` compares given numbers."""
    return _reduce("max", terms, skip)


def logsumexp(terms: Any, *, skip: Any = None) -> Symbol:
    """Like `sum`, for the logarithm of the sum of the exponentials."""
    return _reduce("logsumexp", terms, skip)


def softmax(vector: Any) -> Symbol:
    """The vector exp(v)/sum(exp(v))."""
    if formula_of(vector) == ("s", COLUMN) and vector._axes == 1:
        return Symbol(("q", COLUMN), 1)
    return exp(vector - logsumexp(vector))


def _listed(values: Any) -> list[Any]:
    parts = list(values) if is_list(values) else []
    if len(parts) < 2:
        raise InputError("per_class takes a list with one value for each class")
    return parts


def _is_row(value: Any) -> bool:
    return is_list(value) and not isinstance(value, Symbol)


def _vector(values: Any) -> Any:
    return ("entry", COLUMN, *map(symbols.number_of, _listed(values)))


def per_class(values: Any) -> Symbol:
    """A vector from one value for each class, or a matrix from one list for each class."""
    parts = _listed(values)
    if not any(map(_is_row, parts)):
        return Symbol(_vector(parts), 1)
    rows = (_vector(part) if _is_row(part) else symbols.number_of(part) for part in parts)
    return Symbol(("entry", ROW, *rows), 2)


def family(name: str, /, *arguments: Any, **keywords: Any) -> str:
    """A catalogue loss of Python functions, as in family("llw", lambda t: (1 + t)**2)."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        return show(symbols.trace_phi(value) if callable(value) else formula_of(value))

    named = (f"{keyword}={text(value)}" for keyword, value in keywords.items())
    return f"{name}({', '.join([*map(text, arguments), *named])})"
