"""That a separable loss is calibrated, by the two-class move. Proofs may use eps and E."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, NEG_INF
from ..calculus.context import text
from ..calculus.shapes import PROPER, REALS, Span, minus, negative, over, pieces, plus
from ..calculus.tails import floored
from ..errors import Unexportable
from ..script import real
from .form import Form

_FAR = mpq(4)
_GENTLE = mpq(1, 2**16)


def on_simplex(form: Form, allowed: str) -> str:
    calculus = form.calculus
    if len(pieces(plus(form.psi, form.phi), PROPER)) > 1:
        raise Unexportable("the two-class move has no Coq proof for a loss with kinks")
    psi, phi = (calculus.derivative(x, PROPER) for x in (form.psi, form.phi))
    given = f"{form.context.two} {form.proof} {allowed} {psi.proof} {phi.proof}"
    return f"(two_class_move eps {given} {calculus.negative(psi.d, PROPER)} (proj1 E))"


def _steep(form: Form, slope: Formula, tail: Span) -> str:
    """That the slope stays away from 0 on the tail. The margin may shrink with K."""
    calculus = form.calculus
    margin = over(_GENTLE, form.context.narrowed("K"))
    with suppress(Unexportable):
        sign = calculus.nonnegative(minus(slope, margin), tail)
        return f"(ex_intro _ {text(margin)} (conj {calculus.constant(margin, 'positive')} {sign}))"
    raise Unexportable("the terms of the loss were not shown to grow without bound")


def on_line(form: Form, allowed: str) -> str:
    calculus = form.calculus
    if form.domain != REALS or len(pieces(plus(form.psi, form.phi), REALS)) > 1:
        raise Unexportable("the two-class move has no Coq proof for a loss with kinks or a border")
    psi, phi = (calculus.derivative(x, REALS) for x in (form.psi, form.phi))
    given = [
        f"{real(-_FAR)} {real(_FAR)} eps {form.context.two}",
        f"{form.proof} {allowed} {psi.proof} {phi.proof}",
        calculus.negative(psi.d, REALS),
        floored(calculus, form.phi, REALS),
        floored(calculus, plus(form.psi, form.phi), REALS),
        _steep(form, negative(plus(psi.d, phi.d)), Span(NEG_INF, -_FAR)),
        _steep(form, phi.d, Span(_FAR, INF)),
    ]
    return f"(line_move {' '.join(given)} (proj1 E))"
