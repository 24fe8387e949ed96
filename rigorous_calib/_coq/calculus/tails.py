"""That a formula in t is bounded below: it is continuous, and bounded on its two tails."""

import math
from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..errors import Unexportable
from ..script import real
from . import shapes
from .context import function, text
from .shapes import Span, minus, negative, times
from .univariate import Calculus

_ROOM = 2**20  # any lower bound will do


def _towards(span: Span, side: int) -> Iterator[mpq]:
    """Points from the middle on, ever nearer to one end."""
    end = span.hi if side > 0 else span.lo
    for far in (1, 8, 128):
        if is_finite(end):
            yield finite(end) + (span.middle - finite(end)) / far
        else:
            yield span.middle + side * (far - 1)


def floored(calculus: Calculus, formula: Formula, domain: Span) -> str:
    """That the formula is bounded below."""
    claim = f": floored {domain.text} {function(formula)}"
    parts = shapes.pieces(formula, domain)
    if len(parts) == 1 and not domain.is_closed:
        with suppress(Unexportable):
            return calculus.context.lemma(
                "floored", claim, f"exists 0. exact {calculus.nonnegative(formula, domain)}."
            )
    if not domain.is_closed and is_finite(domain.lo) and is_finite(domain.hi):
        with suppress(Unexportable):
            closed = floored(calculus, formula, domain._replace(is_closed=True))
            return calculus.context.lemma(
                "floored",
                claim,
                f"destruct {closed} as [c C]. exists c. intros. apply C. ranges.",
            )
    (a, left), (b, right) = (
        _tail(calculus, formula, domain, parts[i], side) for i, side in ((0, -1), (-1, 1))
    )
    given = f"{real(a)} {real(b)} {calculus.unbroken(formula, domain)}"
    start = f"apply (floored_by_tails {given}); [lra | intros; ranges | |]."
    return calculus.context.lemma("floored", claim, [start, f"- {left}", f"- {right}"])


def _tail(
    calculus: Calculus, formula: Formula, domain: Span, piece: Span, side: int
) -> tuple[mpq, str]:
    """Where a tail of the piece starts, and the proof that the formula is bounded on it."""
    end = piece.hi if side > 0 else piece.lo
    if is_finite(end) and domain.is_closed:
        return finite(end), "exists 0. intros; exfalso; ranges."
    for start in _towards(piece, side):
        tail = Span(start, end) if side > 0 else Span(end, start)
        if math.isfinite(
            guess := min(shapes.value(formula, float(x)) for x in _towards(tail, side))
        ):
            least = mpq(math.floor(guess) - _ROOM)
            with suppress(Unexportable):
                sign = calculus.nonnegative(minus(formula, least), tail)
                return (
                    start,
                    f"exists {real(least)}. intros t T. generalize ({sign} t ltac:(ranges)). lra.",
                )
        # A slope that dies out fast may have either sign.
        for slack in (ZERO, ("exp", times(mpq(-side), "t"))):
            with suppress(Unexportable):
                lower = minus(formula, slack)
                rises = calculus.rises_on(lower if side > 0 else negative(lower), domain, tail)
                order = f"{real(start)} t" if side > 0 else f"t {real(start)}"
                return start, (
                    f"exists ({function(lower)} {real(start)}). intros t T. "
                    f"generalize ({rises} {order} ltac:(ranges) ltac:(ranges) ltac:(ranges)) "
                    f"(exp_pos {text(times(mpq(-side), 't'))}). cbv beta. lra."
                )
    raise Unexportable("the terms of the loss were not shown to be bounded below")
