"""Seeks a distribution at which each right action costs plainly more than the best scores."""

from collections.abc import Iterator, Sequence

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN
from ..._trusted.claims.regret import regret_of
from ..._trusted.cover.polytopes import roots
from ..._trusted.intervals.ends import ZERO
from ..._trusted.pointwise.model import expected
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.refutation import simpler_distributions
from ..cover.goal import Worst
from ..fractions import texts
from ..pointwise import placing
from ..pointwise.oracles import Oracle, floats, oracle_for
from ..pointwise.witness import witness_step

_GAPS = (mpq(1, 8), mpq(1, 100), mpq(1, 10**4))  # shares of the largest regret
_MIXTURES = 4  # of the corners of each root
_MOST_POINTS = 600


def _near_ties(problem: Problem, gap: mpq) -> list[Point]:
    """Most corners of a root lie where its two actions nearly cost the same."""
    random = np.random.default_rng(0)
    found = []
    for case, cell in roots(problem, int(problem.classes), gap):
        tied = [
            p for p in cell.vertices if problem.target.regret(p, case.predicted, case.best) == gap
        ]
        for shares in random.integers(1, 4, (_MIXTURES, len(tied))) ** 3 if tied else ():
            weights = [mpq(int(n), int(shares.sum())) for n in shares]
            found.append(tuple(_mixture(tied, weights)))
    return list(dict.fromkeys(found))[:_MOST_POINTS]


def _mixture(corners: Sequence[Point], weights: Sequence[mpq]) -> Iterator[mpq]:
    for column in zip(*corners, strict=True):
        yield sum((w * x for w, x in zip(weights, column, strict=True)), ZERO)


def _margins(oracle: Oracle, ps: list[Point], accuracy: float) -> list[Worst]:
    """At each p: the action of least risk, and as `excess` how much more a best action's is."""
    target = oracle.model.problem.target
    p = floats(ps)
    actions = target.actions(oracle.model.size)
    risks = np.array([(oracle.descend(p, a, accuracy).losses * p).sum(1) for a in actions]).T
    found = []
    for point, row in zip(ps, np.nan_to_num(risks), strict=True):
        best = min((a for a in actions if regret_of(target, point, a) == 0), key=row.__getitem__)
        found.append(Worst(point, best, int(row.argmin()), float(row[best] - row.min()), target))
    return found


def _steps(oracle: Oracle, seen: Worst, accuracy: float, budget: Budget) -> list[Json]:
    """A witness that shows nearly best scores, and the step that makes the excess exactly 0."""
    model = oracle.model
    p = seen.p
    margin = float(seen.excess)
    tol = min(margin / 10, 1e-4)
    shown = witness_step(model.problem, [p], tol, budget, seen.best, seen.predicted)
    if shown is None:
        return []
    regrets = [regret_of(seen.target, p, a) for a in seen.target.actions(model.size)]
    needed = expected(model.costs(model.witness(shown)), p) + mpq(margin) / 10
    proofs = []
    for action in (a for a, regret in enumerate(regrets) if regret == 0):
        (least,) = oracle.minimise([p], action, accuracy)
        oracle.prove(p, action, least, needed, budget)
        proofs.append(least.proof or PLAIN)
    step = {"rule": "outranked", "eps": str(min(filter(None, regrets))), "p": texts(p)}
    step |= {key: shown[key] for key in ("classes", "view")}
    return [shown, step | placing.to_json(model.witness(shown)) | {"right": proofs}]


def outranked_proofs(problem: Problem, budget: Budget) -> Iterator[list[Json]]:
    oracle = oracle_for(problem)
    accuracy = 1e-11 * oracle.solver(None).scale
    for share in _GAPS:
        ps = _near_ties(problem, share * problem.target.largest_regret)
        if budget.spent or not ps:
            return
        clearest = max(_margins(oracle, ps, accuracy), key=lambda seen: seen.excess)
        if clearest.excess > 1000 * accuracy:
            nearby = [near.p for near in simpler_distributions(clearest, ZERO)]
            found = _margins(oracle, nearby, accuracy)
            simplest = next(x for x in found if x.excess > float(clearest.excess) / 10)
            yield _steps(oracle, simplest, accuracy, budget)
