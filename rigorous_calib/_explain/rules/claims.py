"""Bounds on a range of eps, delta_binary, and the value at one distribution."""

from ..._format.models import model_in
from ..._trusted.claims.facts import BinaryLine, BinaryPoint
from ..._trusted.intervals.ends import HALF
from ..._trusted.pointwise.model import expected
from .. import witnesses
from ..markup import counted
from ..numerals import above, below, exact, vector
from ..steps import Step


def termwise(step: Step) -> str:
    return "Interval arithmetic, applied to each part of the loss, gives it a finite lower bound."


def _pieces(step: Step) -> str:
    if not step["cuts"]:
        return "On the whole range of $eps$"
    return f"On each of {len(step['cuts']) + 1} intervals that fill the range of $eps$"


def compare(step: Step) -> str:
    return f"""{_pieces(step)}, the checker enclosed the following bound between two lines, and
    found it to be at most 0 or at most a lower bound that is already known, with shared terms
    cancelled."""


def binary(step: Step) -> str:
    model = model_in(step.known, (1, 1), step["view"])
    centre = HALF, HALF
    low = model.least(centre, step["centre"]["least"])
    high = expected(model.costs(model.witness(step["centre"])), centre)
    ends = f"= {exact(low)}" if low == high else f"in [{below(low)}, {above(high)}]"
    start = f"For two classes, $H(1/2, 1/2) {ends}$."
    points = [x for x in step.added if isinstance(x, BinaryPoint)]
    if len(points) != 1:
        return f"""{start} The checker enclosed $H$ at {counted(len(points), "more distribution")}.
        Fixed scores bound $H$ from above everywhere, which puts lines under $delta_binary$. It is
        convex, so its chords lie over it."""
    (line,) = (x for x in step.added if isinstance(x, BinaryLine))
    eps = points[0].eps
    witness = model.witness(step["points"][0])
    p = (1 + eps) / 2, (1 - eps) / 2
    risk = above(expected(model.costs(witness), p))
    lo, hi = line.offset + line.slope * eps, points[0].value
    value = f"delta_binary({exact(eps)})"
    value = f"{value} = {exact(lo)}" if lo == hi else f"{below(lo)} <= {value} <= {above(hi)}"
    return f"""{start} At $p = {vector(p)}$ the scores {witnesses.scores_in_words(witness, (1, 1))}
    have a risk of at most ${risk}$, and no scores have less than
    ${below(model.least(p, step["points"][0]["least"]))}$. So ${value}$."""


def at(step: Step) -> str:
    if "wrong" not in step:
        return "No prediction has so large a regret at this $p$, and an empty infimum is infinite."
    model = model_in(step.known, (1,) * len(step["p"]), step["view"])
    p = model.distribution(step["p"])
    wrong = model.witness(step.data)
    right = witnesses.scores_in_words(model.witness(step["right"]), ())
    return f"""The scores {right} bound $H(p)$ from above. For each wrong prediction $j$, the
    checker bounded $G_j(p)$ from below by lines under the terms of the risk. For the other end,
    take {witnesses.scores_in_words(wrong, ())}, which may predict {step["predicted"]}.
    {witnesses.risk_of(step.problem, wrong, model.counts, p)}
    {witnesses.least_risk(model, p, step["least"])}"""


def roof(step: Step) -> str:
    return f"""{_pieces(step)}, the checker enclosed the following bound between two lines, and
    found it to be at least an upper bound that is already known, with shared terms cancelled."""
