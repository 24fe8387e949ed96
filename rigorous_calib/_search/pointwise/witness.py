"""Proposes scores that predict a wrong class at little cost: upper bounds and counterexamples."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN, leaf
from ..._trusted.calculus.univariate import T, derivative
from ..._trusted.checker.facts import Admissible, Ceiling, Facts, Poolable, Witness
from ..._trusted.checker.steps import after
from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import make
from ..._trusted.formulas.ranges import Limits
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..._trusted.pointwise.model import expected
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..budget import Budget
from ..formulas.floats import Array
from ..fractions import texts
from . import placing
from .models import graph_of
from .oracles import Minimum, Oracle, floats, oracle_for
from .planes import Plane, maximum_planes
from .relaxation import Relaxation


class Known(NamedTuple):
    """The best wrong scores and the best scores at one distribution, in floats."""

    wrong: Array
    right: Array


def _step(oracle: Oracle, witness: Witness, best: int, predicted: int, points: list[Json]) -> Json:
    model = oracle.model
    head = {"rule": "witness", "classes": model.classes, "view": model.graph.view}
    if "subgradient" in points[0]:
        head = {"rule": "subgradient", "classes": model.classes}
    head |= {"counts": list(model.counts)} if max(model.counts) > 1 else {}
    return (
        head
        | {"best": best, "predicted": predicted}
        | placing.to_json(witness)
        | {"points": points}
    )


def witness_step(
    problem: Problem,
    ps: Sequence[Point],
    tol: mpq | float,
    budget: Budget,
    best: int = 0,
    predicted: int = 1,
    counts: Sequence[int] | None = None,
    known: Known | None = None,
) -> Json | None:
    """The best wrong scores for the mean of some distributions, whose gaps must rise."""
    oracle = oracle_for(problem, counts)
    accuracy = float(tol) / 4
    mean = tuple(sum(column, ZERO) / len(ps) for column in zip(*ps, strict=True))
    wrong = known.wrong if known else oracle.minimiser(mean, predicted, accuracy / 10)
    witness = oracle.witness(wrong, predicted, mean, accuracy)
    if not oracle.model.predicts(witness, predicted):  # no scores may choose that action
        return None
    settled = oracle.settle_all(ps, None, accuracy, budget, known and known.right[None])
    for p, least in zip(ps, settled, strict=True):
        least.proof = _exact_proof(oracle, p, least) or least.proof
    return _proved(oracle, witness, best, predicted, zip(ps, settled, strict=True))


def witness_steps(
    problem: Problem, ps: Sequence[Point], tol: mpq, budget: Budget, best: int, predicted: int
) -> list[Json | None]:
    """A step for each distribution by itself. They are solved at once, and only to within tol."""
    oracle = oracle_for(problem)
    accuracy = float(tol) / 4
    wrong = oracle.estimate(ps, predicted, np.full(len(ps), accuracy / 10), None)
    steps = []
    for p, found, least in zip(
        ps, wrong, oracle.settle_all(ps, None, accuracy, budget), strict=True
    ):
        witness = oracle.witness(found.x, predicted, p, accuracy)
        is_wrong = oracle.model.predicts(witness, predicted)
        steps.append(_proved(oracle, witness, best, predicted, [(p, least)]) if is_wrong else None)
    return steps


def _proved(
    oracle: Oracle,
    witness: Witness,
    best: int,
    predicted: int,
    minima: Iterable[tuple[Point, Minimum]],
) -> Json | None:
    costs = oracle.model.costs(witness)
    points = [
        {"p": texts(p), "least": least.proof}
        for p, least in minima
        if is_finite(least.bound) and is_finite(expected(costs, p))
    ]
    return _step(oracle, witness, best, predicted, points) if points else None


def _subgradient(oracle: Oracle, p: Point, scores: Sequence[mpq]) -> list[mpq] | None:
    """Slopes that cancel, made of the exact tangents at these scores."""
    risk = oracle.model.risk
    at = Limits(scores)
    planes = []
    for node in (x for x in risk.nodes if x.variables):
        if isinstance(node.atom, Max):
            planes += maximum_planes(node)
            continue
        if not isinstance(node.atom, Unary) or not at[node.args[0]].is_exact:
            return None
        u = finite(at[node.args[0]].lo)
        slope = Limits([u])[derivative(make(node.atom, [T]))]
        if not slope.is_exact:
            return None
        planes += [
            Plane(node, s, [s * finite(slope.lo)], s * finite(at[node].lo - slope.lo * u))
            for s in (1, -1)
        ]
    return Relaxation(risk, oracle.model.box(), planes).leaf(p)


def _exact_proof(oracle: Oracle, p: Point, least: Minimum) -> Json | None:
    """A proof of H(p) itself, if p and its best scores are short fractions."""
    if oracle.exact or not oracle.convex or oracle.model.graph.view != "scores":
        return None
    if max(x.denominator for x in p) > 100:
        return None
    with suppress(Rejected):
        for scores, _ in islice(placing.roundings(oracle.model, least.x, None), 3):
            is_near = np.allclose(floats([scores]), least.x, rtol=0, atol=1e-5)
            if is_near and (slopes := _subgradient(oracle, p, scores)):
                bound = oracle.model.risk.on_box(p, oracle.model.box(), slopes)
                return [leaf(oracle.model, slopes)] if bound >= least.bound else None
    return None


def exact_zero_step(
    problem: Problem,
    p: Point,
    budget: Budget,
    best: int = 0,
    predicted: int = 1,
    counts: Sequence[int] | None = None,
) -> Json | None:
    """A witness whose excess risk at p is exactly 0, if one is found."""
    oracle = oracle_for(problem, counts)
    model = oracle.model
    accuracy = 1e-13 * oracle.solver(None).scale
    (wrong,), (least,) = (oracle.minimise([p], j, accuracy) for j in (predicted, None))
    if float(wrong.value) - float(least.value) > 1e4 * accuracy:
        return None
    s = placing.in_scores(model, wrong.x.astype(float))
    first = oracle.witness(wrong.x, predicted, p, accuracy)
    candidates = chain(
        [first], placing.rays(model, s, predicted), placing.roundings(model, s, predicted)
    )
    known = Facts(problem, (Admissible(model.classes), Poolable(model.classes)))
    known = known.adding(
        graph_of(problem, model.counts, x).graph for x in ("scores", model.graph.view)
    )
    for witness in dict.fromkeys(candidates):
        try:
            risk = expected(model.costs(witness), p)
            if not risk <= float(least.value) + 1e4 * accuracy:
                continue
            if not oracle.convex and finite(risk).denominator < 10**18:
                oracle.prove(p, None, least, risk, budget, 200)
            proofs: Json = [{"least": PLAIN}, {"least": least.proof or PLAIN}]
            in_scores = model.graph.view == "scores" and not witness.direction
            if in_scores and (slopes := _subgradient(oracle, p, witness.scores)):
                proofs.append({"subgradient": leaf(model, slopes)})
        except Rejected:
            continue
        for proof in proofs:
            step = _step(oracle, witness, best, predicted, [{"p": texts(p)} | proof])
            try:
                if after(known, step).every(Ceiling)[-1].knots[0][1] <= 0:
                    return step
            except Rejected:
                continue
    return None
