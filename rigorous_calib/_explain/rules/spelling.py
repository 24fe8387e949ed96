"""Another formula of the same loss."""

from ..._trusted.checker.facts import Respelled
from ..markup import listed
from ..notation import math
from ..numerals import exact
from ..steps import Step


def _respelled(step: Step) -> str:
    (fact,) = (x for x in step.added if isinstance(x, Respelled))
    return f"The loss is also $$L(s, y) = {math(fact.problem.loss)}.$$"


def respell_pieces(step: Step) -> str:
    cuts = listed([f"${exact(x)}$" for x in step["cuts"]])
    where = f"at {cuts} and on each interval that is left" if cuts else "everywhere"
    return f"""{_respelled(step)} The parts that differ are functions of one variable. The checker
    found their difference to be exactly 0 {where}."""


def respell_sums(step: Step) -> str:
    return f"""{_respelled(step)} Indeed, write the scores by their softmax and a common shift. The
    parts that differ then expand to the same expression."""
