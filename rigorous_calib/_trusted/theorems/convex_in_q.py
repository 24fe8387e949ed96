"""Shows that a loss is a convex function of softmax(b s), for one b > 0."""

from collections.abc import Iterator

from gmpy2 import mpq

from ..calculus.convexity import is_convex
from ..expansion.substitution import map_operands
from ..formulas.tree import Formula, mentions, operands, unpacked
from ..problem.problem import Problem
from ..problem.scores import ScoreSet
from ..separable.form import separable
from ..separable.terms import Terms


def _summands(formula: Formula) -> Iterator[Formula]:
    op, parts = unpacked(formula)[0], operands(formula)
    if op == "+":
        for part in parts:
            yield from _summands(part)
    elif op == "*" and len(parts) == 2 and type(parts[0]) is mpq:
        yield from (("*", parts[0], part) for part in _summands(parts[1]))
    else:
        yield formula


def _q_as_scores(formula: Formula) -> Formula:
    op, *rest = unpacked(formula)
    return ("s", *rest) if op == "q" else map_operands(formula, _q_as_scores)


def is_convex_in_q(loss: Formula, classes: int) -> bool:
    """Some summands are convex in q by their form, and the others add up to convex terms."""
    parts = list(_summands(loss))
    plain = [f for f in parts if not mentions(f, "s") and is_convex(_q_as_scores(f), classes)]
    rest = [f for f in parts if f not in plain]
    if not rest:
        return True
    form = separable(Problem(("+", *rest), ScoreSet(), classes))
    if form is None or form.sharpness is None:
        return False
    return (form.sharpness == 1 or not any(mentions(f, "q") for f in plain)) and Terms(form).convex
