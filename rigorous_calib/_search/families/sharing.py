"""Proposes `share`: the constant of a parabola over the claim, and the move that gains it."""

from collections.abc import Iterator

from gmpy2 import mpq

from ..._trusted.calculus.univariate import T
from ..._trusted.claims.bound import EPS, K
from ..._trusted.claims.powers import exponent
from ..._trusted.errors import Rejected, require
from ..._trusted.expansion.substitution import substitute
from ..._trusted.families.rules.share import hypotheses
from ..._trusted.families.sharing import derivative, own_term
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.tree import Formula
from ..._trusted.inequalities.parameters import parameters_in
from ..._trusted.inequalities.spans import Enclosures, Span
from ..._trusted.intervals.ends import HALF, ONE, finite
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.separable.sums import COUNT
from ..._trusted.theorems.move.coupled import Coupled
from ..._trusted.theorems.move.hypotheses import Hypothesis
from ..budget import Budget
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import rounded
from ..theorems.move.proofs import Unmet, proofs_of
from ..theorems.move.readings import names_in, readings

_MOST_BOXES = 1200
_SCREENED_BOXES = 12
_LINKS = [mpq(n, 20) for n in (21, 22, 24, 26, 28, 30, 33, 36, 40, 50, 60, 80, 120, 200)]
_OF_THE_LOSS = ("defined", "prior", "falls")  # hypotheses that no other move mends
_MARGIN = mpq(41, 40)
_TOPS = (mpq(15, 16), mpq(3, 4))


def _constant(problem: Problem, claim: Inequality) -> Formula:
    """The bound over eps^2, or a number a little above its samples."""
    require(not tree.mentions(claim.bound, "delta_binary"), "delta_binary is not known on a range")
    node = claim.node(problem.classes)
    if exponent(node) == 2:
        return substitute(claim.bound, "eps", ONE)
    shares = [*(mpq(n, 16) for n in range(1, 17)), mpq(1, 100), mpq(1, 2**20)]
    places = {max(claim.lo, claim.hi * share) for share in shares}
    counts = [Span(mpq(n), mpq(n)) for n in (2, 3, 10, 10**6)]
    values = (Enclosures({EPS: Span(x, x), K: n})[node].hi * x**-2 for x in places for n in counts)
    return rounded(finite(max(values)) * mpq(201, 200), up=True, digits=4)


def _values(node: Node, t: mpq, classes: int) -> list[mpq]:
    """At the lowest, the middle and the highest values of the parameters."""
    box = {T: Span(t, t), COUNT: Span(mpq(classes), mpq(classes))}
    sides = {
        x: (finite(side.lo), finite(side.hi)) for x, (_, side) in parameters_in([node]).items()
    }
    points = ({x: lo + (hi - lo) * n / 2 for x, (lo, hi) in sides.items()} for n in range(3))
    boxes = (box | {x: Span(v, v) for x, v in point.items()} for point in points)
    return [finite(Enclosures(each)[node].hi) for each in boxes]


def _link(slope: Node, classes: int) -> tuple[mpq, mpq]:
    """The least factor that seems to bound the spread of t |psi'| below 1/(2 link), and a floor."""

    def leverages(end: mpq) -> list[tuple[mpq, ...]]:
        places = [end / 2**12, *(end * n / 12 for n in range(1, 13))]
        return list(
            zip(*([-t * x for x in _values(slope, t, classes)] for t in places), strict=True)
        )

    if all(list(each) == sorted(each) for each in leverages(HALF)):
        return ONE, ONE
    for link in _LINKS:
        seen = [x for each in leverages(HALF / link) for x in each]
        if 0 < max(seen) * _MARGIN**2 <= link * min(seen):
            return link, rounded(min(seen) / _MARGIN, digits=3)
    raise Rejected("t |psi'(t)| neither rises nor stays within a factor")


def _moves(form: Coupled) -> Iterator[Json]:
    """First with no numbers, and then with the step that is best for a tie at 1/2."""
    yield {}
    classes = 3 if form.problem.classes == "all" else form.problem.classes
    slope = derivative(own_term(form)[0])
    pairs = zip(*(_values(f, HALF, classes) for f in (slope, derivative(slope))), strict=True)
    reach = min(ONE, *(-2 * fall / bend if bend > 0 else ONE for fall, bend in pairs))
    reach = max(mpq(round(reach * 32), 32), mpq(1, 32))
    link, least = _link(slope, classes)
    for top in _TOPS if reach <= 2 * _TOPS[0] - 1 else (ONE, *_TOPS):
        yield {"move": list(map(str, (min(reach, 2 * top - 1), link, top, least)))}


def share_step(draft: Draft, claim: Inequality, budget: Budget) -> Json:
    """Raises Rejected, with the hypothesis that fails."""
    keys, form = next(readings(draft.problem))
    constant = tree.to_json(_constant(draft.problem, claim))
    failures = []
    for move in _moves(form):
        step = {"rule": "share", **keys, "constant": constant, **move}
        needed = list(hypotheses(draft.known, step))
        try:
            _screen(needed, keys, budget)
            return step | {
                "proofs": proofs_of(needed, names_in(keys), budget, _MOST_BOXES, not move)
            }
        except Unmet as failure:
            failures.append(failure)
            if failure.name not in ("convex", "swap") and (move or failure.name in _OF_THE_LOSS):
                break
    raise failures[-1]


def _screen(needed: list[Hypothesis], keys: Json, budget: Budget) -> None:
    """A few boxes for each hypothesis find most false ones before any long proof is made."""
    for hypothesis in needed:
        try:
            proofs_of([hypothesis], names_in(keys), budget, _SCREENED_BOXES, False)
        except Unmet as failure:
            if failure.is_false:
                raise
