"""Functions of t as quotients of polynomials in a few generators: t, exponentials, roots and logs.

Every generator is analytic on the open interval of its field, and no denominator is 0 there.
Relations between generators may go unnoticed. That loses proofs, and never makes a false one.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from gmpy2 import mpq

from ...calculus.univariate import inner_point
from ...errors import require
from ...formulas.atoms.exp import Exp
from ...formulas.atoms.log import Log
from ...formulas.atoms.power import Power
from ...intervals.ends import INF, ONE, ZERO, End, is_finite
from ...intervals.interval import REALS, Interval, point
from .polynomials import (
    GENERATORS,
    RING,
    Polynomial,
    X,
    common_divisor,
    enclose,
    modest,
    product,
    remainder,
    to_flint,
    variables,
)

# Generators are numbered downward, so each comes before those that it is built from.
T_INDEX = GENERATORS - 1
_WORK = 150_000  # terms of polynomials built or enclosed in one field


class Generator(NamedTuple):
    """exp(unit * argument), argument^unit with 1/unit an integer, or log(argument)."""

    kind: str
    argument: "Function"
    unit: mpq


@dataclass
class Field:
    """The generators for lo < t < hi. The first is t, or |t|^(1/order) if t keeps one sign."""

    lo: End
    hi: End
    order: int = 1
    generators: dict[int, Generator] = field(default_factory=dict)
    work: int = 0
    most_work: int = _WORK

    @property
    def side(self) -> int:
        return -1 if self.order > 1 and self.hi <= 0 else 1

    @property
    def t(self) -> "Function":
        return Function(self, self.side * X[T_INDEX] ** self.order)

    def constant(self, value: mpq) -> "Function":
        return Function(self, RING.constant(to_flint(value)))

    def spend(self, terms: int) -> None:
        self.work += terms
        require(self.work <= self.most_work, "the sign of a function takes too long to prove")

    def slope(self, i: int) -> "Function":
        """The derivative of a generator."""
        if i == T_INDEX:
            return Function(self, RING.constant(self.side), self.order * X[i] ** (self.order - 1))
        kind, argument, unit = self.generators[i]
        inner = argument.derivative() if kind == "exp" else argument.derivative().over(argument)
        return inner if kind == "log" else inner * Function(self, X[i]) * unit

    def is_positive(self, i: int) -> bool:
        return self.order > 1 if i == T_INDEX else self.generators[i].kind != "log"

    def is_strictly_monotone(self, i: int) -> bool:
        if i == T_INDEX:
            return True
        argument = self.generators[i].argument
        line = variables(argument.top) == [T_INDEX] and argument.top.total_degree() == 1
        return line and bool(argument.bottom.is_one())


class Box(dict[int, Interval]):
    """box[i] encloses a generator for a < t < b, or its limit at a if a = b."""

    def __init__(self, field: Field, a: End, b: End) -> None:
        self.field, self.a, self.b = field, a, b
        t = Interval(a, b) * mpq(field.side)
        self[T_INDEX] = t if field.order == 1 else Power(mpq(1, field.order), 0).over(t)

    def __missing__(self, i: int) -> Interval:
        kind, argument, unit = self.field.generators[i]
        u = argument.values(self)
        if kind == "root":
            self[i] = Power(unit, 0).over(u)
        else:
            self[i] = Exp().over(u * unit) if kind == "exp" else Log().over(u)
        return self[i]


def strict_sign(values: Interval) -> int:
    """The sign of all the values, or 0 if they have none."""
    return int(values.lo > 0) - int(values.hi < 0)


class Function:
    """top / bottom, in lowest terms."""

    top: Polynomial
    bottom: Polynomial

    def __init__(self, field: Field, top: Polynomial, bottom: Polynomial = None) -> None:
        if bottom is None:
            bottom = RING.constant(1)
        for i, (kind, argument, unit) in sorted(field.generators.items()):
            if kind == "root":
                relation = X[i] ** int(1 / unit) - argument.top
                top, bottom = remainder(top, relation, i), remainder(bottom, relation, i)
        field.spend(len(top) + len(bottom))
        common = common_divisor(modest(top), modest(bottom)) * bottom.leading_coefficient()
        if not common.is_one():
            top, bottom = top / common, bottom / common
        self.field, self.top, self.bottom = field, top, bottom

    def _lift(self, other: "Function | mpq | int") -> "Function":
        return other if isinstance(other, Function) else self.field.constant(mpq(other))

    def __add__(self, other: "Function | mpq | int") -> "Function":
        g = self._lift(other)
        common = common_divisor(self.bottom, g.bottom)
        mine, theirs = self.bottom / common, g.bottom / common
        top = product(self.top, theirs) + product(g.top, mine)
        return Function(self.field, top, product(self.bottom, theirs))

    def __mul__(self, other: "Function | mpq | int") -> "Function":
        g = self._lift(other)
        return Function(self.field, product(self.top, g.top), product(self.bottom, g.bottom))

    def __sub__(self, other: "Function | mpq | int") -> "Function":
        return self + other * -1

    def over(self, other: "Function") -> "Function":
        """The quotient. The caller has shown that the divisor is nowhere 0."""
        return Function(
            self.field, product(self.top, other.bottom), product(self.bottom, other.top)
        )

    @property
    def is_zero(self) -> bool:
        return bool(self.top.is_zero())

    def derivative(self) -> "Function":
        total = self.field.constant(ZERO)
        for i in sorted({*variables(self.top), *variables(self.bottom)}):
            change = self.bottom.derivative(i)
            common = common_divisor(self.bottom, change)
            rest = self.bottom / common
            top = product(self.top.derivative(i), rest) - product(self.top, change / common)
            total += Function(self.field, top, product(self.bottom, rest)) * self.field.slope(i)
        return total

    def sign_of(self, p: Polynomial) -> int:
        """The sign of a polynomial that is known to be nowhere 0."""
        t = inner_point(self.field.lo, self.field.hi)
        sign = strict_sign(enclose(p, Box(self.field, t, t)))
        require(sign != 0, "a function is too close to 0")
        return sign

    def limit(self, t: End) -> Interval:
        """The value at t, or the limit from inside at an end. It is REALS if none is found."""
        return self.values(Box(self.field, t, t))

    def values(self, box: Box) -> Interval:
        self.field.spend(len(self.top) + len(self.bottom))
        top, bottom, flip = self.top, self.bottom, 1
        infinite = [i for i in {*variables(top), *variables(bottom)} if not box[i].is_bounded]
        if infinite and box.a == box.b:
            # Divide above and below by the highest power of the one generator that escapes.
            i = infinite[0]
            if len(infinite) > 1 or is_finite(box[i].lo) or box[i].lo is not box[i].hi:
                return REALS
            degree = int(max(top.degrees()[i], bottom.degrees()[i]))
            top, bottom = top // X[i] ** degree, bottom // X[i] ** degree
            flip = 1 if box[i].lo is INF else (-1) ** degree
        above, below = enclose(top, box), enclose(bottom, box)
        sign = mpq(strict_sign(below) or flip * self.sign_of(self.bottom))
        above, below = above * sign, below * sign
        if below.lo > 0:
            return above * Interval(
                *(1 / x if is_finite(x) else ZERO for x in (below.hi, below.lo))
            )
        if below.hi == 0 and strict_sign(above):
            return point(INF * strict_sign(above))
        if below.hi <= 0 or (box.a == box.b and not strict_sign(above)):
            return REALS
        return above * Interval(ONE / below.hi if is_finite(below.hi) else ZERO, INF)
