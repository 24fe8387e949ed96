"""Derivatives of a formula in t, each with the proof that it is continuous on a domain."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.expansion.domain import need_of
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import ONE, ZERO
from .. import formulas
from ..errors import Unexportable


class Derivative(NamedTuple):
    """The proof is of `smooth D f d`, with both as Printer writes them."""

    f: Formula
    d: Formula
    proof: str


def _times(a: Derivative, b: Derivative) -> Derivative:
    slope = ("+", _product(a.d, b.f), _product(a.f, b.d))
    return Derivative(_product(a.f, b.f), slope, f"(smooth_times {a.proof} {b.proof})")


def _product(a: Formula, b: Formula) -> Formula:
    """A sum of one term keeps -1 * b from being written as - b."""
    return "*", ("+", a), b


def _plus(a: Derivative, b: Derivative) -> Derivative:
    return Derivative(("+", a.f, b.f), ("+", a.d, b.d), f"(smooth_plus {a.proof} {b.proof})")


def _negative(a: Formula) -> Formula:
    return "*", -ONE, a


class Derivatives:
    """`sign` gives the proof that a formula has a sign throughout the domain."""

    def __init__(self, domain: str, sign: Callable[[Formula, str], str]) -> None:
        self.domain = domain
        self.sign = sign

    def of(self, formula: Formula) -> Derivative:
        if not tree.mentions(formula, "t"):
            constant = formulas.Printer("K").argument(formula)
            return Derivative(formula, ZERO, f"(smooth_constant {self.domain} {constant})")
        op, *rest = unpacked(formula)
        if op == "t":
            return Derivative(formula, ONE, f"(smooth_variable {self.domain})")
        if (inner := formulas.negated(formula)) is not None:
            found = self.of(inner)
            return Derivative(formula, _negative(found.d), f"(smooth_negative {found.proof})")
        if op in ("+", "*"):
            return reduce(_plus if op == "+" else _times, map(self.of, rest))
        if op == "^" and ((p := formulas.rational_exponent(formula)) is None or p.denominator != 1):
            return self._root(formula, self.of(rest[0]))
        if op == "^":
            return self._power(self.of(rest[0]), formulas.exponent(formula))
        u = self.of(rest[0])
        slopes = {
            "exp": formula,
            "log": ("^", u.f, -ONE),
            "softplus": ("sigmoid", u.f),
            "sigmoid": _product(formula, ("sigmoid", _negative(u.f))),
        }
        if op not in slopes:
            raise Unexportable(f"the derivative of {op} has no Coq proof")
        return self._chain(formula, u, f"smooth_{formulas.FUNCTIONS[op]}", slopes[op], need_of(op))

    def _chain(
        self, f: Formula, u: Derivative, outer: str, slope: Formula, need: str | None
    ) -> Derivative:
        inside = self.sign(u.f, need) if need else "(fun _ _ => I)"
        return Derivative(f, _product(u.d, slope), f"(smooth_of {outer} {u.proof} {inside})")

    def _power(self, u: Derivative, p: mpq) -> Derivative:
        f = "^", u.f, p
        if p == 0:
            return self.of(ONE)
        if p == -1:
            slope = _negative(("^", u.f, mpq(-2)))
            return self._chain(f, u, "smooth_inverse", slope, "non-zero")
        if p < 0:
            return self._power(self._power(u, -p), -ONE)
        slope = _product(p, ("^", u.f, p - 1))
        return self._chain(f, u, f"(smooth_whole {p - 1})", slope, None)

    def _root(self, f: Formula, u: Derivative) -> Derivative:
        """A power that is not whole."""
        p = formulas.rational_exponent(f) or tree.operands(f)[1]
        slope = _product(_product(p, f), ("^", u.f, -ONE))
        outer = f"(smooth_any_power {formulas.Printer('K').argument(p)})"
        return self._chain(f, u, outer, slope, "positive")
