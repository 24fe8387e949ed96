"""The upper curve: on each piece of eps, the chord that a witness gives."""

from itertools import pairwise
from math import inf

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.checker.knots import Knots, clearances, interpolate
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import ZeroOne
from ..._trusted.reading import Json
from ..._trusted.targets.moves import pairs
from ..budget import Budget
from ..cover.goal import Worst
from ..draft import Draft, has_cover
from ..fractions import rounded
from ..separable.bounds import on_piece
from .pieces import grid, middle
from .samples import Samples, witness

# delta_max often has an infinite slope at the largest regret, so the width is asked for up to
# this share of that.
REACH = mpq(19, 20)
_MOST_KNOTS = 1000
_BATCH = 128  # pieces, between which the curve can be saved
_BRIDGE = mpq(1, 10_000)  # of the largest regret

Piece = tuple[mpq, mpq]


def jumps(problem: Problem) -> list[mpq]:
    """Just past the most by which one action can be worse than another, delta_max may jump."""
    if problem.is_zero_one:
        return []
    most = {max(pair.regrets) for pair in pairs(problem, int(problem.classes))}
    return sorted(most - {problem.target.largest_regret})


def bridges(problem: Problem) -> list[Piece]:
    """A curve has no jumps, so its width is not asked for on a short stretch after each."""
    return [(eps, eps + _BRIDGE * problem.target.largest_regret) for eps in jumps(problem)]


def allowance(problem: Problem, tol: mpq, eps: mpq) -> mpq:
    return tol if eps <= REACH * problem.target.largest_regret else 5 * tol


def _tied(worst: Worst) -> Worst | None:
    """A distribution near the worst, at which its two actions cost the same."""
    p = list(worst.p)
    if worst.target == ZeroOne():
        p[worst.best] = p[worst.predicted] = p[worst.best] - worst.gap / 2
        return worst._replace(p=tuple(p))
    corners = (tuple(mpq(k == y) for k in range(len(p))) for y in range(len(p)))
    far = min((worst._replace(p=corner) for corner in corners), key=lambda x: x.gap)
    if far.gap > 0:
        return None
    share = worst.gap / (worst.gap - far.gap)
    return worst._replace(p=tuple(x + share * (y - x) for x, y in zip(p, far.p, strict=True)))


def _joined(left: list[Json], centre: list[Json], right: list[Json]) -> list[Json]:
    """The scores of the centre at the distributions of both ends, whose proofs carry over."""
    if not (left and centre and right):
        return []
    *first, step = centre
    return [*first, step | {"points": left[-1]["points"] + right[-1]["points"]}]


class Ceilings:
    """For each piece of eps, the best witness found, and the line that it gives there."""

    def __init__(self, base: Draft, samples: Samples, tol: mpq, budget: Budget) -> None:
        self.base, self.samples, self.budget = base, samples, budget
        self.precision = min(tol / 100, mpq(1, 10**4))
        self.proofs: dict[mpq, list[Json]] = {}

    def prepare(self, places: list[mpq]) -> None:
        new = sorted(set(places) - set(self.proofs))
        self.proofs |= self.samples.proofs(new, self.budget, self.precision)

    def _proof(self, eps: mpq, after: mpq) -> list[Json]:
        worst = self.samples.worst.get(after)
        if eps == 0 and worst and (tied := _tied(worst)):
            return witness(self.samples.problem, tied, self.budget, self.precision)
        if eps not in self.proofs:
            self.proofs[eps] = self.samples.proof(eps, self.budget, self.precision)
        return self.proofs[eps]

    def best(self, a: mpq, centre: mpq, b: mpq) -> tuple[Knots, list[Json]] | None:
        left, inner, right = (self._proof(eps, centre) for eps in (a, centre, b))
        options: list[tuple[Knots, list[Json]]] = []
        joined = _joined(left, inner, right)
        if (
            len({str(steps[-1].get("counts")) for steps in (left, inner, right) if steps}) > 1
            or not left
        ):
            joined = on_piece(self.samples.problem, inner, a, b) or joined
        for steps in (joined, right):
            # The witness of the right end gives a constant, which is at least its sample.
            if any(u + v <= 2 * self.samples.values.get(b, 0) for ((_, u), (_, v)), _ in options):
                break
            try:
                ceilings = self.base.fork().add(steps).known.every(Ceiling)
            except Rejected:
                continue  # the ends differ in kind, or the centre's scores are infinite for one
            for knots in (c.knots for c in ceilings if c.knots[-1][0] >= b):
                chord = ((a, interpolate(knots, a)), (b, interpolate(knots, b)))
                bulge = max(clearances(knots, chord))
                options.append((tuple((eps, y + bulge) for eps, y in chord), steps))
        return min(options, key=lambda found: found[0][0][1] + found[0][1][1], default=None)


class Chords:
    """Halves each piece until its witness is within a quarter of the width of the samples."""

    def __init__(self, base: Draft, samples: Samples, tol: mpq) -> None:
        self.base, self.samples, self.tol = base, samples, tol
        self.problem = base.problem
        self.largest = base.problem.target.largest_regret
        self.bridges = bridges(base.problem)
        self.found: dict[mpq, tuple[Knots, list[Json]]] = {}  # by right ends, with their proofs
        ends = [*(self.largest * n / 20 for n in range(20)), *sum(self.bridges, ())]
        self.pending: dict[Piece, float]  # with how urgent each is
        self.pending = dict.fromkeys(pairwise(grid(ZERO, self.largest, ends)), inf)

    def resume(self, lower: Knots, upper: Knots) -> None:
        """Begin at the pieces of an earlier band. Where that bends most, it may be furthest off."""
        places = grid(ZERO, self.largest, [*(a for a, _ in self.pending), *(e for e, _ in upper)])
        self.pending = {}
        for a, b in pairwise(places):
            if b > upper[-1][0]:
                self.pending[a, b] = inf
                continue
            before, u, v, after = (interpolate(upper, a + (b - a) * n) for n in range(-1, 3))
            self.found[b] = ((a, u), (b, v)), []
            width = max(u - interpolate(lower, a), v - interpolate(lower, b))
            allowed = allowance(self.problem, self.tol, b)
            # For a few classes samples are cheap, and a new floor needs them everywhere.
            if width > allowed or has_cover(self.problem.classes):
                bend = abs(before - u - v + after) / allowed
                self.pending[a, b] = float(bend) if u < v else inf

    def _error(self, chord: Knots, knots: Knots) -> mpq:
        (a, _), (b, _) = chord
        excess = max(interpolate(chord, e) - interpolate(knots, e) for e in (a, middle(a, b), b))
        return excess / allowance(self.problem, self.tol, b) * 4

    def _treat(self, a: mpq, b: mpq, knots: Knots, ceilings: Ceilings) -> None:
        old, centre = self.found.get(b), middle(a, b)
        if old and old[0][0][0] == a and self._error(old[0], knots) <= 1:
            return
        if (best := ceilings.best(a, centre, b)) is None:
            return
        error = self._error(best[0], knots)
        if not (old and old[0][0][0] == a and self._error(old[0], knots) <= error):
            self.found[b] = best
        # A witness at one end only is of first order, and for many classes also slow to find.
        is_slow = len(best[1][-1]["points"]) == 1 and not has_cover(self.problem.classes)
        finest = mpq(1, 40) if is_slow else self.tol / 50 * min(self.largest, mpq(1))
        is_close = error <= 1 or (a, b) in self.bridges
        if not is_close and b - a > finest and len(self.found) < _MOST_KNOTS:
            # The left half goes first, as the chord of the whole still serves the right one.
            self.pending |= {(a, centre): float(error), (centre, b): float(error) * 0.999}

    def refine(self, budget: Budget) -> None:
        """The worst pieces go first. Samples for a few classes come in batches."""
        ceilings = Ceilings(self.base.fork(), self.samples, self.tol, budget)
        most = 4 * budget.workers if budget.executor else 1
        most = _BATCH * budget.workers if has_cover(self.problem.classes) else most
        while self.pending and not budget.spent:
            urgent = sorted(self.pending, key=lambda x: (self.pending[x], x), reverse=True)
            batch = sorted(urgent[:most])
            places = [e for a, b in batch for e in (a, middle(a, b), b)]
            self.samples.take(places, budget)
            ceilings.prepare(places)
            knots = self.samples.knots
            for a, b in batch:
                del self.pending[a, b]
                if not budget.spent:
                    self._treat(a, b, knots, ceilings)
                    budget.journal.changed()

    def upper(self, draft: Draft) -> Knots:
        """The curve so far, with its witnesses added to the draft. Empty if there is none."""
        heights: dict[mpq, mpq] = {}
        last = ZERO
        for b, (chord, steps) in sorted(self.found.items()):
            draft.add(steps)
            # Before a witness's own piece, delta_max is at most its value at the piece's start.
            for eps, y in (*([(last, chord[0][1])] * (last < chord[0][0])), *chord):
                if eps >= last:
                    heights[eps] = max(heights.get(eps, y), y)
            heights[last] = max(heights.get(last, ZERO), interpolate(chord, last))
            last = b
        return tuple((eps, rounded(y, up=True)) for eps, y in sorted(heights.items()))
