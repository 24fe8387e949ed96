"""That a polynomial is positive on a box, since its Bernstein coefficients are."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..script import real
from .shapes import Span

Terms = dict[tuple[int, ...], mpq]  # a coefficient for each list of exponents
_DEPTH = 7


class Variable(NamedTuple):
    text: str
    span: Span


def _shifted(terms: Terms, i: int, origin: mpq, unit: mpq) -> Terms:
    """With origin + unit * x for variable i."""
    found: Terms = defaultdict(mpq)
    for powers, c in terms.items():
        for k in range(powers[i] + 1):
            share = comb(powers[i], k) * origin ** (powers[i] - k) * unit**k
            found[(*powers[:i], k, *powers[i + 1 :])] += c * share
    return found


def _in_basis(terms: Terms, i: int, span: Span, degree: int) -> Terms:
    """Index k stands for (x - lo)^k (hi - x)^(degree - k), less the factor of an infinite end."""
    if not is_finite(span.lo):
        return _shifted(terms, i, finite(span.hi), mpq(-1))
    if not is_finite(span.hi):
        return _shifted(terms, i, finite(span.lo), mpq(1))
    found: Terms = defaultdict(mpq)
    for powers, c in _shifted(terms, i, finite(span.lo), finite(span.hi - span.lo)).items():
        for k in range(powers[i], degree + 1):
            found[(*powers[:i], k, *powers[i + 1 :])] += c * comb(degree - powers[i], k - powers[i])
    return found


def _distances(x: Variable, k: int, degree: int) -> list[tuple[str, int]]:
    lo, hi, _ = x.span
    powers = [(f"({x.text} - {real(finite(lo))})", k)] if is_finite(lo) else []
    if is_finite(hi):
        powers.append((f"({real(finite(hi))} - {x.text})", degree - k if powers else k))
    return [(base, n) for base, n in powers if n]


def _fact(factors: Sequence[tuple[str, int]], is_strict: bool) -> str:
    sign, both, power = (
        ("<", "Rmult_lt_0_compat", "lt") if is_strict else ("<=", "Rmult_le_pos", "le")
    )
    product = " * ".join(f"{base} ^ {n}" for base, n in factors)
    steps = (
        f"do {len(factors) - 1} (apply {both}; [|apply pow_{power}; lra]); apply pow_{power}; lra"
    )
    return f"assert (0 {sign} {product}) by ({steps})."


def _at_once(terms: Terms, variables: Sequence[Variable], is_strict: bool) -> list[str] | None:
    degrees = [max(powers[i] for powers in terms) for i in range(len(variables))]
    for i, x in enumerate(variables):
        if not (is_finite(x.span.lo) or is_finite(x.span.hi)):
            return None
        terms = _in_basis(terms, i, x.span, degrees[i])
    if min(terms.values()) < 0:
        return None

    def factors(index: tuple[int, ...], with_closed: bool) -> list[tuple[str, int]]:
        chosen = zip(variables, index, degrees, strict=True)
        kept = [(x, k, n) for x, k, n in chosen if with_closed or not x.span.is_closed]
        return [factor for x, k, n in kept for factor in _distances(x, k, n)]

    def never_vanishes(index: tuple[int, ...], i: int = 0) -> bool:
        """The terms that differ from this one only in the closed variables do not all vanish."""
        if i == len(variables):
            return terms.get(index, ZERO) > 0
        span = variables[i].span
        every = range(degrees[i] + 1 if is_finite(span.lo) and is_finite(span.hi) else 1)
        choices = every if span.is_closed else [index[i]]
        return all(never_vanishes((*index[:i], k, *index[i + 1 :]), i + 1) for k in choices)

    used = [index for index, c in terms.items() if c]
    facts = [(factors(index, True), False) for index in used]
    if is_strict:
        if (index := next(filter(never_vanishes, used), None)) is None:
            return None
        facts.append((factors(index, False), True))
    return [*(_fact(*x) for x in facts if sum(n for _, n in x[0]) > 1), "lra."]


def positive(
    terms: Terms, variables: Sequence[Variable], is_strict: bool, depth: int = 0
) -> list[str] | None:
    """The lines of a proof, from hypotheses that give the spans."""
    if (proof := _at_once(terms, variables, is_strict)) is not None:
        return proof
    choices = [i for i, x in enumerate(variables) if not x.span.is_closed]
    if not choices or depth >= _DEPTH - 2 * (len(choices) - 1):
        return None
    i = choices[depth % len(choices)]
    name, span = variables[i]
    cut = span.middle
    # The parts are open, so they overlap.
    start = cut - (finite(cut - span.lo) if is_finite(span.lo) else mpq(1)) / 16
    proof = [f"destruct (Rlt_le_dec {name} {real(cut)})."]
    for part in (Span(span.lo, cut), Span(start, span.hi)):
        inner = [*variables[:i], Variable(name, part), *variables[i + 1 :]]
        if (found := positive(terms, inner, is_strict, depth + 1)) is None:
            return None
        proof += ["{", *found, "}"]
    return proof
