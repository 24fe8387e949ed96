"""Runs single steps through the checker, and loads the certificates of the released format."""

import json
from concurrent.futures import Executor, Future
from fractions import Fraction
from functools import cache, reduce
from pathlib import Path

import mpmath
import pytest
from gmpy2 import mpq

from rigorous_calib._format import format1
from rigorous_calib._format.files import examine
from rigorous_calib._format.graphs import counts_in, views_in
from rigorous_calib._format.leaves import leaf
from rigorous_calib._language import read_claim, read_loss
from rigorous_calib._search.pointwise.models import graph_of, model_of
from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.checker.checker import FORMAT
from rigorous_calib._trusted.checker.conclusion import conclude, problem_of
from rigorous_calib._trusted.checker.facts import Admissible, Ceiling, Facts, Witness
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.expansion import Expansion
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.pointwise.graphs import Graph
from rigorous_calib._trusted.pointwise.slopes import Risk
from rigorous_calib._trusted.problem.problem import Problem
from rigorous_calib._trusted.problem.scores import ScoreSet
from rigorous_calib._trusted.rewrites.standard import STANDARD

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released/1"
NAMES = sorted(file.stem for file in RELEASED.glob("*.json"))
# About 1e-50, with an enclosure that reaches below 0.
HAIR = "(e^(1/3 + 1e-50) - e^(1/3))"
# 0.0006, whose enclosure does too under the fixture `rough`.
SMALL = "log(log(2.72))"


@cache
def problem(loss, classes=3):
    """The loss may end in ' on SCORES'."""
    formula, _, scores = loss.partition(" on ")
    if scores.startswith("{"):  # a set that the language would refuse
        return Problem(read_loss(formula).formula, ScoreSet.from_json(json.loads(scores)), classes)
    read = read_loss(formula, scores or None)
    return Problem(read.formula, read.scores, classes)


def model(loss, counts, view="scores"):
    """Entry g of the counts stands for that many classes, which share one score."""
    return model_of(problem(loss, sum(counts)), tuple(counts), view)


def conjugate(node, weight, slopes, ranges):
    """What the slope rule pays for one term."""
    risk = Risk(Graph("scores", (), ScoreSet(), (), (node,), (node,)), ranges)
    return risk.paid((node, weight, slopes), ranges)


def listed(loss, classes, numbers):
    """A leaf from all its numbers, in the order of `Risk.numbers`."""
    return leaf(model(loss, [1] * classes), list(map(mpq, numbers.split())))


def ceiling(classes, knots):
    """The fact, without the witness that would be its reason."""
    return Ceiling((1,) * classes, knots, Witness(()), 1, ())


def _with_graphs(known, step):
    """Supplies what a step needs to name nodes, as the search does. `alone` leaves this out."""
    for view in views_in(step):
        counts = counts_in(step, known.problem)
        if max(counts) > 1:
            known = after(known, {"rule": "convex", "classes": sum(counts)})
        if not any((x.counts, x.view) == (counts, view) for x in known.every(Graph)):
            known = after(known, graph_of(known.problem, counts, view).step)
    return known


def extend(known, steps):
    for step in steps:
        known = after(_with_graphs(known, step), step)
    return known


def facts(loss, classes, *steps, admissible=("all",)):
    """What the steps establish. Admissibility is granted, so that it hides no other hypothesis."""
    return extend(Facts(problem(loss, classes), tuple(map(Admissible, admissible))), steps)


def alone(loss, classes, *steps):
    """What the steps establish with nothing granted and nothing supplied."""
    return reduce(after, steps, Facts(problem(loss, classes)))


def refused(reason, loss, classes, *steps, admissible=("all",)):
    """All steps but the last pass, and that one fails for this reason."""
    known = facts(loss, classes, *steps[:-1], admissible=admissible)
    with pytest.raises(Rejected, match=reason):
        extend(known, [steps[-1]])


def admissible_counts(known):
    return {fact.classes for fact in known.every(Admissible)}


def released(name, **statement):
    """A file of format 1, with these changes to its statement."""
    document = json.loads((RELEASED / f"{name}.json").read_bytes())
    document["statement"] |= statement
    return document


@cache
def _upgraded_steps(name):
    document = released(name)
    return json.dumps([*format1.upgraded(problem_of(document["statement"]), document["proof"])])


def upgraded(name, **statement):
    """The same in today's format."""
    return released(name, **statement) | {
        "format": FORMAT,
        "proof": json.loads(_upgraded_steps(name)),
    }


def example():
    return json.loads((ROOT / "docs/example.json").read_bytes())


def step(document, rule):
    return next(x for x in document["proof"] if x["rule"] == rule)


def derived(document):
    """The facts of a document in today's format."""
    return reduce(after, document["proof"], Facts(problem_of(document["statement"])))


def check(data, arithmetic="arb"):
    return examine(data, arithmetic)[0]


def accepted(document):
    return check(json.dumps(document).encode())


def concluded(known, **statement):
    return conclude(known.problem.to_json() | statement, known, ())


def rejected(document, reason=None):
    with pytest.raises(Rejected, match=reason):
        accepted(document)


def bound(text):
    return tree.to_json(read_claim(f"delta_max >= {text}").bound)


def function(text):
    """A formula in t, as a node."""
    formula = read_claim("delta_max >= " + text.replace("T", "eps")).bound
    return Expansion(STANDARD, {"eps": T}).node(formula)


def real(x):
    """An exact end as an mpmath number."""
    if isinstance(x, mpq | Fraction | int):
        return mpmath.mpf(int(x.numerator)) / int(x.denominator)
    return mpmath.mpf(float(x))


def holds(interval, value):
    """Whether the interval holds a value that mpmath found with 100 digits or more."""
    noise = (1 + abs(value)) * mpmath.mpf(10) ** -90
    return real(interval.lo) - noise <= value <= real(interval.hi) + noise


class Inline(Executor):
    """Workers in this process. `tamper` may change each answer, or raise."""

    def __init__(self, tamper=lambda answer: answer):
        self.tamper = tamper
        self.calls = 0

    def submit(self, call, *arguments):
        self.calls += 1
        future = Future()
        try:
            future.set_result(self.tamper(call(*arguments)))
        except Exception as error:
            future.set_exception(error)
        return future
