"""A formula in t, between two kinks, as a quotient of polynomials in a few generators.

Proof terms may mention t, and T, which says that t lies in the span.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

from flint import fmpq
from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO, finite, is_finite
from ..errors import Unexportable
from ..formulas import exponent, negated, rational_exponent
from ..script import real
from . import bernstein, shapes
from .context import Context, text
from .ratios import (
    MOST_GENERATORS,
    RING,
    TOO_LARGE,
    UNIT,
    Polynomial,
    Ratio,
    constant,
    monomial,
    ratio_plus,
    ratio_power,
    ratio_times,
    rational,
    terms_of,
)
from .shapes import PROPER, REALS, Span, minus, negative, plus, raised, times

_MOST_TERMS = 400
_POSITIVE = Span(ZERO, INF)


class Generator(NamedTuple):
    formula: Formula
    span: Span
    proofs: tuple[str, ...] = ()  # from which lra gives the span


class Quotients:
    """`formulas` fix the unit of the exponentials, and the root of t. With `is_damped`, ln t is
    written in a generator that is bounded."""

    def __init__(
        self, context: Context, span: Span, formulas: Sequence[Formula], is_damped: bool = False
    ) -> None:
        self.context = context
        self.span = span
        self.is_damped = is_damped
        self.generators: list[Generator] = []
        self.ratio = cache(self._ratio)
        self.sign = cache(self._sign)
        self._factor_sign = cache(self._sign_of_factor)
        self._polynomials: dict[Formula, Polynomial] = {}
        self._first: dict[tuple[Any, ...], Formula] = {}
        parts = [x for formula in formulas for x in tree.subformulas(formula)]
        calls = [x for x in parts if unpacked(x)[0] in ("exp", "softplus", "sigmoid")]
        rates = [x[1] for call in calls if (x := self._line(call)) and x[0] == 0 and x[1]]
        self.unit = mpq(
            math.gcd(*(x.numerator for x in rates)), math.lcm(*(x.denominator for x in rates))
        )
        roots = [x for x in parts if shapes.is_root(x) and self._line(x) == (0, 1)]
        self.root = math.lcm(*(exponent(x).denominator for x in roots)) if span.lo >= 0 else 1

    def _line(self, call: Formula) -> shapes.Line | None:
        return shapes.line(operands(call)[0], self.span.middle)

    def lemma(self, kind: str, claim: str, proof: str | Sequence[str]) -> str:
        statement = f"(t : R) (T : {self.span.text} t) : {claim}"
        return self.context.lemma(kind, statement, proof, "t", "T")

    def written(self, polynomial: Polynomial) -> Formula:
        monomials = []
        for powers, c in terms_of(polynomial).items():
            pairs = zip(self.generators, powers, strict=False)
            factors = [g.formula if k == 1 else raised(g.formula, k) for g, k in pairs if k]
            monomials.append(times(*[c] * (c != 1 or not factors), *factors))
        return plus(*monomials) if monomials else ZERO

    def simplified(self, formula: Formula) -> Formula:
        """The same function, factored."""
        found = self.ratio(formula)
        if found.n.is_zero():
            return ZERO
        a, above = found.n.factor()
        b, below = found.d.factor()
        powers = [*above, *((f, -k) for f, k in below)]
        factors = [self.written(f) if k == 1 else raised(self.written(f), k) for f, k in powers]
        return times(rational(a / b), *factors)

    def equal(self, a: Formula, b: Formula) -> str | None:
        found = self.ratio(minus(a, b))
        return f"(Rminus_diag_uniq _ _ (ratio_whole {found.proof}))" if found.n.is_zero() else None

    def _generator(self, formula: Formula, span: Span, *proofs: str) -> Ratio:
        if formula not in (known := [x.formula for x in self.generators]):
            if len(known) == MOST_GENERATORS:
                raise Unexportable(TOO_LARGE)
            if shapes.is_number(formula) and math.isfinite(v := shapes.value(formula, 0)):
                error = abs(v) * 2**-24 + 2**-60
                span = Span(shapes.short(v - error, 28), shapes.short(v + error, 28))
                claim = f": {span.lo} < {text(formula)} < {span.hi}"
                proofs = (
                    self.context.script.lemma("number", claim, "split; numeric 50%positive."),
                )
            self.generators.append(Generator(formula, span, proofs))
            known.append(formula)
        return Ratio(RING.gen(known.index(formula)), UNIT, f"(ratio_self {text(formula)})")

    def _ratio(self, formula: Formula) -> Ratio:
        found = self._uncancelled(formula)
        if found.proof.startswith("(ratio_self"):
            return found
        if len(found.n) + len(found.d) > _MOST_TERMS:
            raise Unexportable(TOO_LARGE)
        common = found.n.gcd(found.d)
        common *= (found.d / common).leading_coefficient()
        n, d = found.n / common, found.d / common
        g, above, below = (text(self.written(x)) for x in (common, n, d))
        proof = f"apply (ratio_cancel {g} _ _ {found.proof}); field."
        return Ratio(n, d, self.lemma("ratio", f"ratio {text(formula)} {above} {below}", proof))

    def _uncancelled(self, formula: Formula) -> Ratio:
        op, *rest = unpacked(formula)
        if not isinstance(op, str):
            return Ratio(constant(op), UNIT, f"(ratio_self {real(op)})")
        if (inner := negated(formula)) is not None:
            a = self._uncancelled(inner)
            return Ratio(-a.n, a.d, f"(ratio_negative {a.proof})")
        if op in ("+", "*"):
            return reduce(ratio_plus if op == "+" else ratio_times, map(self._part, rest))
        if op == "t":
            return self._variable()
        if op == "K":
            return self._generator(formula, Span(mpq(2), INF, True), "(count_least K N)")
        if op == "parameter":
            return self._generator(formula, Span(rest[2], rest[3], True))
        if op == "^":
            return self._power(formula, rest[0])
        if op in ("max", "min", "abs"):
            return self._branch(op, rest)
        if op in ("softplus", "sigmoid"):
            total = plus(ONE, ("exp", rest[0] if op == "softplus" else negative(rest[0])))
            return self._part(("log", total) if op == "softplus" else raised(total, -1))
        if op not in ("exp", "log"):
            raise Unexportable(f"the derivative of {op} has no Coq proof")
        return self._exp(rest[0]) if op == "exp" else self._log(rest[0])

    def _part(self, formula: Formula) -> Ratio:
        """Quotients are cancelled on the way, or their degrees would add up."""
        found = self._uncancelled(formula)
        return (
            found if found.d.is_constant() or found.n.gcd(found.d).is_one() else self.ratio(formula)
        )

    def _root(self) -> Polynomial:
        formula = raised("t", mpq(1, self.root))
        r = real(mpq(1, self.root))
        proofs = [f"(power_positive t {r} ltac:(ranges))"]
        if self.span.hi > 1:
            return self._generator(formula, _POSITIVE, *proofs).n
        below = f"(power_below {r} t ltac:(ranges))"
        return self._generator(formula, PROPER, *proofs, below).n

    def _variable(self) -> Ratio:
        if self.root == 1:
            return self._generator("t", self.span)
        r = real(mpq(1, self.root))
        proof = f"(@ratio_root {self.root} {r} t ltac:(ranges) ltac:(numbers; lra))"
        return Ratio(self._root() ** self.root, UNIT, proof)

    def _shown(self, formula: Formula, need: str = "positive") -> str:
        if (proof := self.need(formula, need)) is None:
            raise Unexportable("no Coq proof was found that each log, root and division is defined")
        return proof

    def _respelled(
        self, name: str, key: Any, u: Formula, build: Callable[[Formula], Ratio]
    ) -> Ratio:
        """A function of u, whose generator has the first spelling of u."""
        a = self.ratio(u)
        first = self._first.setdefault((key, str(a.n), str(a.d)), u)
        found = build(first)
        if first == u:
            return found
        same = f"(f_equal {name} {self.equal(u, first)})"
        return found._replace(proof=f"(ratio_equal {same} {found.proof})")

    def _exp(self, u: Formula) -> Ratio:
        line = shapes.line(u, self.span.middle)
        if line is None or line[0] or not self.unit or (line[1] / self.unit).denominator != 1:

            def alone(v: Formula) -> Ratio:
                return self._generator(("exp", v), _POSITIVE, f"(exp_pos {text(v)})")

            return self._respelled("exp", "exp", u, alone)
        v = times(self.unit, "t")
        span = Span(ONE if self.span.lo >= 0 else ZERO, ONE if self.span.hi <= 0 else INF)
        g = self._generator(("exp", v), span, f"(exp_pos {text(v)})", f"(exp_signs {text(v)})").n
        same = self.equal(u, times(line[1], "t"))
        return monomial(
            g,
            int(line[1] / self.unit),
            lambda ij: (
                f"(ratio_equal (f_equal exp {same}) "
                f"(ratio_exp {ij} {text(v)} {text(times(line[1], 't'))} ltac:(numbers; lra)))"
            ),
        )

    def _log(self, u: Formula) -> Ratio:
        def build(v: Formula) -> Ratio:
            if self.is_damped and self.span.lo >= 0 and self.span.hi <= 1 and v == "t":
                damped = "abs", shapes.over(times(negative("t"), ("log", "t")), minus(ONE, "t"))
                found = self._generator(damped, PROPER, "(damped_range t ltac:(ranges))")
                found = ratio_times(found, self._part(minus("t", ONE)))
                found = ratio_times(found, self._part(raised("t", -1)))
                return found._replace(
                    proof=f"(ratio_equal (log_as_damped t ltac:(ranges)) {found.proof})"
                )
            signs = f"(ln_signs {text(v)})"
            if not shapes.is_number(v) and (above := self.sign(minus(v, ONE), True)):
                return self._generator(("log", v), _POSITIVE, above, signs)
            if not shapes.is_number(v) and (below := self.sign(minus(ONE, v), True)):
                return self._generator(
                    ("log", v), Span(NEG_INF, ZERO), self._shown(v), below, signs
                )
            return self._generator(("log", v), REALS)

        self._first.setdefault(("log", *map(str, self.ratio("t")[:2])), "t")
        return self._respelled("ln", "log", u, build)

    def _power(self, formula: Formula, u: Formula) -> Ratio:
        p = rational_exponent(formula)
        written = operands(formula)[1]
        if p is not None and p.denominator == 1:
            if p >= 0:
                return ratio_power(self._part(u), int(p))
            whole = u if p == -1 else raised(u, -p)
            a = self._part(whole)
            return Ratio(a.d, a.n, f"(ratio_inverse {a.proof} {self._shown(whole, 'non-zero')})")
        shown = text(written) if p is None else real(p)
        name = f"(fun u => power u {shown})"
        if p is not None and (left := self.sign(negative(u), False)):
            zero = f"(power_zero {text(u)} {shown} ltac:(pose proof {left}; lra))"
            return Ratio(constant(ZERO), UNIT, f"(ratio_equal {zero} (ratio_self 0))")
        if p is not None and self.root % p.denominator == 0 and (same := self.equal(u, "t")):
            r = real(mpq(1, self.root))
            return monomial(
                self._root(),
                int(p * self.root),
                lambda ij: (
                    f"(ratio_equal (f_equal {name} {same}) "
                    f"(@ratio_power {ij} {r} {shown} t ltac:(ranges) ltac:(numbers; lra)))"
                ),
            )
        return self._respelled(name, shown, u, lambda v: self._own_power(v, written))

    def _enclosed(self, power: Formula) -> Ratio | None:
        """A power of a line that stays positive on a bounded span is extreme at the corners."""
        line = shapes.line(operands(power)[0], self.span.middle)
        lo, hi, _ = self.span
        if not (line and line[1] and is_finite(lo) and is_finite(hi)) or tree.mentions(power, "K"):
            return None
        has_kinks = any(tree.mentions(power, op) for op in ("max", "min", "abs"))
        is_plain = unpacked(operands(power)[1])[0] == "parameter" or shapes.is_number(
            operands(power)[1]
        )
        if has_kinks or not is_plain or min(line[0] + line[1] * finite(t) for t in (lo, hi)) <= 0:
            return None
        corners = [
            shapes.value(power, float(finite(t)), share) for t in (lo, hi) for share in (0, 1)
        ]
        span = Span(
            shapes.short(min(corners) * 0.9999, 20), shapes.short(max(corners) * 1.0001, 20)
        )
        proof = "destruct T as [T U]. apply Rlt_le in T, U. "
        proof += "clear B. " * bool(self.context.part) + "split; numeric 50%positive."
        claim = f"{span.lo} < {text(power)} < {span.hi}"
        return self._generator(power, span, self.lemma("range", claim, proof))

    def _own_power(self, u: Formula, p: Formula) -> Ratio:
        positive = self._shown(u)
        formula = "^", u, p
        span = _POSITIVE
        proofs = [f"(power_positive _ {text(p)} {positive})"]
        if (tight := self._enclosed(formula)) is not None:
            return tight
        ends = (
            unpacked(p)[3:] if unpacked(p)[0] == "parameter" else [rational_exponent(formula)] * 2
        )
        if ends[0] is not None and ends[0] >= 0 and (below := self.sign(minus(ONE, u), True)):
            span = Span(ZERO, mpq(2))
            n = math.ceil(ends[1] or ZERO)
            proofs.append(f"(power_bounded {text(u)} {text(p)} ltac:(pose proof {below}; lra))")
            if above := self.sign(minus(u, HALF), False):
                span = span._replace(lo=HALF**n / 2)
                premises = f"ltac:(pose proof {below}; pose proof {above}; numbers; lra)"
                proofs.append(f"(power_over_halves {n} {text(u)} {text(p)} {premises})")
        return self._generator(formula, span, *proofs)

    def _branch(self, op: str, args: list[Formula]) -> Ratio:
        if len(args) == 1 and op != "abs":
            return self._part(args[0])
        a = args[0]
        b = negative(a) if op == "abs" else args[1] if len(args) == 2 else (op, *args[1:])
        for side, (chosen, other) in zip(("left", "right"), ((a, b), (b, a)), strict=True):
            lead = minus(other, chosen) if op == "min" else minus(chosen, other)
            if order := self.sign(lead, False):
                lemma = {"left": "Rabs_pos_eq", "right": "Rabs_left1"}[side]
                lemma = f"{lemma} {text(a)}" if op == "abs" else f"R{op}_{side} {text(a)} {text(b)}"
                found = self._part(chosen)
                same = f"({lemma} ltac:(pose proof {order}; lra))"
                return found._replace(proof=f"(ratio_equal {same} {found.proof})")
        raise Unexportable(f"the kink of a {op} has no Coq proof")

    def _sign_of_factor(self, formula: Formula, is_strict: bool) -> str | None:
        """Of a polynomial."""
        terms = terms_of(self._polynomials[formula])
        used = [i for i in range(len(self.generators)) if any(powers[i] for powers in terms)]
        chosen = [self.generators[i] for i in used]
        variables = [bernstein.Variable(text(x.formula), x.span) for x in chosen]
        kept = {tuple(powers[i] for i in used): c for powers, c in terms.items()}
        if (proof := bernstein.positive(kept, variables, is_strict)) is None:
            return None
        start = [f"pose proof {x}." for generator in chosen for x in generator.proofs]
        claim = f"0 {'<' if is_strict else '<='} {text(formula)}"
        return self.lemma("factor", claim, [*start, "open_ranges.", *proof])

    def _signed(self, factor: Polynomial, k: int, is_strict: bool) -> tuple[int, str] | None:
        """A sign, and the proof about (sign * factor)^k."""
        for side in (1, -1):
            formula = self.written(side * factor)
            self._polynomials[formula] = side * factor
            if proof := self._factor_sign(formula, is_strict):
                return side, f"(pow_{'lt' if is_strict else 'le'} _ {k} {proof})"
        if is_strict or k % 2:
            return None
        return 1, f"(pow_le _ {k // 2} (pow2_ge_0 {text(self.written(factor))}))"

    def _sign(self, formula: Formula, is_strict: bool) -> str | None:
        """A proof that the formula is positive, or is not negative."""
        found = self.ratio(formula)
        product = found.n * found.d
        content, factors = (fmpq(0), []) if product.is_zero() else product.factor()
        c = rational(content)
        relation, both = ("<", "Rmult_lt_0_compat") if is_strict else ("<=", "Rmult_le_pos")
        proof = f"(ltac:(lra) : 0 {relation} {real(abs(c))})"
        for factor, k in factors:
            if (signed := self._signed(factor, k, is_strict)) is None:
                return None
            c = c * signed[0] ** k
            proof = f"({both} _ _ {proof} {signed[1]})"
        if c < 0 or (is_strict and c == 0):
            return None
        lemma = "ratio_positive" if is_strict else "ratio_nonneg"
        steps = f"apply ({lemma} {found.proof} {proof}); field."
        return self.lemma("sign", f"0 {relation} {text(formula)}", steps)

    def need(self, formula: Formula, need: str) -> str | None:
        if need != "non-zero":
            return self.sign(formula, need == "positive")
        if above := self.sign(formula, True):
            return f"(Rgt_not_eq _ _ {above})"
        below = self.sign(negative(formula), True)
        return below and f"(ltac:(pose proof {below}; lra) : {text(formula)} <> 0)"
