"""That a loss is defined, if each log, root and division sees one coordinate x, "s" or "q"."""

from functools import reduce

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, operands, unpacked
from .. import formulas
from ..calculus.shapes import Span, replaced
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from .splitting import NOT_SEPARABLE, in_softmax, is_odds, sees_classes


def _argument_sign(calculus: Calculus, x: str, domain: Span, formula: Formula, need: str) -> str:
    """A tactic for the sign that the operation at the top needs."""
    context = calculus.context
    argument = operands(formula)[0]
    start = ""
    if x == "q" and any(map(is_odds, tree.subformulas(argument))):
        start = f"rewrite (odds_against _ s y {context.two} Iy); "
        argument = in_softmax(argument)
    op, *rest = unpacked(argument)
    if op == "sum" and rest[1:] == [None, ("exp", ("s", rest[0]))] and need == "positive":
        return f"exact (total_positive _ s {context.two})"
    seen = {u for u in tree.subformulas(argument) if unpacked(u)[0] == x}
    argument = context.narrowed(replaced(argument, dict.fromkeys(seen, "t")))
    if len(seen) > 1 or sees_classes(argument):
        raise Unexportable(NOT_SEPARABLE)
    k = unpacked(seen.pop())[1] if seen else "y"
    return f"{start}exact ({calculus.defined(argument, need, domain)} _ (X _ I{k}))"


def defined(calculus: Calculus, x: str, domain: Span, formula: Formula) -> str:
    """A tactic for what Printer.needs writes. X says that each coordinate is in the domain."""
    if not formulas.may_be_undefined(formula):
        return "exact I"
    if unpacked(formula)[0] in tree.REDUCTIONS:
        _, k, skip, body = unpacked(formula)[:4]
        below = "in_classes" if skip is None else "in_others"
        inner = defined(calculus, x, domain, body)
        return f"apply each_iff; intros {k}_ I{k}; apply {below} in I{k}; {inner}"
    doubtful = filter(formulas.may_be_undefined, operands(formula))
    parts = [defined(calculus, x, domain, u) for u in doubtful]
    if need := formulas.need(formula):
        parts.append(_argument_sign(calculus, x, domain, formula, need))
    return reduce(lambda rest, first: f"split; [{first} | {rest}]", reversed(parts))
