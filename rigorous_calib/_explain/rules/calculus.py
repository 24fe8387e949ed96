"""Convexity, subgradients and functions of one variable."""

from .. import witnesses
from ..numerals import above
from ..steps import Step


def convex(step: Step) -> str:
    return """The loss is convex by its form. So averaging the scores of classes that it treats
    alike, and that have equal probabilities, does not raise the risk."""


def curves(step: Step) -> str:
    return "Terms that depend on one linear form in the scores are bounded as one function of it."


def relative(step: Step) -> str:
    return """Written in the differences $s_k - s_y$, each part of the loss is defined, and interval
    arithmetic gives the whole a finite lower bound."""


def subgradient(step: Step) -> str:
    ceiling, n = witnesses.shown_point(step)
    risk = witnesses.risk_of(step.problem, ceiling.witness, ceiling.counts, ceiling.points[n])
    excess = ceiling.knots[n][1]
    how = f"exceed their own infima at $s$ by at most ${above(excess)}$ in all"
    if excess <= 0:
        how = "are each least at $s$. So $s$ minimises the risk"
    return f"""{witnesses.introduced(step.problem, ceiling, n)} {risk} Subtract a linear function
    from each term of the risk, such that these add up to a constant. The parts that are left {how}.
    {witnesses.between(ceiling)}"""
