"""Distributions with three groups of equal classes after the first two, and the worst of them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._trusted.problem.problem import Classes
from .numbers import crossing, scan
from .terms import FloatTerms

_MOST_CLASSES = 1000  # tried for an infimum over K


class Groups(NamedTuple):
    """The best class, the predicted class, then the rest. Probabilities are floats or exact."""

    p: Sequence[Any]
    counts: Sequence[int]


def spread(gap: Any, second: Any, holders: int, classes: int) -> Groups:
    """Some classes hold equal parts of what the first two leave, and the others nothing."""
    rest = 1 - 2 * second - gap
    holders = holders if rest > 1e-15 else 0
    groups = [(second + gap, 1), (second, 1)]
    groups += [(rest / max(holders, 1), holders), (0 * rest, classes - 2 - holders)]
    return Groups([q for q, n in groups if n], [n for _, n in groups if n])


def pooled(groups: Groups) -> Groups:
    """The best wrong scores are best for this, where likelier classes share with the second."""
    mass = groups.p[1]
    count = 1
    for q, n in sorted(zip(*groups, strict=True), reverse=True):
        if q > mass / count:
            mass = mass + n * q
            count = count + n
    level = mass / count
    return Groups(
        [level if k == 1 else min(q, level) for k, q in enumerate(groups.p)], groups.counts
    )


def multipliers(
    terms: FloatTerms, groups: Groups, start: float, precision: float
) -> tuple[float, float]:
    """A bracket of the multiplier at which the best scores have the fixed sum."""
    total = terms.total
    if total is None:
        return 0.0, 0.0
    pairs = [(float(q), n) for q, n in zip(*groups, strict=True)]
    return crossing(
        lambda x: total - sum(n * terms.minimiser(q, x) for q, n in pairs),
        start,
        max(abs(start), 1e-3) / 16,
        precision,
    )


def first_multiplier(terms: FloatTerms, classes: int) -> float:
    """That of the uniform distribution, where all scores are equal."""
    if terms.total is None:
        return 0.0
    zero, one = terms.slopes(terms.total / classes)
    return -(zero + (one - zero) / classes)


def excess(terms: FloatTerms, groups: Groups) -> float:
    """G - H at this distribution. Each is a sum of values of h, at its best multiplier."""

    def least(of: Groups, start: float) -> tuple[float, float]:
        return max(
            (sum(n * terms.least(float(q), x) for q, n in zip(*of, strict=True)) - x * total, x)
            for x in set(multipliers(terms, of, start, 1e-7))
        )

    total = terms.total or 0.0
    best, multiplier = least(groups, first_multiplier(terms, sum(groups.counts)))
    return least(pooled(groups), multiplier)[0] - best


class Spread(NamedTuple):
    excess: float
    second: float  # the probability of the predicted class
    holders: int  # how many other classes have any
    classes: int


def two_classes(terms: FloatTerms, classes: Classes, gap: float) -> Spread:
    count = 2 if classes == "all" else classes
    second = (1 - gap) / 2
    return Spread(excess(terms, spread(gap, second, 0, count)), second, 0, count)


def worst(terms: FloatTerms, classes: Classes, gap: float, turns: int) -> Spread:
    """A local search over the second probability and the number of classes that hold the rest.

    With no `turns`, only the likeliest numbers are tried.
    """
    found = {0: two_classes(terms, classes, gap)}
    most = (_MOST_CLASSES if classes == "all" else classes) - 2

    def try_holders(n: int, turns: int) -> None:
        count = n + 2 if classes == "all" else classes
        least = max(0.0, (1 + gap) / (n + 2) - gap)
        value, second = scan(
            lambda x: excess(terms, spread(gap, x, n, count)), least, (1 - gap) / 2, 4, turns
        )
        found[n] = Spread(value, second, n, count)

    def best() -> Spread:
        """Rounding must not tell against the simplest distribution."""
        return min(found.values(), key=lambda w: w.excess - 1e-12 * (w.holders == 0))

    if most and gap < 1:
        # With the second class at 0, these many others tie with the pooled level or with the best.
        ties = (2 * (1 - gap) / gap, (1 - gap) / gap)
        for n in {1, most, *(min(math.ceil(x - 1e-9), most) for x in ties)}:
            try_holders(max(n, 1), 4)
        strides = [2**j for j in reversed(range(min(most, round(2 / gap)).bit_length()))]
        for stride in [*strides, 1] if turns else ():
            centre = best().holders
            for n in (centre - stride, centre + stride):
                if centre and 0 < n <= most and n not in found:
                    try_holders(n, 4)
        if best().holders and turns:
            try_holders(best().holders, turns)
    return best()
