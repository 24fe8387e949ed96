"""From a node of a graph back to a formula, so that psi, phi and the like can be printed."""

from collections.abc import Callable, Mapping

from gmpy2 import mpq

from .._trusted.calculus.atoms.curve import Composed
from .._trusted.formulas.atoms.power import Power
from .._trusted.formulas.graph import Node, walk
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ONE, ZERO
from .._trusted.problem.problem import Problem
from .notation import math

_MOST_PARTS = 70
Names = Callable[[int], Formula]  # of each variable, by its number


def _size(node: Node) -> int:
    """Written out, a shared node counts each time."""
    sizes: dict[Node, int] = {}
    for x in walk([node]):
        own = _size(x.atom.function) if isinstance(x.atom, Composed) else 1
        sizes[x] = own * (1 + sum(sizes[u] for u in x.args))
    return sizes[node]


def _power(atom: Power, base: Formula, is_positive: bool) -> Formula:
    if atom.is_whole or is_positive or (atom.p < 0 and not atom.left):
        return ("^", base, atom.p)
    if atom.left < 0:
        return ("*", base, ("^", ("abs", base), atom.p - 1))
    return ("^", ("abs", base) if atom.left else ("max", ZERO, base), atom.p)


def _as_power(exponent: Node, names: Names, is_positive: bool) -> Formula | None:
    """The checker writes u^a as exp(a log u) if a has a parameter."""
    factors = exponent.args if exponent.atom.name == "product" else ()
    varying = [x for x in factors if x.variables]
    if len(varying) != 1 or varying[0].atom.name != "log":
        return None
    top = ("*", *(formula_of(x, names) for x in factors if not x.variables))
    return ("^", formula_of(varying[0].args[0], names, is_positive), top)


def formula_of(node: Node, names: Names, is_positive: bool = False) -> Formula:
    """With `is_positive`, no variable is negative."""
    if node.is_variable:
        return names(node.number)
    atom = node.atom
    args = [formula_of(u, names, is_positive) for u in node.args]
    if node.is_linear:
        offset, *weights = atom.parameters
        terms: list[tuple[mpq, Formula]] = [(offset, ONE), *zip(weights, args, strict=True)]
        terms.sort(key=lambda term: term[0] < 0)
        return ("+", *(("*", w, x) for w, x in terms if w)) if args else offset
    if isinstance(atom, Composed):
        return formula_of(atom.function, lambda _: args[0])
    if isinstance(atom, Power):
        return _power(atom, args[0], is_positive and node.args[0].is_variable)
    if atom.name == "exp" and (power := _as_power(node.args[0], names, is_positive)):
        return power
    if atom.name == "logsumexp":
        return ("log", ("+", *(("exp", x) for x in args)))
    if atom.name == "xlogx":
        return ("*", args[0], ("log", args[0]))
    if atom.name == "norm":
        (p,) = atom.parameters
        return ("^", ("+", *(("^", ("abs", x), p) for x in args)), 1 / p)
    if atom.name == "parameter":
        return names(-1 - int(atom.parameters[0]))
    if atom.name in ("sparsemax", "entmax"):
        return (atom.name + "".join(f"_({p})" for p in atom.parameters) + " ", *args)
    return ("*" if atom.name == "product" else atom.name, *args)


def is_printable(*nodes: Node) -> bool:
    return all(_size(node) <= _MOST_PARTS for node in nodes)


def in_t(node: Node, is_positive: bool = False) -> str:
    """A function of one variable."""
    return math(formula_of(node, lambda _: "t", is_positive))


def names_in(problem: Problem, variables: Mapping[int, str]) -> Names:
    """Parameter n counts as the variable -1 - n."""
    return lambda n: variables[n] if n >= 0 else ("parameter", problem.parameters[-1 - n].name)
