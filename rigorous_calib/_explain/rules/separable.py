"""Losses psi(t_y) + sum_k phi(t_k)."""

from gmpy2 import mpq

from ..._trusted.separable.terms import recognised
from .. import forms, witnesses
from ..markup import counted, listed
from ..notation import math
from ..numerals import above, below, exact, vector
from ..steps import Step


def separable(step: Step) -> str:
    multiplier = mpq(step["least"]["multiplier"])
    tilt = f", once ${math(('*', multiplier, 't'))}$ is added to each," if multiplier else ""
    return f"""{forms.separable(step, step["classes"])} The terms of $q = 0$ and $q = 1${tilt} are
    bounded below, and the loss is a sum of those."""


def separable_witness(step: Step) -> str:
    ceiling, n = witnesses.shown_point(step)
    p = ceiling.points[n]
    terms = recognised(step.known, ceiling.classes)
    multiplier, least = terms.least_each(p, step["points"][n]["least"])
    each = listed(
        [f"${below(h)}$ for $q = {exact(q)}$" for q, h in dict(zip(p, least, strict=True)).items()]
    )
    term = "q psi(t) + phi(t)" + " + lambda t" * (multiplier != 0)
    tilt = f"With $lambda = {exact(multiplier)}$, the" if multiplier else "The"
    total = sum((k * h for k, h in zip(ceiling.counts, least, strict=True)), mpq(0))
    total -= multiplier * (terms.form.total or 0)
    less = ", less $lambda sum_k t_k$" * (multiplier != 0)
    excess = ceiling.knots[n][1]
    return f"""{forms.separable(step, ceiling.classes)}
    {witnesses.introduced(step.problem, ceiling, n)} {tilt} function ${term}$ of one variable is at
    least {each}. Adding up over the classes{less}, the least risk
    of this form is at least ${below(total)}$. At $s$ its terms add up to at most
    ${above(total + excess)}$. {witnesses.between(ceiling)}"""


def separable_floor(step: Step) -> str:
    strips = f"{counted(len(step['strips']), 'strip')} that fill the pairs $(p_i, p_j)$"
    gaps = " to ".join(f"${exact(x)}$" for x in dict.fromkeys(step["eps"]))
    gaps = f"from {gaps}" if " to " in gaps else f"equal to {gaps}"
    check = f"""Fixed values of $t$ bound the last two terms by linear functions, and what is left
    is concave. So it was checked at the corners of {strips}, for $g$ {gaps}."""
    if forms.form_of(step).total is None:
        return f"{forms.separable(step)}{forms.GAP}{check}"
    pivot = """On some cells the first term keeps one fixed multiplier, and the other classes are
    charged for the difference.""" * any("pivot" in strip for strip in step["strips"])
    return f"""{forms.separable(step)} Let $h(q, lambda)$ be the infimum of
    $q psi(t) + phi(t) + lambda t$. The terms are convex, so by duality one multiplier $lambda$
    gives $H(p)$. Wrong scores cost the classes $i$ and $j$ at least $2 h(m, lambda)$, and the other
    classes cancel: $$G_j(p) - H(p) >= 2 h(m, lambda) - h(p_i, lambda) - h(p_j, lambda).$$ The
    checker bracketed $lambda$ by the signs of the terms' slopes. {check} {pivot}"""


def separable_tie(step: Step) -> str:
    counts = step["counts"]
    multiplier = mpq(step["multiplier"])
    places = [x.replace("inf", "infinity") if "inf" in x else exact(x) for x in step["coordinates"]]
    each = [f"at $t = {t}$ for $q = {exact(q)}$" for t, q in zip(places, step["p"], strict=False)]
    term = math(("+", "q psi(t) + phi(t)", *([("*", multiplier, "t")] if multiplier else [])))
    return f"""{forms.separable(step, step["classes"])} Take $K = {step["classes"]}$ and
    $p = {vector(step["p"], counts)}$. By the sign of its slope or its values, ${term}$ is least
    {listed(each)}. So allowed scores that tend to these have risks that tend to $H(p)$. Yet they do
    not put the most probable class ahead."""
