"""Cuts a range of eps into pieces, and finds for each a roof or a ceiling under a bound."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.claims.bound import expand
from ..._trusted.claims.roofs import Above, roofs
from ..._trusted.errors import Rejected
from ..._trusted.formulas.graph import Node
from ..._trusted.intervals.ends import ONE, ZERO, End, is_finite
from ..._trusted.reading import Json
from ..._trusted.separable.terms import recognised
from ..._trusted.theorems.forms import DELTA_BINARY
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.chords import Ceilings
from ..claims.inequality import Inequality
from ..claims.pieces import grid, middle
from ..claims.samples import WITNESS_TOL, Samples
from ..draft import Draft
from ..pointwise.witness import witness_step
from ..separable import add_separable_witness
from ..separable import witness as separable
from ..separable.groups import Groups, pooled
from ..separable.numbers import Stuck
from ..separable.terms import FloatTerms
from .exact import add_dominating, add_parabola, class_counts

_MOST_PIECES = 400
_CLEARLY = mpq(1001, 1000)
_TOWARDS_ZERO = (ONE, mpq(1, 2), mpq(1, 10), mpq(1, 10**6))
_FINEST = mpq(1, 10**4)


def add_roof(draft: Draft, claim: Inequality, cuts: list[mpq]) -> bool:
    return draft.accepts({"rule": "roof", **claim.to_json(), "cuts": list(map(str, sorted(cuts)))})


class Roofing:
    """The draft keeps only the steps that closed a piece."""

    def __init__(self, draft: Draft, claim: Inequality, samples: Samples, budget: Budget) -> None:
        self.draft = draft
        self.claim = claim
        self.samples = samples
        self.budget = budget
        self.node = claim.node(draft.problem.classes)
        self.has_binary = any(x.formula == DELTA_BINARY for x in roofs(draft.known))

    def _closes(self, trial: Draft, a: mpq, b: mpq) -> bool:
        if holds := Above(trial.known).holds(self.node, a, b):
            self.draft.checker = trial.checker
        return holds

    def _from_zero(self, b: mpq) -> Iterator[list[Json]]:
        """Chords from a gap of 0: at the uniform p, or on the line of the worst distributions."""
        near, far = (self.samples.worst.get(eps) for eps in (middle(ZERO, b), b))
        if not (near and far):
            return
        starts = [tuple(mpq(1, len(far.p)) for _ in far.p)]
        if near.gap < far.gap and (near.best, near.predicted) == (far.best, far.predicted):
            share = near.gap / (far.gap - near.gap)
            starts.append(tuple(x - (y - x) * share for x, y in zip(near.p, far.p, strict=True)))
        for p in (p for p in starts if min(p) >= 0):
            pair = far.best, far.predicted
            steps = [
                witness_step(self.samples.problem, ps, WITNESS_TOL, self.budget, *pair)
                for ps in ([p, far.p], [p])
            ]
            if steps[0]:
                yield from ([step | {"points": steps[0]["points"]}] for step in steps if step)

    def _by_terms(self, b: mpq) -> Iterator[list[Json]]:
        """The same for a separable loss, whose witness is exact where all the scores are equal."""
        problem = self.samples.problem
        found = Draft.of(problem)
        if not add_separable_witness(found, b, WITNESS_TOL, self.budget):
            return
        *first, step = found.steps
        terms = FloatTerms(recognised(self.draft.known, problem.classes))
        far = Groups(list(map(mpq, step["points"][0]["p"])), step["counts"])
        uniform = far._replace(p=[mpq(1, sum(far.counts))] * len(far.p))
        for start in (pooled(far), uniform):
            with suppress(Rejected, Stuck, ArithmeticError):
                near = separable.witness_step(terms, problem.scores, start, float(WITNESS_TOL))
                points = {"points": near["points"] + step["points"]}
                yield from ([*first, each | points] for each in (step, near))

    def _witnesses(self, trial: Draft, a: mpq, b: mpq) -> Iterator[list[Json]]:
        """Each is only as precise as the room under the bound asks."""
        centre = middle(a, b)
        self.samples.take([a, centre, b], self.budget)
        places = [eps for eps in (a, b) if eps in self.samples.values]
        rooms = [self._least(trial, self.node, eps) - self.samples.values[eps] for eps in places]
        room = min(filter(is_finite, rooms), default=ZERO) if a else ZERO
        tol = max(room / 20, WITNESS_TOL)
        if a == b:
            yield self.samples.proof(b, self.budget, tol)
            return
        if a == 0:
            yield from self._by_terms(b)
        if best := Ceilings(trial, self.samples, tol * 100, self.budget).best(a, centre, b):
            yield best[1]
        if a == 0:
            yield from self._from_zero(b)

    @staticmethod
    def _least(trial: Draft, node: Node, eps: mpq) -> End:
        return Bands(Binary(trial.known), eps, eps)[node].whole.lo

    def close(self, a: mpq, b: mpq) -> bool:
        trial = self.draft.fork()
        if self._closes(trial, a, b):
            return True
        places = [eps for eps in (a, middle(a, b), b) if eps]
        tol = max(min(b, ONE) ** 2 * (b - a) / 10**4, WITNESS_TOL)
        heights = values_at(trial, self.node, places, self.budget, tol)
        if self.has_binary:
            binary = values_at(trial, expand(DELTA_BINARY, 2)[0], places, self.budget, tol)
            if all(x.hi * _CLEARLY < y.lo for x, y in zip(binary, heights, strict=True)):
                return self._closes(trial, a, b)  # if not, shorter pieces will
        if self._closes(trial, a, b):
            return True
        for steps in self._witnesses(trial, a, b):
            with suppress(Rejected):
                if self._closes(trial.fork().add(steps), a, b):
                    return True
        return False

    def _is_over(self, constant: mpq, end: mpq) -> bool:
        """Whether the bound seems to lie over this parabola, from 0 to its end."""
        places = (min(end, self.claim.hi) * share for share in _TOWARDS_ZERO)
        return all(self._least(self.draft, self.node, e) >= constant * e**2 for e in places)

    def _first_cuts(self) -> list[mpq]:
        """No chord from 0 lies under a bound that starts flat, so a parabola goes first."""
        draft, claim = self.draft, self.claim
        for classes in class_counts(draft, int(self.samples.problem.classes)) * (claim.lo == 0):
            if add_parabola(draft, classes, self._is_over, self.budget):
                add_dominating(draft, claim, self.budget)
                break
        return grid(claim.lo, claim.hi, [x.hi for x in roofs(draft.known)])

    def run(self) -> str | None:
        """Adds a proof of the claim, or says why there is none."""
        ends = self._first_cuts()
        cuts = ends[1:-1]
        # Depth first and from the left, so that a place that cannot be closed is soon met.
        pending = list(pairwise(ends))[::-1] or [(ends[0], ends[0])]
        while pending:
            a, b = pending.pop()
            if self.close(a, b):
                continue
            if (
                b - a < _FINEST * (b if a else self.claim.hi)
                or len(cuts) > _MOST_PIECES
                or self.budget.spent
            ):
                if a == 0:
                    return "no rule puts delta_max under the bound as eps -> 0"
                return f"the two sides meet near eps = {b}, or no witness there is good enough"
            cuts.append(middle(a, b))
            pending += [(cuts[-1], b), (a, cuts[-1])]
        return None if add_roof(self.draft, self.claim, cuts) else self.draft.obstacle
