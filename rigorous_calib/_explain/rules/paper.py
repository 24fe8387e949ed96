"""The conditions of Ávila Pires and Szepesvári."""

from ..._format.models import model_in
from ..._trusted.pointwise.graphs import one_each
from .. import forms, witnesses
from ..markup import counted
from ..numerals import exact
from ..steps import Step

_LEMMAS = {
    "symmetric": "Neither the loss nor the score set names a class.",
    "convex": """The terms are convex and $psi$ never rises. Swapping two scores shows that the
    likeliest wrong class is the cheapest, and the top scores can be levelled with that of $i$,
    whose term has the least slope.""",
    "decoupled": """With no constraint on the sum, the other classes cancel from the excess risk.
    The infimum over $m$ of $2 h(m) - h(m + g/2) - h(m - g/2)$ serves as $zeta(g)$.""",
    "convex llw": """A tie at the top is at least 0, as the scores have the sum 0. $D(0)$ at
    $(p_i, p_j) = (g, 0)$ serves as $zeta(g)$.""",
    "rising llw": """As $phi$ rises at 0, the best wrong scores tie $i$ and $j$ at some $x >= 0$.
    Where $phi$ has no kink at $x$, parting them gains $D(x) > 0$. Without any kink,
    $(1 - p_k) phi'(s_k)$ is one positive number at the best scores. The checker located the
    kinks.""",
}


def lemma(step: Step) -> str:
    form = step["form"]
    start = (
        "" if form == "symmetric" else forms.llw(step) if "llw" in form else forms.separable(step)
    )
    return start + _LEMMAS[form]


def unbounded(step: Step) -> str:
    ray = model_in(step.known, one_each(step["classes"]), "scores").witness(step.data)
    return f"""Take $K = {step["classes"]}$ and {witnesses.scores_in_words(ray, ())}. Along this ray
    $L(s, {step["label"]})$ tends to $-infinity$."""


def against_condition7(step: Step) -> str:
    return f"""{forms.llw(step)} Take $(p_i, p_j) = ({exact(step["p"])}, 0)$. The choice
    $u = {exact(step["shift"])}$ bounds $D(0)$ from below. At $x = {exact(step["level"])}$ the
    convex function of $u$ is least near $u = {exact(step["bracket"][0])}$, which bounds $D(x)$ from
    above. The checker found that $D(x) < D(0)$."""


def concavity(step: Step) -> str:
    return f"""{forms.separable(step)}{forms.GAP}{forms.core(step)} Moreover
    $w >= {exact(step["least"])}$ there. $J(m, g)$ is the integral of $w$ against a triangle of area
    $g^2/4$. The best $c$ of Theorem 3.9 has $8 c^2 = inf w$, which the value of $w$ at
    $t = {exact(step["at"])}$ bounds from above."""


def pairs(step: Step) -> str:
    return f"""{forms.separable(step)} Put $J(m, g) = 2 h(m) - h(m + g/2) - h(m - g/2)$. The best
    $zeta(g)$ is its infimum over $m$, Condition 8 says that it never rises with $m$, and Condition
    4 that it is least at $m = 1/2$. The checker enclosed it at $g = {exact(step["eps"])}$ and
    {counted(len(step["means"]), "value")} of $m$. Between two of them, fixed scores give a concave
    lower bound."""


def llw_gaps(step: Step) -> str:
    return f"""{forms.llw(step)} The best $zeta(eps)$ is $D(0)$ at $(p_i, p_j) = (eps, 0)$. The
    $delta(eps, p)$ of Theorem 3.10 is the infimum of $D$, so it lies between 0 and $D(0)$, and
    equals $D(0)$ under Condition 7. At $eps = {exact(step["eps"])}$, both are read off
    $delta_binary$."""
