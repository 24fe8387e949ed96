"""Proposes the band, the origin and the floor of the rule `move`."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ...._trusted.calculus.univariate import inner_point
from ...._trusted.errors import Rejected
from ...._trusted.formulas import tree
from ...._trusted.formulas.tree import Formula
from ...._trusted.intervals.ends import INF, NEG_INF, ZERO, is_finite
from ...._trusted.problem.problem import Problem
from ...._trusted.reading import Json
from ...._trusted.theorems.move.coupled import Coupled, coupled
from ...._trusted.theorems.move.tails import is_coercive
from ...._trusted.theorems.move.ties import turning
from ...._trusted.theorems.rules.move import hypotheses
from ...budget import Budget
from .proofs import MOST_BOXES, proofs_of
from .readings import names_in

_MARGIN = mpq(1, 16)
_FEW_BOXES = 4
_MOST_STEPS = 2**14  # of one margin each, up to the highest ceiling
_LEVELS = [-(mpq(2) ** j) * n for j in range(30, -8, -1) for n in (3, 2)]


def _origins(problem: Problem) -> Iterator[Formula]:
    """Minus each term in K alone that the formula adds to a score: a kink may lie there."""
    for part in tree.subformulas(problem.loss):
        terms = tree.operands(part) if tree.unpacked(part)[0] == "+" else ()
        fixed = [x for x in terms if not any(map(tree.indices, tree.subformulas(x)))]
        if any(tree.unpacked(x)[0] == "s" for x in terms) and tree.mentions(("+", *fixed), "K"):
            yield ("*", mpq(-1), ("+", *fixed))


def _falls_over(form: Coupled, level: mpq, budget: Budget) -> bool:
    step = {"band": [str(level), None], "floor": str(level * (1 - 2 * _MARGIN))}
    with suppress(Rejected):
        falls = next(h for h in hypotheses(form, step) if h.name == "falls")
        return bool(proofs_of([falls], {}, budget, _FEW_BOXES))
    return False


def _floors(form: Coupled, budget: Budget) -> Iterator[Json]:
    """The lower the floor, the likelier it is that scores under it may be raised."""
    levels = [x for x in _LEVELS if form.lo <= x < form.hi]
    first = bisect_left(levels, True, key=lambda level: _falls_over(form, level, budget))
    for level in levels[first : first + 2]:
        yield {"band": [str(level), None], "floor": str(level * (1 - 2 * _MARGIN))}


def _turning_points(form: Coupled) -> Iterator[Json]:
    """For a loss that stays bounded at an end of the scores."""
    classes = form.problem.classes
    count = 2 if classes == "all" else classes
    lo, hi = form.lo, form.hi
    for reach in (1, 4):
        depth = reach * (count.bit_length() + 3)
        middle = inner_point(lo, hi)
        low = lo + (middle - lo) / 2**depth if is_finite(lo) else middle - depth
        high = hi - (hi - middle) / 16**reach if is_finite(hi) else middle + 4 * reach
        ends = (("low", low, -1), ("high", high, 1))
        if levels := {key: str(level) for key, level, way in ends if not is_coercive(form, way)}:
            yield {"band": [None, None]} | levels


def _ceilings(form: Coupled, budget: Budget) -> Iterator[Json]:
    """For a loss under which a score can be too high even for its own class, as with squares."""

    def turns(n: int) -> bool:
        with suppress(Rejected):
            high = turning(form, {"high": str(n * _MARGIN)}, "high")
            return bool(proofs_of([high], {}, budget, 1))
        return False

    if form.hi is INF and turns(_MOST_STEPS):
        n = bisect_left(range(_MOST_STEPS), True, key=turns)
        yield {"band": [None, str((2 * n + 1) * _MARGIN / 2)], "high": str(n * _MARGIN)}


def choices(form: Coupled, budget: Budget) -> Iterator[Json]:
    """The plainest first. The last has the narrowest band, so its failure says the most."""
    classes, total = form.problem.classes, form.problem.scores.total
    yield {"band": [None, None]}
    if form.simplex is not None:
        top = str(form.simplex * (1 + _MARGIN) / 2)
        yield {"band": [None, top]}
        if classes != "all":
            yield {"band": [str(form.simplex * (1 - _MARGIN) / classes), top]}
    elif total is None:
        yield from _turning_points(form)
        yield from _floors(form, budget)
        yield from _ceilings(form, budget)
    else:
        if classes == "all" and form.lo is NEG_INF:
            for origin in islice(_origins(form.problem), 2):
                yield {"band": ["0", None], "origin": tree.to_json(origin)}
        tie = min(total / 2, ZERO) if classes == "all" else total / classes
        for room in (_MARGIN, mpq(1, 1000 * (1 if classes == "all" else classes))):
            if tie - room > form.lo:
                yield {"band": [str(tie - room), None]}


def move_step(problem: Problem, keys: Json, budget: Budget) -> Json:
    """Raises Rejected, with the hypothesis that fails."""
    form = coupled(problem, keys)
    # The whole simplex makes the plainest proof, but a narrower band is never harder.
    is_optional = form.simplex is not None and keys["band"][1] is None
    most = _FEW_BOXES if is_optional else MOST_BOXES
    proofs = proofs_of(hypotheses(form, keys), names_in(keys), budget, most)
    return {"rule": "move", **keys, "proofs": proofs}
