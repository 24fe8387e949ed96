"""H(p) and G(p) at one p."""

from ..._format.models import model_in
from .. import witnesses
from ..steps import Step


def witness(step: Step) -> str:
    ceiling, n = witnesses.shown_point(step)
    model = model_in(step.known, ceiling.counts, step["view"])
    p = ceiling.points[n]
    return f"""{witnesses.introduced(step.problem, ceiling, n)}
    {witnesses.risk_of(step.problem, ceiling.witness, ceiling.counts, p)}
    {witnesses.least_risk(model, p, step["points"][n]["least"])} {witnesses.between(ceiling)}"""
