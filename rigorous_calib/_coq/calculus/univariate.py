"""Signs, derivatives, continuity and monotony of formulas in t, each as a proof term."""

from contextlib import suppress
from functools import cache, reduce

from ..._trusted.expansion.domain import need_of
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from .. import formulas
from ..errors import Unexportable
from ..script import real
from . import enclosures, shapes
from .context import Context, function, text
from .derivatives import Derivative, Derivatives
from .quotients import Quotients
from .shapes import Span, negative

_NO_SIGN = "the sign of a function of one variable has no Coq proof"


def _closed(span: Span, proof: str) -> str:
    return f"(fun (t : R) (T : {span.text} t) => {proof})"


class Calculus:
    """A span is open and has no kink, unless it is called a domain."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.derivative = cache(self._derivative)
        self.unbroken = cache(self._unbroken)

    def quotients(self, span: Span, *used: Formula) -> Quotients:
        return Quotients(self.context, span, used)

    def sign(self, formula: Formula, need: str, span: Span) -> str:
        """Of: forall t, span t -> the formula has that sign."""
        for is_damped in (False, True)[: 1 + tree.mentions(formula, "log")]:
            with suppress(Unexportable):
                if proof := Quotients(self.context, span, [formula], is_damped).need(formula, need):
                    return _closed(span, proof)
        if need != "non-zero" and (proof := enclosures.positive(self.context, formula, span)):
            weaker = f"(Rlt_le _ _ {proof})"
            return _closed(span, proof if need == "positive" else weaker)
        raise Unexportable(_NO_SIGN)

    def positive(self, formula: Formula, span: Span) -> str:
        return self.sign(formula, "positive", span)

    def nonnegative(self, formula: Formula, span: Span) -> str:
        return self.sign(formula, "non-negative", span)

    def negative(self, formula: Formula, span: Span) -> str:
        proof = self.positive(negative(formula), span)
        return _closed(span, f"below_zero ({proof} t T)")

    def constant(self, formula: Formula, need: str) -> str:
        """The sign of a formula without t."""
        return f"({self.sign(formula, need, shapes.REALS)} 0 (conj I I))"

    def equal(self, a: Formula, b: Formula, span: Span) -> str:
        if (proof := self.quotients(span, a, b).equal(a, b)) is None:
            raise Unexportable("an identity in one variable has no Coq proof")
        return _closed(span, proof)

    def simplified(self, formula: Formula, span: Span) -> Formula:
        return self.quotients(span, formula).simplified(formula)

    def smooth(self, formula: Formula, slope: Formula, span: Span) -> str:
        """With the derivative in this spelling."""
        found = self.derivative(formula, span)
        same = self.equal(found.d, slope, span)
        return self._smooth(formula, slope, span, found.proof, f"conj eq_refl ({same} t T)")

    def _smooth(self, f: Formula, d: Formula, span: Span, proof: str, same: str) -> str:
        claim = f": smooth {span.text} {function(f)} {function(d)}"
        return self.context.lemma(
            "slope", claim, f"apply (smooth_ext {proof}). exact (fun t T => {same})."
        )

    def _derivative(self, formula: Formula, span: Span) -> Derivative:
        """It is simplified, so that the next one stays small."""
        field = self.quotients(span, formula)
        has_kinks = any(tree.mentions(formula, op) for op in ("max", "min", "abs"))
        is_plain = not has_kinks and not any(map(shapes.is_root, tree.subformulas(formula)))
        plain = formula if is_plain else field.simplified(formula)
        found = Derivatives(span.text, lambda x, need: self.sign(x, need, span)).of(plain)
        slope = field.simplified(found.d)
        same = "eq_refl" if is_plain else field.equal(formula, plain)
        same = f"conj {same} {field.equal(found.d, slope)}"
        return Derivative(formula, slope, self._smooth(formula, slope, span, found.proof, same))

    def defined(self, formula: Formula, need: str, domain: Span) -> str:
        """The sign that a log, a root or a division needs, on a domain."""
        if not domain.is_closed and len(shapes.pieces(formula, domain)) == 1:
            return self.sign(formula, need, domain)
        op, *rest = unpacked(formula)
        is_plain = op == "abs" or (op == "max" and ZERO in rest)
        if need == "non-negative" and is_plain:
            return _closed(
                domain,
                "Rabs_pos _" if op == "abs" else f"(ltac:(maxima; lra) : 0 <= {text(formula)})",
            )
        line = shapes.line(formula, ZERO) if len(shapes.pieces(formula, domain)) == 1 else None
        if line is not None:
            end = domain.lo if line[1] > 0 else domain.hi if line[1] else ZERO
            least = line[0] + line[1] * finite(end) if is_finite(end) else -ONE
            if least > 0 or (least == 0 and need == "non-negative"):
                return _closed(
                    domain, f"(ltac:(ranges) : {formulas.SIGNS[need].format(text(formula))})"
                )
        raise Unexportable("no Coq proof was found that each log, root and division is defined")

    def _unbroken(self, formula: Formula, domain: Span) -> str:
        claim = f": unbroken {domain.text} {function(formula)}"
        return self.context.lemma("unbroken", claim, f"exact {self._continuity(formula, domain)}.")

    def _continuity(self, formula: Formula, domain: Span) -> str:
        op, *rest = unpacked(formula)
        if not tree.mentions(formula, "t"):
            return f"(unbroken_smooth (smooth_constant {domain.text} {text(formula)}))"
        if op == "t":
            return f"(unbroken_smooth (smooth_variable {domain.text}))"
        if (inner := formulas.negated(formula)) is not None:
            return f"(unbroken_negative {self._continuity(inner, domain)})"
        if op in ("+", "*"):
            name = "unbroken_plus" if op == "+" else "unbroken_times"
            return reduce(
                lambda a, b: f"({name} {a} {b})", (self._continuity(x, domain) for x in rest)
            )
        if op in ("max", "min"):
            entries = [self._continuity(x, domain) for x in reversed(rest)]
            return reduce(lambda a, b: f"(unbroken_{op} {b} {a})", entries)
        outer, need = _continuous_function(formula)
        inside = self.defined(rest[0], need, domain) if need else "(fun _ _ => I)"
        return f"(unbroken_of _ {outer} {self._continuity(rest[0], domain)} {inside})"

    def rises_on(self, formula: Formula, domain: Span, part: Span) -> str:
        """Of: rises (fun t => domain t /\\ within lo hi t) formula."""
        proof = ""
        for piece in shapes.pieces(formula, part):
            found = self.derivative(formula, piece)
            sign = self.nonnegative(found.d, piece)
            step = f"(rises_on_piece {self.unbroken(formula, domain)} {found.proof} {sign})"
            if proof:
                join = f"{domain.text} {Span(part.lo, piece.hi).ends} _ {real(finite(piece.lo))}"
                step = f"(@rises_joined {join} ltac:(ranges) ltac:(ranges) {proof} {step})"
            proof = step
        claim = f": rises (fun t => {domain.text} t /\\ within {part.ends} t) {function(formula)}"
        return self.context.lemma("rises", claim, f"exact {proof}.")

    def rises(self, formula: Formula, domain: Span) -> str:
        claim = f": rises {domain.text} {function(formula)}"
        proof = f"apply (rises_part {self.rises_on(formula, domain, domain)}). intros; ranges."
        return self.context.lemma("rises", claim, proof)

    def falls(self, formula: Formula, domain: Span) -> str:
        return self.rises(negative(formula), domain)

    def supports(self, formula: Formula, span: Span) -> str:
        """That the formula is convex."""
        first = self.derivative(formula, span)
        second = self.derivative(first.d, span)
        return f"(supports_by_bend {first.proof} {second.proof} {self.nonnegative(second.d, span)})"


def _continuous_function(formula: Formula) -> tuple[str, str | None]:
    """The proof that the operation at the top is continuous, and what its argument needs."""
    op, *rest = unpacked(formula)
    if op == "abs":
        return "unbroken_abs", None
    if op in ("exp", "log", "softplus", "sigmoid"):
        return f"(unbroken_smooth smooth_{formulas.FUNCTIONS[op]})", need_of(op)
    if op != "^":
        raise Unexportable(f"the continuity of {op} has no Coq proof")
    p = formulas.rational_exponent(formula)
    if p is None or (p < 0 and p.denominator != 1):
        return (
            f"(unbroken_smooth (smooth_any_power {text(rest[1] if p is None else p)}))",
            "positive",
        )
    if p.denominator != 1:
        return f"(unbroken_power {real(p)} ltac:(lra))", None
    if p >= 0:
        return f"(unbroken_whole {p})", None
    if p != -1:
        return f"(unbroken_inverse {-p})", "non-zero"
    return "(unbroken_smooth smooth_inverse)", "non-zero"
