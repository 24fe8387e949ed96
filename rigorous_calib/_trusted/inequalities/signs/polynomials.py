"""Polynomials with rational coefficients: size limits, enclosures and a test for roots."""

from collections.abc import Mapping
from functools import cache
from itertools import compress, pairwise
from math import comb, isqrt, lcm, prod
from operator import sub
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly
from gmpy2 import mpq

from ... import limits
from ...calculus.univariate import inner_point
from ...errors import require
from ...formulas.atoms.power import Power
from ...intervals.ends import INF, NEG_INF, ZERO, End, bits, finite, is_finite
from ...intervals.interval import Interval, point
from ...work import cached, spend

Polynomial = Any  # an element of RING

GENERATORS = 16
RING = fmpq_mpoly_ctx.get(("x", GENERATORS), "lex")
X = RING.gens()

_DEGREE = 100  # once the common monomial is taken out
_MONOMIAL_DEGREE = 10**7
_FACTORED_DEGREE = 12  # in each variable but one
_ARBITRARY = 86  # small values often make a polynomial split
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
    short = len(p) <= _TERMS and max(map(fmpq.height_bits, p.coeffs()), default=0) <= _BITS
    spend(8 + 2 * len(p))
    require(low and short and degree <= _MONOMIAL_DEGREE, "the exact algebra grows too large")
    return p


def _height(p: Polynomial) -> int:
    """The bits of its largest coefficient, over a common denominator."""
    coefficients = p.coeffs()
    longest = max([c.height_bits() for c in coefficients], default=0)
    return int(longest + lcm(*[int(c.q) for c in coefficients]).bit_length())


def _pay_for_divisors(p: Polynomial, times: int) -> None:
    """FLINT cannot be stopped midway, and a divisor may have every monomial up to p's degrees."""
    if len(p) < 2:
        return
    common = p.term_content()
    degrees = [int(n) for n in map(sub, p.degrees(), common.degrees()) if n > 0]
    total = int(p.total_degree() - common.total_degree())
    monomials = min(prod(n + 1 for n in degrees), comb(total + len(degrees), total))
    height = _height(p)
    spend(times * monomials * (4 + total) * (64 + height) // 1024, len(p) * height)


def product(p: Polynomial, q: Polynomial) -> Polynomial:
    if len(p) * len(q) > _TERMS:
        spend(len(p) * len(q) * (64 + _height(p) + _height(q)) // 256)
    return p * q


def remainder(p: Polynomial, relation: Polynomial, i: int) -> Polynomial:
    """The relation is a power of generator i, less a polynomial in later ones."""
    if modest(p).degrees()[i] >= relation.degrees()[i]:
        spend(len(p) * len(relation) * (64 + _height(p) + _height(relation)) // 256)
    return p % relation


def common_divisor(p: Polynomial, q: Polynomial) -> Polynomial:
    if len(p) > 1 and len(q) > 1:
        _pay_for_divisors(p, 1)
        _pay_for_divisors(q, 1)
    return p.gcd(q)


def _is_plainly_irreducible(part: Polynomial) -> bool:
    """Whether it stays so, with the same degree, once all its variables but one have values.

    A square-free part has no factor in fewer variables, so each factor would be left to see.
    """
    degree, kept = min((part.degrees()[i], i) for i in variables(part))
    image = part.subs({i: _ARBITRARY + i for i in variables(part) if i != kept})
    _pay_for_divisors(image, 16)
    return [(f.total_degree(), n) for f, n in image.factor()[1]] == [(degree, 1)]


def _is_kept_whole(part: Polynomial) -> bool:
    """At worst, FLINT's time triples with each degree in the second highest variable."""
    second = int(sorted(part.degrees())[-2])
    if second > _FACTORED_DEGREE or (second > 0 and _is_plainly_irreducible(part)):
        return True
    _pay_for_divisors(part, 16 * 3 ** max(second - 5, 0))
    return False


def factored(p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """A constant, and factors with their powers. A factor in one variable is irreducible."""
    spend(4 * len(p))
    return _factored(tuple(p.terms()))


@cached
def _factored(terms: tuple[Any, ...]) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """Each part of a bisection asks for the same factors."""
    p = RING.from_dict(dict(terms))
    _pay_for_divisors(p, 2)
    scale, parts = p.factor_squarefree()
    found = []
    for part, n in parts:
        unit, factors = (1, [(part, 1)]) if _is_kept_whole(part) else part.factor()
        scale *= unit**n
        found += [(factor, int(m * n)) for factor, m in factors]
    return scale, found


def variables(p: Polynomial) -> list[int]:
    return [] if p.is_constant() else list(compress(range(GENERATORS), p.degrees()))


def _length(x: Interval) -> int:
    return bits(x.lo) + bits(x.hi)


def enclose(p: Polynomial, box: Mapping[int, Interval]) -> Interval:
    """The range on a box. Exact values go in first, so that what cancels there is exactly 0."""
    for i in variables(p):
        if box[i].is_exact and bits(x := finite(box[i].lo)) * p.degrees()[i] <= limits.BITS:
            spend(10 + len(p), bits(x) * int(p.degrees()[i]) * isqrt(len(p)))
            p = p.subs({i: to_flint(x)})
    used, total = variables(p), point(ZERO)

    @cache
    def power(i: int, n: int) -> Interval:
        spend(20)
        return box[i] if n == 1 else Power(mpq(n), (-1) ** n).over(box[i])

    for exponents, coefficient in p.terms():
        term = point(from_flint(coefficient))
        for i in used:
            if n := int(exponents[i]):
                term *= power(i, n)
        total += term
        spend(12 + 8 * len(used), max(_length(total), _length(term)))
    return total


def _sign_changes(f: fmpq_poly, a: End, b: End) -> int:
    """Descartes' rule: at least the number of roots between a and b, and of the same parity."""
    degree = f.degree()
    height = f.numer().height_bits() + degree * (1 + bits(a) + bits(b))
    spend(30 + 2 * degree, degree * height)
    # Each substitution leaves the roots in question as the positive ones.
    if not is_finite(a):
        f = f(fmpq_poly([to_flint(finite(b)), -1]))
    elif not is_finite(b):
        f = f(fmpq_poly([to_flint(a), 1]))
    else:
        on_unit = f(fmpq_poly([to_flint(a), to_flint(b - a)]))
        f = fmpq_poly(on_unit.numer().coeffs()[::-1])(fmpq_poly([1, 1]))
    return sum(x != y for x, y in pairwise(c > 0 for c in f.numer().coeffs() if c != 0))


def has_root(p: Polynomial, lo: End, hi: End) -> bool:
    """Whether an irreducible polynomial in one variable is 0 strictly between lo and hi."""
    (i,) = variables(p)
    coefficients = {exponents[i]: c for exponents, c in p.terms()}
    if p.total_degree() == 1:
        return bool(lo < -from_flint(coefficients.get(0, fmpq(0)) / coefficients[1]) < hi)
    f = fmpq_poly([coefficients.get(n, 0) for n in range(p.total_degree() + 1)])
    # No root is rational, so no cut hides one. None is double, so the cutting ends.
    pending = [(lo, hi)] if lo < hi else []
    while pending:
        a, b = pending.pop()
        changes = 2 if a is NEG_INF and b is INF else _sign_changes(f, a, b)
        if changes % 2:
            return True
        if changes:
            pending += [(a, middle := inner_point(a, b)), (middle, b)]
    return False
