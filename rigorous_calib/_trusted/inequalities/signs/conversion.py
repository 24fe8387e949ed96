"""Writes graphs in one variable as functions of one field, and proves that they are defined."""

from collections.abc import Sequence
from functools import reduce
from math import gcd, lcm
from operator import add, mul

from flint import fmpz
from gmpy2 import mpq

from ...errors import Rejected, require
from ...formulas.atoms.exp import Exp
from ...formulas.atoms.log import Log
from ...formulas.atoms.logsumexp import LogSumExp
from ...formulas.atoms.max import Max
from ...formulas.atoms.power import Power
from ...formulas.atoms.product import Product
from ...formulas.atoms.sigmoid import Sigmoid
from ...formulas.atoms.softplus import Softplus
from ...formulas.graph import Node, walk
from ...formulas.unary import Unary
from ...intervals.ends import HALF, ONE, ZERO, End, bits
from ...rewrites.atoms.norm import Norm
from ...rewrites.atoms.xlogx import XLogX
from .functions import T_INDEX, Field, Function, Generator
from .polynomials import RING, Polynomial, X, factored, from_flint, to_flint, variables
from .prover import is_non_negative, sign

_RESTARTS = 40


class _Finer(Exception):
    """A generator must be replaced by a root of it, and the conversion begun again."""


def _whole_power(f: Function, n: int) -> Function:
    """By squaring, so that each intermediate result meets the size limits."""
    if n < 0:
        return _whole_power(Function(f.field, f.bottom, f.top), -n)
    if n < 2:
        return f if n else f.field.constant(ONE)
    half = _whole_power(f, n // 2)
    return half * half * f if n % 2 else half * half


class _Conversion:
    def __init__(self, lo: End, hi: End, units: dict[int, mpq]) -> None:
        self.units = units
        self.field = Field(lo, hi, int(1 / units[T_INDEX]))
        self.one = self.field.constant(ONE)
        self.done: dict[Node, Function] = {}

    def index(self, kind: str, argument: Function, unit: mpq) -> int:
        for i, (known, other, _) in self.field.generators.items():
            if (known, other.top, other.bottom) == (kind, argument.top, argument.bottom):
                return i
        i = T_INDEX - 1 - len(self.field.generators)
        require(i >= 0, "a function has too many exponentials, roots and logs")
        if kind == "root" and self.units.get(i, unit).numerator != 1:
            del self.units[i]
        self.field.generators[i] = Generator(kind, argument, self.units.setdefault(i, unit))
        return i

    def multiple(self, i: int, exponent: mpq) -> Function:
        """The base of a positive generator, to this exponent."""
        unit = self.units[i]
        if (exponent / unit).denominator != 1:
            top, bottom = gcd(unit.numerator, exponent.numerator), exponent.denominator
            self.units[i] = mpq(top, lcm(unit.denominator, bottom))
            raise _Finer
        return _whole_power(Function(self.field, X[i]), int(exponent / unit))

    def factors(self, f: Function) -> list[tuple[Polynomial, int]]:
        """A positive function as a product of powers of positive polynomials and primes."""
        found, size = [], ONE
        for p, way in ((f.top, 1), (f.bottom, -1)):
            scale, factors = factored(p)
            size *= abs(from_flint(scale)) ** way
            for factor, n in factors:
                # With constant term 1, a log of the factor is exactly 0 at the origin.
                last = abs(factor.coeffs()[-1])
                found.append((factor / last * f.sign_of(factor), int(n) * way))
                size *= from_flint(last) ** (int(n) * way)
        if bits(size) > 64:
            return [*found, (RING.constant(to_flint(size)), 1)]
        for part, way in ((size.numerator, 1), (size.denominator, -1)):
            found += [(RING.constant(p), n * way) for p, n in fmpz(int(part)).factor()]
        return found

    def root(self, p: Polynomial, exponent: mpq) -> Function:
        base, whole = Function(self.field, p), exponent.numerator // exponent.denominator
        if exponent == whole:
            return _whole_power(base, int(whole))
        if len(p) == 1 and variables(p):
            (i,) = variables(p)
            if i == T_INDEX:
                require(self.field.lo >= 0 or self.field.hi <= 0, "a root is taken across 0")
            if i == T_INDEX or self.field.is_positive(i):
                return self.multiple(i, exponent * self.units[i])
        i = self.index("root", base, mpq(1, exponent.denominator))
        return _whole_power(base, int(whole)) * self.multiple(i, exponent - whole)

    def power(self, f: Function, exponent: mpq) -> Function:
        """For f > 0."""
        return reduce(mul, (self.root(p, exponent * n) for p, n in self.factors(f)), self.one)

    def log(self, f: Function) -> Function:
        require(sign(f) > 0, "a log has a negative argument")
        total = self.field.constant(ZERO)
        for p, n in self.factors(f):
            inner = [g for i, g in self.field.generators.items() if p == X[i] and g.kind != "log"]
            if inner:
                kind, argument, unit = inner[0]
                total += (argument if kind == "exp" else self.log(argument)) * (unit * n)
            else:
                i = self.index("log", Function(self.field, p), ONE)
                total += Function(self.field, X[i] * n)
        return total

    def exp(self, u: Node) -> Function:
        offset, terms = u.parts
        product = (
            self.multiple(self.index("exp", self.one, abs(offset)), offset) if offset else self.one
        )
        for weight, term in terms:
            if isinstance(term.atom, Log):
                product *= self.power(self.done[term.args[0]], weight)
            elif isinstance(term.atom, Softplus):
                product *= self.power(self.exp(term.args[0]) + 1, weight)
            else:
                product *= self.multiple(self.index("exp", self.done[term], abs(weight)), weight)
        return product

    def apply(self, node: Node) -> Function:
        atom, u, f = node.atom, node.args[0], self.done[node.args[0]]
        if isinstance(atom, Exp):
            return self.exp(u)
        if isinstance(atom, Softplus):
            return self.log(self.exp(u) + 1)
        if isinstance(atom, Sigmoid):
            return self.exp(u).over(self.exp(u) + 1)
        if isinstance(atom, Log | XLogX):
            return self.log(f) if isinstance(atom, Log) else self.log(f) * f
        if not isinstance(atom, Power):
            raise Rejected(f"{atom.name} has no exact form")
        p, left = atom.p, atom.left
        if p > 0 and (f.is_zero or atom.is_whole):
            return f if f.is_zero else _whole_power(f, int(p))
        if sign(f) > 0:
            return _whole_power(f, int(p)) if p.denominator == 1 else self.power(f, p)
        return self.power(f * -1, p) * left if left else f * 0

    def convert(self, node: Node) -> Function:
        args = [self.done[argument] for argument in node.args]
        if node.number == 0:
            return self.field.t
        if node.is_linear:
            offset, *weights = node.atom.parameters
            return reduce(add, map(mul, args, weights), self.field.constant(offset))
        if isinstance(node.atom, Product):
            return reduce(mul, args)
        if isinstance(node.atom, Unary):
            return self.apply(node)
        if isinstance(node.atom, LogSumExp):
            return self.log(reduce(add, map(self.exp, node.args)))
        if node.atom == Norm(mpq(2)):
            squares = reduce(add, (f * f for f in args))
            return self.power(squares * sign(squares), HALF)
        if isinstance(node.atom, Max):
            for f in args:
                if all(is_non_negative(f - other) for other in args):
                    return f
        raise Rejected(f"{node.atom.name} has no exact form here")


def functions(nodes: Sequence[Node], lo: End, hi: End) -> list[Function]:
    """The nodes, strictly between lo and hi, where each must be free of kinks."""
    require(lo < hi, "an interval is empty")
    units = {T_INDEX: ONE}
    for _ in range(_RESTARTS):
        require(units[T_INDEX].denominator <= 10**4, "a root is of too high an order")
        conversion = _Conversion(lo, hi, units)
        try:
            for node in walk(nodes):
                conversion.done[node] = conversion.convert(node)
        except _Finer:
            continue
        return [conversion.done[node] for node in nodes]
    raise Rejected("the exponents of a function have no common unit")
