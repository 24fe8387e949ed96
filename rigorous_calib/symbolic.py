"""Functions for writing a loss in Python.

    from rigorous_calib import symbolic as sym

    weights = sym.per_class([1, 2, 3])
    loss = lambda s, y: weights[y] * sym.sum(sym.relu(1 + s - s[y]), skip=y)

The scores s are a vector, on which arithmetic and these functions act class by class.
"""

from typing import Any

from ._language import build, symbols
from ._language.symbols import COLUMN, ROW, Class, Symbol, formula_of
from ._language.values import is_list
from ._trusted.errors import InputError
from ._trusted.formulas.text import show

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
    return Symbol(build.apply("exp", formula_of(x)))


def log(x: Any) -> Symbol:
    """The natural logarithm."""
    return Symbol(build.apply("log", formula_of(x)))


def sqrt(x: Any) -> Symbol:
    return Symbol(build.power(formula_of(x), formula_of("1/2")))


def softplus(x: Any) -> Symbol:
    """log(1 + exp(x))."""
    return Symbol(build.apply("softplus", formula_of(x)))


def sigmoid(x: Any) -> Symbol:
    """1/(1 + exp(-x))."""
    return Symbol(build.apply("sigmoid", formula_of(x)))


def relu(x: Any) -> Symbol:
    """The larger of 0 and x."""
    return maximum(0, x)


def maximum(x: Any, other: Any, *more: Any) -> Symbol:
    """The largest argument."""
    return Symbol(build.extreme("max", *map(formula_of, (x, other, *more))))


def minimum(x: Any, other: Any, *more: Any) -> Symbol:
    """The smallest argument."""
    return Symbol(build.extreme("min", *map(formula_of, (x, other, *more))))


def where(comparison: Any, a: Any, b: Any) -> Symbol:
    """a where the comparison holds, and b elsewhere. Both must be defined everywhere."""
    return Symbol(build.choose(*map(formula_of, (comparison, a, b))))


def _reduce(op: str, terms: Any, skip: Any) -> Symbol:
    index = build.new_index()
    if callable(terms):
        body = symbols.number_of(terms(Class(index)))
    elif isinstance(terms, Symbol) and build.uses(terms.formula, ROW):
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
    if formula_of(vector) == ("s", ROW):
        return Symbol(("q", ROW))
    return exp(vector - logsumexp(vector))


def _entries(values: Any, index: str) -> Any:
    def entry(value: Any) -> Any:
        is_row = is_list(value) and not isinstance(value, Symbol)
        return _entries(value, COLUMN) if is_row and index == ROW else symbols.number_of(value)

    parts = [entry(value) for value in values] if is_list(values) else []
    if len(parts) < 2:
        raise InputError("per_class takes a list with one value for each class")
    return ("entry", index, *parts)


def per_class(values: Any) -> Symbol:
    """A vector from one value for each class, or a matrix from one list for each class."""
    return Symbol(_entries(values, ROW))


def family(name: str, /, *arguments: Any, **keywords: Any) -> str:
    """A catalogue loss of Python functions, as in family("llw", lambda t: (1 + t)**2)."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        return show(symbols.trace_phi(value) if callable(value) else formula_of(value))

    named = (f"{keyword}={text(value)}" for keyword, value in keywords.items())
    return f"{name}({', '.join([*map(text, arguments), *named])})"
