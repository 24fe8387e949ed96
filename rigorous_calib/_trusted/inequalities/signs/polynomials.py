"""Polynomials with rational coefficients: size limits, enclosures and Sturm's count of roots."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly
from gmpy2 import mpq

from ... import limits
from ...errors import require
from ...formulas.atoms.power import Power
from ...intervals.ends import INF, ZERO, End, bits, finite, is_finite
from ...intervals.interval import Interval, point

Polynomial = Any  # an element of RING

GENERATORS = 16
RING = fmpq_mpoly_ctx.get(("x", GENERATORS), "lex")
X = RING.gens()

_DEGREE = 100  # once the common monomial is taken out
_MONOMIAL_DEGREE = 10**7
_TERMS = 600
_BITS = 4096


def to_flint(x: mpq) -> fmpq:
    return fmpq(int(x.numerator), int(x.denominator))


def from_flint(x: fmpq) -> mpq:
    return mpq(int(x.p), int(x.q))


def modest(p: Polynomial) -> Polynomial:
    """The polynomial, if it is small enough to be multiplied and factored quickly."""
    degree = p.total_degree()
    low = degree <= _DEGREE or degree - p.term_content().total_degree() <= _DEGREE
    short = len(p) <= _TERMS and all(c.height_bits() <= _BITS for c in p.coeffs())
    require(low and short and degree <= _MONOMIAL_DEGREE, "the exact algebra grows too large")
    return p


def variables(p: Polynomial) -> list[int]:
    return [i for i, degree in enumerate(p.degrees()) if degree > 0]


def enclose(p: Polynomial, box: Mapping[int, Interval]) -> Interval:
    """The range on a box. Exact values go in first, so that what cancels there is exactly 0."""
    for i in variables(p):
        if box[i].is_exact and bits(x := finite(box[i].lo)) * p.degrees()[i] <= limits.BITS:
            p = p.subs({i: to_flint(x)})
    used, total = variables(p), point(ZERO)
    for exponents, coefficient in p.terms():
        term = point(from_flint(coefficient))
        for i in used:
            if n := int(exponents[i]):
                term *= box[i] if n == 1 else Power(mpq(n), (-1) ** n).over(box[i])
        total += term
    return total


def has_root(p: Polynomial, lo: End, hi: End) -> bool:
    """Whether an irreducible polynomial in one variable is 0 strictly between lo and hi."""
    (i,) = variables(p)
    coefficients = {exponents[i]: c for exponents, c in p.terms()}
    if p.total_degree() == 1:
        return bool(lo < -from_flint(coefficients.get(0, fmpq(0)) / coefficients[1]) < hi)
    chain = [fmpq_poly([coefficients.get(n, 0) for n in range(p.total_degree() + 1)])]
    chain.append(chain[0].derivative())
    while chain[-1].degree() > 0:
        rest = -(chain[-2] % chain[-1])
        chain.append(rest / abs(rest.leading_coefficient()))

    def changes(x: End) -> int:
        if is_finite(x):
            values = [f(to_flint(x)) for f in chain]
        else:
            values = [
                f.leading_coefficient() * (1 if x is INF else -1) ** f.degree() for f in chain
            ]
        return sum(a != b for a, b in pairwise(value > 0 for value in values if value != 0))

    # An irreducible polynomial of higher degree has simple roots, and none at a rational end.
    return changes(lo) != changes(hi)
