"""For a loss that treats classes unequally, seeks a p whose best scores are plainly wrong."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN
from ..._trusted.pointwise.graphs import Counts
from ..._trusted.pointwise.model import expected
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..fractions import texts
from ..pointwise import placing
from ..pointwise.oracles import Oracle, oracle_for
from ..pointwise.witness import witness_step

_ODDS = (1, 2, 4, 10, 100, 1000, 10**4)  # the best class is (n + 1)/n times as likely as the next
_MOST_PAIRS = 12


def _distributions(oracle: Oracle, accuracy: float) -> Iterator[tuple[int, list[Point]]]:
    """A best class, and distributions in which it barely leads all the others, or just one."""
    counts, size = oracle.model.counts, oracle.model.size

    def leading(best: int, rivals: set[int]) -> list[Point]:
        rows = [[(n + 1) * (k == best) + n * (k in rivals) for k in range(size)] for n in _ODDS]
        masses = [sum(n * w for n, w in zip(counts, row, strict=True)) for row in rows]
        return [tuple(mpq(w, m) for w in row) for row, m in zip(rows, masses, strict=True)]

    (uniform,) = oracle.minimise([(mpq(1, sum(counts)),) * size], None, accuracy)
    scores = uniform.x.astype(float)
    alone = sorted((k for k in range(size) if counts[k] == 1), key=scores.__getitem__)
    for best in alone[:2]:
        yield best, leading(best, set(range(size)) - {best})
    pairs = sorted(permutations(alone, 2), key=lambda pair: scores[pair[0]] - scores[pair[1]])
    for best, rival in pairs[:_MOST_PAIRS]:
        yield best, leading(best, {rival})


def _steps(oracle: Oracle, p: Point, best: int, accuracy: float, budget: Budget) -> list[Json]:
    """A witness that shows nearly best scores, and the step that makes the excess exactly 0."""
    (right,), (least,) = (oracle.minimise([p], j, accuracy) for j in (best, None))
    predicted = int(np.argmax(least.x.astype(float)))
    margin = float(right.value) - float(least.value)
    tol = min(margin / 10, 1e-7 if oracle.convex else 1e-4)
    shown = witness_step(
        oracle.model.problem, [p], tol, budget, best, predicted, oracle.model.counts
    )
    if shown is None:
        return []
    risk = expected(oracle.model.costs(oracle.model.witness(shown)), p)
    oracle.prove(p, best, right, risk + mpq(margin) / 10, budget)
    step = {"rule": "outranked", "eps": str(p[best] - sorted(p)[-2]), "p": texts(p)}
    step |= {key: shown[key] for key in ("classes", "view", "counts") if key in shown}
    step |= placing.to_json(oracle.model.witness(shown))
    return [shown, step | {"right": [right.proof or PLAIN]}]


def outranked_proofs(
    problem: Problem, budget: Budget, counts: Counts | None = None
) -> Iterator[list[Json]]:
    oracle = oracle_for(problem, counts)
    accuracy = 1e-11 * oracle.solver(None).scale
    for best, ps in _distributions(oracle, accuracy):
        right, least = (oracle.minimise(ps, j, accuracy) for j in (best, None))
        margins = [float(a.value) - float(b.value) for a, b in zip(right, least, strict=True)]
        clear = max(max(margins) / 10, 100 * accuracy)
        if found := [p for p, margin in zip(ps, margins, strict=True) if margin > clear]:
            yield _steps(oracle, found[0], best, accuracy, budget)
        if budget.spent:
            return
