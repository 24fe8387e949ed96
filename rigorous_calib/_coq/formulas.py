"""A problem in Coq's words. This is the part of an exported file that a reader must agree with."""

from collections.abc import Sequence

from gmpy2 import mpq

from .._trusted.expansion.algebra import Algebra
from .._trusted.expansion.domain import need_of
from .._trusted.expansion.expansion import Expansion
from .._trusted.expansion.substitution import map_operands, substitute
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula, operands, unpacked
from .._trusted.intervals.ends import ONE, is_finite
from .._trusted.problem.problem import Problem
from .errors import Unexportable
from .script import Blocks, blocks, conjunction, listed, real, reals

FUNCTIONS = {"exp": "exp", "log": "ln", "abs": "Rabs"} | {
    name: name for name in ("softplus", "sigmoid", "step", "delta_binary")
}
SIGNS = {"positive": "0 < {}", "non-negative": "0 <= {}", "non-zero": "{} <> 0"}


def parameter(name: str) -> str:
    """A name that no lemma binds."""
    return f"param_{name}"


def is_raised(formula: Formula) -> bool:
    """Whether it is a power whose exponent depends on K, and on no parameter."""
    written = operands(formula)[-1] if unpacked(formula)[0] == "^" else ONE
    return tree.mentions(written, "K") and not tree.mentions(written, "parameter")


def at_count(formula: Formula, classes: int | None) -> Formula:
    """With the value of its exponent, if that depends on K."""
    if classes is None or not is_raised(formula):
        return formula
    base, written = operands(formula)
    return "^", base, exponent(("^", base, substitute(written, "K", mpq(classes))))


def rational_exponent(formula: Formula) -> mpq | None:
    """Of a power, unless it has a parameter. Its base must then be positive."""
    return None if tree.mentions(operands(formula)[1], "parameter") else exponent(formula)


def exponent(formula: Formula) -> mpq:
    """Of a power."""
    written = operands(formula)[1]
    if isinstance(written, mpq):
        return written
    is_fixed = not any(tree.mentions(written, name) for name in ("K", "parameter"))
    p = Expansion(Algebra(), {}).node(written).rational if is_fixed else None
    if p is None:
        raise Unexportable("an exponent that depends on K has no Coq proof")
    return p


def negated(formula: Formula) -> Formula | None:
    """a, if the formula is -a."""
    op, *rest = unpacked(formula)
    return rest[1] if op == "*" and len(rest) == 2 and rest[0] == -1 else None


def _inverted(formula: Formula) -> Formula | None:
    is_fixed = unpacked(formula)[0] == "^" and not is_raised(formula)
    is_inverse = is_fixed and rational_exponent(formula) == -1
    return operands(formula)[0] if is_inverse else None


def need(formula: Formula) -> str | None:
    """The sign that the operation at the top needs of its first operand."""
    op = unpacked(formula)[0]
    if op != "^":
        return need_of(op) if isinstance(op, str) else None
    if (p := rational_exponent(formula)) is None:
        return "positive"
    if p.denominator == 1:
        return "non-zero" if p < 0 else None
    return "positive" if p < 0 else "non-negative"


def may_be_undefined(formula: Formula) -> bool:
    return any(is_raised(x) or need(x) for x in tree.subformulas(formula))


def power(base: str, p: mpq) -> str:
    if p.denominator != 1:
        return f"power {base} {real(p)}"
    return f"{base} ^ {p}" if p >= 0 else f"/ {base}" if p == -1 else f"/ {base} ^ {-p}"


def in_probabilities(formula: Formula) -> Formula:
    """With the cross-entropy logsumexp(s) - s[y] as -log q[y], where a sum starts with it."""
    op, *rest = unpacked(formula)
    if op == "+" and len(rest) >= 2 and negated(rest[1]) == ("s", "y"):
        name, *inner = unpacked(rest[0])
        if name == "logsumexp" and inner[1:] == [None, ("s", inner[0])]:
            entropy = "*", -ONE, ("log", ("q", "y"))
            return ("+", entropy, *map(in_probabilities, rest[2:])) if rest[2:] else entropy
    return map_operands(formula, in_probabilities)


def nested(function: str, entries: Sequence[str]) -> str:
    """Of entries that need no brackets."""
    if len(entries) <= 2:
        return " ".join([function] * (len(entries) - 1) + list(entries))
    return f"{function} {entries[0]} ({nested(function, entries[1:])})"


def index(name: str | int) -> str:
    """Bound names must not hide the scores, the softmax or each other."""
    return f"{name}'" if name in ("s", "q") else str(name)


class Printer:
    """`dim` is the number of scores, as text."""

    def __init__(self, dim: str) -> None:
        self.dim = dim

    def text(self, formula: Formula) -> str:
        if not isinstance(formula, tuple):
            return "number K" if formula == "K" else str(formula)
        op, *rest = unpacked(formula)
        if op in tree.REDUCTIONS:
            return self._reduction(formula)
        if (inner := negated(formula)) is not None:
            return f"- {self._factor(inner)}"
        if op == "+":
            return self._chain(rest, " + ", " - ")
        if op == "*":
            return self._chain(rest, " * ", " / ")
        if op == "parameter":
            return parameter(rest[0])
        if op == "^":
            return self.power(self.argument(rest[0]), rest[1])
        if op in ("max", "min"):
            return nested(f"R{op}", list(map(self.argument, rest)))
        if op == "s" and type(rest[0]) is int:
            return f"s {rest[0]}%nat"
        if op in ("s", "q", "same"):
            return " ".join([f"q {self.dim} s" if op == "q" else op, *map(index, rest)])
        if op == "entry":
            return f"vector {listed(map(self.text, rest[1:]))} {index(rest[0])}"
        if op not in FUNCTIONS:
            raise Unexportable(f"the function {op} has no Coq proof")
        return f"{FUNCTIONS[op]} {self.argument(rest[0])}"

    def power(self, base: str, written: Formula) -> str:
        if is_raised(("^", ONE, written)):
            return f"real_power {base} {self.argument(written)}"
        p = rational_exponent(("^", ONE, written))
        return f"power {base} {self.argument(written)}" if p is None else power(base, p)

    def argument(self, formula: Formula) -> str:
        text = self.text(formula)
        return text if text.isalnum() else f"({text})"

    def _factor(self, formula: Formula) -> str:
        op = unpacked(formula)[0]
        is_call = isinstance(op, str) and op not in ("+", "*", "^")
        return self.text(formula) if is_call else self.argument(formula)

    def _chain(self, entries: Sequence[Formula], sign: str, opposite: str) -> str:
        """a - b and a / b are Coq's names for a + - b and a * / b."""
        is_sum = sign == " + "

        def entry(x: Formula) -> str:
            return self.text(x) if is_sum and unpacked(x)[0] != "+" else self._factor(x)

        text = entry(entries[0])
        for x in entries[1:]:
            inner = negated(x) if is_sum else _inverted(x)
            text += sign + entry(x) if inner is None else opposite + entry(inner)
        return text

    def _over(self, formula: Formula) -> tuple[str, str]:
        """The list of a reduction's classes, and the start of a function of one."""
        name, skip = unpacked(formula)[1:3]
        over = f"classes {self.dim}" if skip is None else f"others {self.dim} {index(skip)}"
        return f"({over})", f"fun {index(name)} =>"

    def _reduction(self, formula: Formula) -> str:
        op = unpacked(formula)[0]
        over, fun = self._over(formula)
        body = operands(formula)[-1]
        if op == "logsumexp":
            return f"ln (sum {over} ({fun} exp {self.argument(body)}))"
        if op in ("sparsemax", "entmax"):
            term, *order = operands(formula)
            return f"entmax {over} {self.argument([*order, mpq(2)][0])} ({fun} {self.text(term)})"
        if op not in ("sum", "largest"):
            raise Unexportable(f"the function {op} has no Coq proof")
        return f"{op} {over} ({fun} {self.text(body)})"

    def needs(self, formula: Formula) -> str:
        """That the formula is defined. definedness.py builds a proof of this shape."""
        if not may_be_undefined(formula):
            return "True"
        op = unpacked(formula)[0]
        inner = operands(formula)
        if op in tree.REDUCTIONS:
            over, fun = self._over(formula)
            return f"each {over} ({fun} {self.needs(inner[0])})"
        if op == "entry":
            return f"nth {index(unpacked(formula)[1])} {listed(map(self.needs, inner))} True"
        parts = [self.needs(x) for x in inner if may_be_undefined(x)]
        if is_raised(formula):
            parts.append(f"has_power {' '.join(map(self.argument, inner))}")
        elif sign := need(formula):
            parts.append(SIGNS[sign].format(self.text(inner[0])))
        return conjunction(f"({x})" for x in parts) if len(parts) > 1 else parts[0]


def is_decreasing(problem: Problem) -> bool:
    return "decreasing" in problem.scores.to_json()


def _scores(problem: Problem, dim: str, is_open: bool) -> str:
    scores = problem.scores
    below = "<" if is_open else "<="
    if is_decreasing(problem):
        return f"each (classes {int(dim) - 1}) (fun k => s (S k) {below} s k)"
    ends = [f"{scores.lo} {below} "] * is_finite(scores.lo) + ["s k"]
    ends += [f" {below} {scores.hi}"] * is_finite(scores.hi)
    parts = [f"each (classes {dim}) (fun k => {''.join(ends)})"] * (len(ends) > 1)
    return conjunction(
        parts + [f"sum (classes {dim}) s = {scores.total}"] * (scores.total is not None)
    )


def _target(problem: Problem, printer: Printer) -> tuple[str, str, str]:
    if problem.is_zero_one:
        return "classes K", "1 - same a y", "s a"
    stated = problem.to_json()
    rows = listed(reals(map(mpq, row)) for row in stated["target"])
    formulas = [printer.text(tree.from_json(x, "K y")) for x in stated["decoder"]]
    return f"classes {len(formulas)}", f"vector (nth a {rows} []) y", f"vector {listed(formulas)} a"


def definitions(
    problem: Problem, is_open: bool, bound: Formula | None = None, phi: Formula | None = None
) -> Blocks:
    """With `is_open`, the score set is taken without its border."""
    printer = Printer(str(problem.to_json().get("dim", "K")))
    actions, cost, decoder = _target(problem, printer)
    at = "(K : nat) (s : nat -> R)"
    texts = [
        f"Definition loss {at} (y : nat) : R :=\n  {printer.text(problem.loss)}.",
        f"Definition defined {at} (y : nat) : Prop := {printer.needs(problem.loss)}.",
        f"Definition scores {at} : Prop := {_scores(problem, printer.dim, is_open)}.",
        f"Definition actions (K : nat) := {actions}.",
        f"Definition cost (a y : nat) : R := {cost}.  (* of action a, if the class is y *)",
        f"Definition decoder {at} (a : nat) : R := {decoder}.  (* the largest is predicted *)",
    ]
    if bound is not None:
        texts.append(f"Definition bound (K : nat) (eps : R) : R := {printer.text(bound)}.")
    if phi is not None:
        texts.append(f"Definition phi (t : R) : R := {printer.text(phi)}.")
    return blocks(texts)
