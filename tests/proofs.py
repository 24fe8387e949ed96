"""Runs single steps through the checker, and loads the certificates of the released format."""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import mpmath
import pytest
from gmpy2 import mpq

from rigorous_calib._language import read_claim, read_loss
from rigorous_calib._trusted.calculus.univariate import T
from rigorous_calib._trusted.certificate import check, problem_of
from rigorous_calib._trusted.checker.facts import Knowledge
from rigorous_calib._trusted.checker.steps import derive, extend
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.formulas.expansion import Expansion
from rigorous_calib._trusted.problem.problem import Problem
from rigorous_calib._trusted.problem.scores import ScoreSet

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released/1"
NAMES = sorted(file.stem for file in RELEASED.glob("*.json"))


@cache
def problem(loss, classes=3):
    """The loss may end in ' on SCORES'."""
    formula, _, scores = loss.partition(" on ")
    if scores.startswith("{"):  # a set that the language would refuse
        return Problem(read_loss(formula).formula, ScoreSet.from_json(json.loads(scores)), classes)
    read = read_loss(formula, scores or None)
    return Problem(read.formula, read.scores, classes)


def facts(loss, classes, *steps, admissible=("all",)):
    """What the steps establish. Admissibility is granted, so that it hides no other hypothesis."""
    return extend(Knowledge(problem(loss, classes), admissible=set(admissible)), list(steps))


def refused(reason, loss, classes, *steps, admissible=("all",)):
    """All steps but the last pass, and that one fails for this reason."""
    known = facts(loss, classes, *steps[:-1], admissible=admissible)
    with pytest.raises(Rejected, match=reason):
        extend(known, [steps[-1]])


def released(name, **statement):
    document = json.loads((RELEASED / f"{name}.json").read_bytes())
    document["statement"] |= statement
    return document


def step(document, rule):
    return next(x for x in document["proof"] if x["rule"] == rule)


def derived(document):
    return derive(problem_of(document["statement"]), document["proof"])


def accepted(document):
    return check(json.dumps(document).encode())


def rejected(document, reason=None):
    with pytest.raises(Rejected, match=reason):
        accepted(document)


def bound(text):
    return tree.to_json(read_claim(f"delta_max >= {text}").bound)


def function(text):
    """A formula in t, as a node."""
    formula = read_claim("delta_max >= " + text.replace("T", "eps")).bound
    return Expansion({"eps": T}).node(formula)


def real(x):
    """An exact end as an mpmath number."""
    if isinstance(x, mpq | Fraction | int):
        return mpmath.mpf(int(x.numerator)) / int(x.denominator)
    return mpmath.mpf(float(x))


def holds(interval, value):
    """Whether the interval holds a value that mpmath found with 100 digits or more."""
    noise = (1 + abs(value)) * mpmath.mpf(10) ** -90
    return real(interval.lo) - noise <= value <= real(interval.hi) + noise
