"""Quotients of polynomials, each with the proof that it is a given formula."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx
from gmpy2 import mpq

from ..errors import Unexportable
from . import bernstein

Polynomial = Any
MOST_GENERATORS = 12
_MOST_DEGREE = 120
TOO_LARGE = "a formula in one variable is too large for a Coq proof"
RING = fmpq_mpoly_ctx.get(("g", MOST_GENERATORS), "lex")
UNIT = RING.constant(1)


class Ratio(NamedTuple):
    """The proof is of `ratio formula n d`."""

    n: Polynomial
    d: Polynomial
    proof: str


def constant(c: mpq) -> Polynomial:
    return RING.constant(fmpq(int(c.numerator), int(c.denominator)))


def rational(c: fmpq) -> mpq:
    return mpq(int(c.p), int(c.q))


def terms_of(polynomial: Polynomial) -> bernstein.Terms:
    return {tuple(map(int, k)): rational(c) for k, c in polynomial.terms()}


def ratio_plus(a: Ratio, b: Ratio) -> Ratio:
    return Ratio(a.n * b.d + b.n * a.d, a.d * b.d, f"(ratio_plus {a.proof} {b.proof})")


def ratio_times(a: Ratio, b: Ratio) -> Ratio:
    return Ratio(a.n * b.n, a.d * b.d, f"(ratio_times {a.proof} {b.proof})")


def ratio_power(a: Ratio, k: int) -> Ratio:
    if k * max(a.n.total_degree(), a.d.total_degree(), 1) > _MOST_DEGREE:
        raise Unexportable(TOO_LARGE)
    return Ratio(a.n**k, a.d**k, f"(ratio_pow {k} {a.proof})")


def monomial(g: Polynomial, k: int, proof: Callable[[str], str]) -> Ratio:
    """g^k. `proof` takes the exponents above and below."""
    if abs(k) > _MOST_DEGREE:
        raise Unexportable(TOO_LARGE)
    i, j = max(k, 0), max(-k, 0)
    return Ratio(g**i, g**j, proof(f"{i} {j}"))
