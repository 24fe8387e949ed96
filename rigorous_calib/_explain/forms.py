"""The reductions that several rules share, with the loss's own psi and phi."""

from gmpy2 import mpq

from .._trusted.errors import Rejected
from .._trusted.problem.problem import Classes
from .._trusted.separable.form import Separable
from .._trusted.separable.shifts import unshifted
from .._trusted.separable.terms import recognised
from .._trusted.theorems.forms import margin
from .facts import is_about_conditions
from .markup import once
from .nodes import in_t, is_printable
from .notation import math
from .numerals import exact, interval
from .steps import Step


def form_of(step: Step, classes: Classes | None = None) -> Separable:
    return recognised(step.known, classes or step.problem.classes).form


def coordinates(sharpness: mpq | None) -> str:
    return "$t = s$" if sharpness is None else f"$t = softmax({math(('*', sharpness, 's'))})$"


def _functions(form: Separable) -> str:
    if not is_printable(form.psi, form.phi):
        return "and the formulas of $psi$ and $phi$ are read off that of the loss"
    psi, phi = (in_t(f, form.interval.lo >= 0) for f in (form.psi, form.phi))
    return f"and $psi(t) = {psi}$ and $phi(t) = {phi}$"


def _is_shifted(step: Step, form: Separable) -> bool:
    try:
        return form.sharpness is None and unshifted(step.problem)[0] is form.psi
    except Rejected:
        return False


def separable(step: Step, classes: Classes | None = None) -> str:
    """A paragraph of its own, which is told once."""
    form = form_of(step, classes)
    total = "" if form.total is None else f", with $sum_k t_k = {exact(form.total)}$"
    start = f"In the coordinates {coordinates(form.sharpness)}, and up to a constant, the loss is"
    note = ""
    if _is_shifted(step, form):
        start = "By duality the loss is, up to a constant, the least over the shifts $t$ of $s$ of"
        note = "A common shift changes no prediction, so this sum has the same $G$ and $H$."
    elif form.total is None and (form.sharpness or step.problem.scores.total is not None):
        note = """The loss is proper: the term of $q$ is least at $t = q$. So $G$ and $H$ are the
        same without the constraint $sum_k t_k = 1$, which is dropped once a multiple of that sum
        has been put into $phi$."""
    return once(f"""{start} $psi(t_y) + sum_k phi(t_k)$. Here each $t_k$ ranges over
    ${interval(form.interval.lo, form.interval.hi)}${total}, {_functions(form)}. So a class of
    probability $q$ adds the term $q psi + phi$ to the risk. Write $h(q)$ for its infimum.
    {note}""")


def two_classes(step: Step) -> str:
    return once(f"""With two classes, let $t$ be half the lead of the first score. The risk at
    $p = (q, 1 - q)$ is $q psi(t) + phi(t)$, {_functions(margin(step.known))}. Write $h(q)$ for its
    infimum.""")


def llw(step: Step) -> str:
    condition = "Condition 7 says that $D(x) >= D(0)$ for $x >= 0$."
    condition *= is_about_conditions(step.statement)
    return separable(step) + once(f"""As $psi + phi$ is constant, the loss is
    $sum_(k != y) phi(s_k)$. The checker showed that $phi$ is convex. With $W = 2 - p_i - p_j$, let
    $$D(x) = W phi(x) - inf_u [(1 - p_i) phi(x + u) + (1 - p_j) phi(x - u)]$$ be what parting the
    two scores gains if they are tied at $x$. Then $D(0) = W delta_binary(g/W)$. {condition}""")


def core(step: Step) -> str:
    return once(f"""The checker showed that on ${interval(*step["core"])}$ the functions are smooth,
    $psi' < 0$, and $q(t) = -phi'(t)/psi'(t)$ rises strictly through $(0, 1)$, and that no $t$
    outside that interval is better. So each $q$ has one best $t$, and there
    $w = -h''(q) = -psi'(t)/q'(t) > 0$.""")


GAP = once("""With no constraint on the sum, $H(p) = sum_k h(p_k)$. As $psi$ never rises, wrong
scores cost the classes $i$ and $j$ at least $2 h(m)$. So their excess risk is at least
$$J(m, g) = 2 h(m) - h(m + g/2) - h(m - g/2),$$ where $g/2 <= m <= 1/2$. For two classes,
$J(1/2, g)$ is $delta_binary(g)$.""")
