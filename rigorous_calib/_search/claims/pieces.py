"""Cuts a range of eps into pieces on which a bound follows from the facts."""

from collections import deque
from collections.abc import Iterable
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.facts import Facts
from ..._trusted.claims.bound import expand
from ..._trusted.claims.comparison import Comparison
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import finite
from ..draft import Draft
from ..fractions import simplest_between

_FINEST = mpq(1, 2**130)


def middle(a: mpq, b: mpq) -> mpq:
    """A simple fraction near the middle, so that repeated cuts land on a rational kink."""
    return simplest_between(a + (b - a) * 2 / 5, b - (b - a) * 2 / 5)


def grid(lo: mpq, hi: mpq, inner: Iterable[mpq]) -> list[mpq]:
    return sorted({lo, hi, *(eps for eps in inner if lo < eps < hi)})


def cuts_for(
    known: Facts, bound: Formula, lo: mpq, hi: mpq, hints: Iterable[mpq] = (), tries: int = 300
) -> list[mpq] | None:
    """The ends of pieces on each of which delta_max >= bound follows, if there are such."""
    node, comparison = expand(bound, known.problem.classes)[0], Comparison(known)
    starts = [floor[0][0] for floor in known.floors]
    ends = [finite(end) for _, on in known.bounds for end in (on.lo, on.hi)]
    cuts = grid(lo, hi, [*hints, *starts, *ends])
    pending = deque(pairwise(cuts) if lo < hi else [(lo, hi)])
    while pending:
        a, b = pending.popleft()
        if not comparison.holds(node, a, b):
            tries -= 1
            if tries < 0 or b - a < _FINEST or not comparison.holds(node, b, b):
                return None
            cuts.append(middle(a, b))
            pending += [(a, cuts[-1]), (cuts[-1], b)]
    return sorted(cuts)


def compare(
    draft: Draft, bound: Formula, lo: mpq, hi: mpq, hints: Iterable[mpq] = (), tries: int = 300
) -> bool:
    """Add a step that proves delta_max >= bound on the range, if the facts allow one."""
    known = draft.known
    if any(b == bound and on.lo <= lo and hi <= on.hi for b, on in known.bounds):
        return True
    if (cuts := cuts_for(known, bound, lo, hi, hints, tries)) is None:
        return False
    step = {"rule": "compare", "bound": tree.to_json(bound), "eps": [str(lo), str(hi)]}
    draft.add([step | {"cuts": [str(cut) for cut in cuts[1:-1]]}])
    return True
