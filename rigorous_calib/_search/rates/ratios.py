"""Where delta_max over a shape seems least. Estimates guide the search, and prove nothing."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.claims.bound import expand
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..._trusted.problem.problem import Classes
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.counterexamples import SMALL_CLASSES
from ..claims.pieces import middle
from ..claims.samples import Samples, quick_samples
from ..draft import Draft, has_cover
from ..pointwise.admissible import admit
from ..upper import add_witnesses

# As shares of the largest regret.
_NEAR_ZERO = (mpq(1, 1000), mpq(1, 100))
_COARSE = (*_NEAR_ZERO, mpq(1, 10), mpq(1, 4), mpq(1, 2), mpq(3, 4), ONE)
_FINE = (*_COARSE, mpq(1, 30), mpq(1, 6), mpq(1, 3), mpq(2, 3), mpq(9, 10))
_LARGE_CLASSES = (10, 1000, 10**6)
_NOISE = mpq(1, 10**9)  # of a sample, as a share of the largest one
_MOST_ROUNDS = 30


class Place(NamedTuple):
    ratio: mpq
    classes: Classes
    eps: mpq


class Ratios:
    """Samples of delta_max at some class counts, on a logarithmic scale of eps and K."""

    def __init__(self, base: Draft, budget: Budget) -> None:
        self.scratch = base.fork()
        self.problem = base.problem
        self.largest = base.problem.target.largest_regret
        self.budget = budget
        self.samples: dict[Classes, Samples] = {}

    def take(self, classes: Classes, places: Iterable[mpq]) -> None:
        if classes not in self.samples:
            if has_cover(classes):
                admit(self.scratch, classes)
            self.samples[classes] = quick_samples(self.problem.with_classes(classes))
        self.samples[classes].take(places, self.budget)

    def scan(self, shape: Formula) -> None:
        counts = [self.problem.classes]
        is_one_search = self.scratch.form is not None and not tree.mentions(shape, "K")
        if counts == ["all"] and not is_one_search:
            counts = [*SMALL_CLASSES]
        for classes in counts:
            self.take(
                classes, [x * self.largest for x in (_FINE if has_cover(classes) else _COARSE)]
            )
        for classes in _LARGE_CLASSES if len(counts) > 1 else ():
            worst = [place.eps for place in self.places(shape)[:1]]
            with suppress(Rejected, InputError):
                self.take(classes, [*worst, _NEAR_ZERO[1], mpq(1, 2), ONE])

    def _ratios(self, shape: Formula, classes: Classes) -> dict[mpq, mpq]:
        values = self.samples[classes].values
        places = sorted(values)
        heights = values_at(self.scratch, expand(shape, classes)[0], places, self.budget)
        pairs = zip(places, heights, strict=True)
        return {eps: values[eps] / finite(height.lo) for eps, height in pairs if height.lo > 0}

    def places(self, shape: Formula) -> list[Place]:
        """The least ratio first. Of equals, the fewest classes and the simplest eps."""
        found = [
            Place(ratio, classes, eps)
            for classes in self.samples
            for eps, ratio in self._ratios(shape, classes).items()
        ]
        return sorted(found, key=lambda place: (place.ratio, place.eps.denominator))

    def sharpen(self, shape: Formula, tol: mpq) -> None:
        """Samples on both sides of the least ratio, until they are about as low as it is."""
        for _ in range(_MOST_ROUNDS):
            least, classes, eps = self.places(shape)[0]
            ratios = self._ratios(shape, classes)
            below = max((x for x in ratios if x < eps), default=None)
            above = min((x for x in ratios if x > eps), default=None)
            steep = [x for x in (below, above) if x and ratios[x] - least > least * tol / 10]
            new = [middle(*sorted((x, eps))) for x in steep]
            if below is None:  # the least ratio may be a limit, which a smaller eps comes nearer
                goes_on = steep and classes != "all" and self._is_clear(classes, eps, mpq(10**3))
                new = [eps / 10] if goes_on else []
            if not new or not self._is_clear(classes, eps) or self.budget.spent:
                return
            self.take(classes, new)
            if not set(new) <= set(self.samples[classes].values):
                return

    def _is_clear(self, classes: Classes, eps: mpq, times: mpq = ONE) -> bool:
        values = self.samples[classes].values
        return values[eps] > max(values.values()) * _NOISE * times

    def may_vanish(self) -> bool:
        """Whether delta_max seems to be 0 somewhere."""
        return any(
            not self._is_clear(classes, eps)
            for classes, samples in self.samples.items()
            for eps in samples.values
        )

    def order(self) -> float:
        """About the a for which delta_max is like eps^a near 0, at the worst class count."""
        orders = []
        for classes, samples in self.samples.items():
            clear = [eps for eps in sorted(samples.values) if self._is_clear(classes, eps)]
            if len(clear) > 1 and clear[0] <= self.largest * _NEAR_ZERO[1]:
                a, b = clear[:2]
                orders.append(math.log(samples.values[b] / samples.values[a]) / math.log(b / a))
        return max(orders, default=2.0)

    def decay(self, shape: Formula) -> float:
        """About the a for which the least ratio is like K^-a."""
        least = {
            classes: min(self._ratios(shape, classes).values(), default=ZERO)
            for classes in _LARGE_CLASSES
            if classes in self.samples
        }
        counts = [classes for classes in least if least[classes] > 0][:2]
        if len(counts) < 2:
            return 0.0
        return math.log(least[counts[0]] / least[counts[1]]) / math.log(counts[1] / counts[0])

    def proofs(self, place: Place) -> Iterator[list[Json]]:
        """Steps for a ceiling at that place. A separable loss has a witness of either kind."""
        samples = self.samples[place.classes]
        tol = max(min(samples.values[place.eps] / 10**6, mpq(1, 10**10)), mpq(1, 10**14))
        yield samples.proof(place.eps, self.budget, tol)
        if place.eps in samples.worst and (trial := Draft.of(samples.problem)).form is not None:
            add_witnesses(trial, place.eps, tol, self.budget)
            yield trial.steps
