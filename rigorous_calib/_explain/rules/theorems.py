"""Reductions to inequalities in a few variables."""

from gmpy2 import mpq

from ..._trusted.calculus.univariate import T
from ..._trusted.checker.facts import Witness
from ..._trusted.expansion.expansion import Expansion
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.tree import Formula
from ..._trusted.pointwise.graphs import counts_of
from ..._trusted.rewrites.standard import STANDARD
from ..._trusted.separable.sums import COUNT, SHIFT, Y
from ..._trusted.theorems.move import coupled as coupled_form
from ..._trusted.theorems.move import differences
from ..._trusted.theorems.rules.pairwise import pair_term
from .. import forms, witnesses
from ..markup import counted, listed, once
from ..nodes import formula_of, in_t, is_printable, names_in
from ..notation import math
from ..numerals import exact, interval, vector
from ..setting import formula_in
from ..steps import Step

_SCALING = """As $delta_binary$ is convex and 0 at 0, $W delta_binary(g/W) >= delta_binary(g)$ for
$W <= 1$."""
_SEQUENCE = """$G_j - H$ is lower semicontinuous on a compact set of distributions, so it is enough
that $G_j(p) > H(p)$ at each $p$ with $g > 0$. Suppose not, and take wrong scores whose risks tend
to $H(p)$, along a subsequence on which all that follows has a limit."""
_SHAPES = {
    "any": "So $J$ is positive, and continuous in $m$. The best $t$ rises strictly with $q$.",
    "falling": "The checker showed that $w$ never rises. So $J(m, g) >= J(1/2, g) > 0$.",
    "valley": """The checker showed that $w$ is symmetric about $q = 1/2$, and grows away from it.
    So $J(m, g)$ never rises with $m$, and $J(m, g) >= J(1/2, g) > 0$.""",
}


def decoupled(step: Step) -> str:
    return f"""{forms.separable(step)}{forms.GAP}{forms.core(step)} Integrating twice,
    $$J(m, g) = int w(m + u) max(0, g/2 - |u|) d u.$$ {_SHAPES[step["shape"]]}"""


def margin(step: Step) -> str:
    strict = f"{forms.core(step)} So $h$ is strictly concave." if "core" in step else ""
    return f"""{forms.two_classes(step)} The checker showed that $psi <= 0$ for $t > 0$, so by
    symmetry $psi >= 0$ for $t <= 0$. For $q >= 1/2$, a wrong $t$ thus has at least its risk at
    $q = 1/2$, and so at least $h(1/2)$. {strict}"""


def explicit_binary(step: Step) -> str:
    is_margin = step["form"] == "margin"
    form = forms.two_classes(step) if is_margin else forms.separable(step, 2)
    best = Expansion(STANDARD, {"t": T}).node(tree.from_json(step["score"], "t"))
    score = math(formula_of(best, lambda _: "q", True))
    return f"""{form} The term of $q$ is least at $t = {score}$, where its derivative is exactly 0.
    That makes $h$ and $delta_binary$ explicit."""


def sides(step: Step, larger: str, smaller: str) -> str:
    left, right = (math(formula_in(step[key], step.problem)) for key in (larger, smaller))
    return f"$${left} >= {right}$$ for $eps$ from ${'$ to $'.join(map(exact, step['eps']))}$"


def closed_form(step: Step) -> str:
    return f"""{explicit_binary(step)} By the signs of the difference and its derivatives, the
    checker showed that {sides(step, "given", "bound")}."""


def dominated(step: Step) -> str:
    return f"The checker showed that {sides(step, 'given', 'bound')} and every real $K >= 2$."


def harmonic(step: Step) -> str:
    where = "everywhere" if step["from"] is None else f"for $t > {exact(step['from'])}$"
    return f"""{forms.llw(step)} As $phi$ rises at 0, the best wrong scores tie $i$ and $j$ at the
    top, at some $x >= 0$. So their excess risk is at least $D(x)$. The checker showed that
    $$2 phi''(t)^2 - phi'(t) phi'''(t) >= 0$$ {where}, and so that $1/phi'$ is convex wherever $phi$
    rises. At the best $u$, both $(1 - p_i) phi'(x + u)$ and $(1 - p_j) phi'(x - u)$ equal one
    number $lambda$. That convexity gives $1/phi'(x) <= W/(2 lambda)$, so
    $D'(x) = W phi'(x) - 2 lambda >= 0$. Thus $D(x) >= D(0) = W delta_binary(g/W)$. This never rises
    with $W$, and $W <= 2 - g$."""


def _sharing(exponent: str) -> str:
    return f"""Put $sigma = t_i + t_j$ and $W = p_i + p_j$. The two classes add
    $W sigma^({exponent})$ times a risk of two classes, at $(t_i, t_j)/sigma$ and $(p_i, p_j)/W$. As
    $t_i <= t_j$, sharing $sigma$ between them in the best way gains at least
    $W sigma^({exponent}) delta_binary(g/W)$. {_SCALING}"""


def power(step: Step) -> str:
    return f"""{forms.separable(step)} So $psi$ is a multiple of $t^(-a)$, with $a > 0$, up to a
    constant. {_sharing("-a")} And $sigma <= 1$."""


def homogeneous(step: Step) -> str:
    return f"""{forms.separable(step)} So $psi$ falls, and is a multiple of $t^r$ up to a constant,
    with $r = {exact(step["exponent"])}$. After a swap, $t_i$ and $t_j$ are the top two.
    {_sharing("r")} Here $2/K <= sigma <= 1$, and $delta_binary$, taken for this $psi$, is explicit:
    the least risk of two classes is at a vertex if $r >= 1$, and else a power mean of $p$."""


def reciprocal(step: Step) -> str:
    return f"""{forms.separable(step)} With $A = -psi'$, the checker showed on $(0, 1)$ that
    $A > 0$, that $t psi'' >= A$, and that $$2 psi''(t)^2 - psi'(t) psi'''(t) >= 0.$$ So $psi$ and
    $1/A$ are convex, and wrong scores may be taken to tie $t_i = t_j = x <= 1/2$. Parting them in
    the best way gains $$D(x) = 2 m psi(x) - inf_v [p_i psi(x + v) + p_j psi(x - v)].$$ At the best
    $v$, $p_i A(x + v) = p_j A(x - v) = lambda$. The convexity of $1/A$ gives
    $D'(x) = 2 lambda - 2 m A(x) <= 0$. For $p_j = 0$ the same holds because $t A(t)$ never rises.
    So $D(x) >= D(1/2) = W delta_binary(g/W) > 0$, with $W = p_i + p_j$. {_SCALING}"""


def gain(step: Step) -> str:
    aim = "the polygon below, taken at $g$"
    if "constant" in step:
        gap: Formula = "g" if mpq(step["end"]) == 1 else ("min", "g", mpq(step["end"]))
        aim = f"${math(('*', mpq(step['constant']), ('^', gap, mpq(2))))}$"
    tails = """Towards an end of that range, a step proportional to $g$ serves, by bounds on $psi'$
    and on the second derivatives.""" * ("near" in step or "far" in step)
    link = """A low $x$ with a large $m$ need not be considered, since moving $t$ towards
    $t_i = t_j = 1/2$ then lowers the risk and stays wrong.""" * ("link" in step)
    return (
        forms.separable(step)
        + once("""Take wrong scores. After a swap that does not raise the risk, $t_i$ and $t_j$ are
    the top two. Write them as $x - w$ and $x + w$, with $w >= 0$. Moving them to $x + v$ and
    $x - v$ leaves the other classes and the sum alone. With $f = m psi + phi$,
    $E(v) = f(x + v) + f(x - v)$ and $O(v) = (psi(x - v) - psi(x + v))/2$, it lowers the risk by
    $$g (O(v) + O(w)) - (E(v) - E(w)).$$ The excess risk is at least this gain.""")
        + f""" The checker cut the range of $x$ into {counted(len(step["strips"]), "strip")}. On
    each it enclosed $psi'$ and the second derivatives, and showed for all possible $m$, $g$ and $w$
    that some step $v$ gains at least {aim}. {tails} {link}"""
    )


def smooth_gain(step: Step) -> str:
    variables = "entries of $q = softmax(s)$" if step["coordinates"] == "simplex" else "scores"
    return f"""Put the {variables} of $i$ and $j$ at $x + v$ and $x - v$, and fix the others. By
    symmetry the risk is $E(v) - g O(v)$, where $E$ is even and $O = (L(s, j) - L(s, i))/2$ is odd.
    Let $c = {exact(step["constant"])}$, $b = {exact(step["end"])}$ and
    $U = {exact(step["reach"])}$. The checker showed, wherever the pair can lead, that
    $2 O(v) >= c b$ for $v >= U$, and that $$U O'(v) >= 2 c b,$$ and
    $O'(v)^2 + O(v) O''(v) >= 2 c E''(v)$ for $0 <= v <= U$. Wrong scores have $v = -w <= 0$. Put
    $gamma = min(g, b)$, and take $u <= U$ with $O(u) = 2 c gamma$. If $w >= u$, a swap gains
    $2 g O(w) >= c gamma^2$. Otherwise, as $O^2/(4 c) - E$ is even and convex, the step to $u$ gains
    at least $gamma O(u) - O(u)^2/(4 c) = c gamma^2$."""


def pairwise(step: Step) -> str:
    phi = pair_term(step.problem.loss, step.problem.classes)
    named = f", with $phi(t) = {in_t(phi)}$" if is_printable(phi) else ""
    start = f"""Up to a constant the loss is $sum_(k != y) phi(s_k - s_y)${named}. So the risk is a
    sum over the pairs of classes of $p_k phi(s_l - s_k) + p_l phi(s_k - s_l)$."""
    if "rate" not in step:
        return f"""{start} Let $A$ and $B$ bound the limits of $phi$ at $-infinity$ and $infinity$
        from above. The checker showed that $phi >= A$, that $phi(t) + phi(-t) >= A + B$, and that
        $phi >= C > A$ for $t >= 0$. So scores in the order of $p$, ever further apart, are best for
        all pairs at once. Wrong scores cost the pair of $i$ and $j$ at least $(C - A) g$ more."""
    odds = math(("exp", ("*", mpq(step["rate"]), "t")))
    best = math(("*", 1 / mpq(step["rate"]), ("log", "p_k")))
    scale = "" if mpq(step["scale"]) == 1 else f"{exact(step['scale'])} * "
    return f"""{start} The checker showed that $phi' > 0$ and $$phi'(t) = {odds} phi'(-t).$$ So the
    scores $s_k = {best}$ are best for all pairs at once. Wrong scores cost the pair of $i$ and $j$
    at least ${scale}W delta_binary(g/W) > 0$ more, with $W = p_i + p_j$. {_SCALING}"""


def capped(step: Step) -> str:
    return f"""By intervals in the differences $s_k - s_y$, the loss is at least some $A$, and at
    least some $B > A$ if another class has a score as high as $y$. If one class leads all the
    others by ${exact(step["lead"])}$, its loss is at most $A$, and each other loss at most $B$. So
    $G_j(p) >= p_j A + (1 - p_j) B$ and $H(p) <= p_i A + (1 - p_i) B$. The difference is
    $(B - A) g$."""


def coupled_in_words(step: Step) -> str:
    problem = step.problem.with_classes(step.data.get("classes", step.problem.classes))
    form = coupled_form.coupled(problem, step.data)
    names = {Y.number: "t_y", SHIFT.number: "Z", COUNT.number: "K"}
    names |= {total.number: f"A_{n}" for n, total in enumerate(form.sums, 1)}
    where = forms.coordinates(mpq(step["sharpness"]) if "sharpness" in step else None)
    if "origin" in step and "sharpness" not in step:
        where = f"$t_k = {math(('+', 's_k', ('*', mpq(-1), formula_in(step['origin'], problem))))}$"
    if not is_printable(form.loss, *form.sums.values()):
        return once(f"In the coordinates {where}, the loss is a function $F$ of $t_y$ and of sums.")

    def shown(node: Node) -> Formula:
        return formula_of(node, names_in(problem, names | {0: "t_k"}), form.lo >= 0)

    sums = [
        f"${names[total.number]} = {math(('sum', 'k', None, shown(term)))}$"
        for total, term in form.sums.items()
    ]
    if any(SHIFT.number in x.variables for x in (form.loss, *form.sums.values())):
        sums.append("$Z$ a common shift of the scores")
    loss = math(shown(form.loss))
    ending = f",$$ with {listed(sums)}." if sums else ".$$"
    return once(f"In the coordinates {where}, the loss is $$F = {loss}{ending}")


def coupled(step: Step) -> str:
    return f"""{coupled_in_words(step)} By intervals, on boxes that fill the ranges of its variables
    and their limits, $F$ is defined and stays above $-infinity$."""


def move(step: Step) -> str:
    band = interval(*step["band"]) if any(step["band"]) else None
    place = f"for $t_y$ in ${band}$" if band else "throughout"
    outside = ", and nothing outside that band offsets this" if band else ""
    return f"""{coupled_in_words(step)} Write $F'$ for its derivative by $t_y$, with any sums held
    fixed. The checker showed that $F$ is smooth and $$F' < 0$$ {place}, also in each limit
    that a tie can approach{outside}.
    It showed that $F$ has bounded slopes in the sums, and that nearly best scores can only tie at
    the top where $F' < 0$. {_SEQUENCE} If $t_i < t_j$ in the limit, a swap keeps the sums, and
    gains $g (F(t_i) - F(t_j))$, which stays away from 0. If $t_i = t_j = x$, move them to $t_i + v$
    and $t_j - v$. The sums do not change to first order, so the slope of the risk tends to
    $g F'(x) < 0$. Either way the risk falls below $H(p)$, which is absurd."""


def pairwise_move(step: Step) -> str:
    terms = differences.pairwise(step.problem)[0]
    named = []
    for term in (x for x in terms if is_printable(x.outer, x.phi)):
        names = names_in(step.problem, {0: "t", COUNT.number: "K", term.total.number: "B"})
        outer, phi = (math(formula_of(x, names)) for x in (term.outer, term.phi))
        named.append(f"$F(B) = {outer}$ with $phi(t) = {phi}$")
    which = f" Here {listed(named)}." if len(named) == len(terms) else ""
    return f"""Up to a constant, the loss is {"a sum of terms " * (len(terms) > 1)}$F(B_y)$, where
    $B_y = sum_(k != y) phi(s_k - s_y)$.{which} The checker showed that $F$ and $phi$ are
    differentiable and bounded below, with $F' > 0$, $phi' >= 0$ and $phi'(0) > 0$. {_SEQUENCE} If
    $s_j - s_i$ has a positive limit, so has $B_i - B_j$, and a swap gains a fixed amount. If the
    limit is 0, move the two to $s_i + v$ and $s_j - v$. The limit of the risk then has the slope
    $-g F'(B_j) B_j' < 0$ at $v = 0$, since $B_j' >= 2 phi'(0)$. Either way the risk falls below
    $H(p)$, which is absurd."""


def outranked(step: Step) -> str:
    counts = counts_of(step.data)
    p = tuple(map(mpq, step["p"]))
    ray = tuple(map(mpq, step["direction"])) if "direction" in step else None
    witness = Witness(tuple(map(mpq, step["scores"])), ray)
    return f"""Take $K = {step["classes"]}$, $p = {vector(p, counts)}$ and
    {witnesses.scores_in_words(witness, counts)}.
    {witnesses.risk_of(step.problem, witness, counts, p)} By lines under the terms of the risk, the
    checker showed that $G_a(p) > R(s, p)$ for each prediction $a$ with a regret under
    ${exact(step["eps"])}$. But $H(p)$ is the least of all the $G_a(p)$, so a prediction with at
    least that regret attains it."""


def sharp(step: Step) -> str:
    ceiling, _ = witnesses.shown_point(step)
    return f"""{witnesses.introduced(step.problem, ceiling, 0)} The loss is convex, in the scores or
    in their softmax, so equal classes may keep equal scores. For each of the {len(step["rays"])}
    choices of which scores move up and which down, the checker found a subgradient $gamma$ of the
    risk at $s$ whose entries have those signs. So $R(z, p) >= R(s, p)$ for all allowed $z$, and $s$
    is best."""


def closed_roof(step: Step) -> str:
    return f"""{explicit_binary(step)} By the signs of the difference and its derivatives, the
    checker showed that {sides(step, "bound", "given")}."""


def dominating(step: Step) -> str:
    return f"The checker showed that {sides(step, 'bound', 'given')} and every real $K >= 2$."


def idle(step: Step) -> str:
    start = "Give all classes but two the probability 0."
    if step["form"] == "terms":
        return f"""{forms.separable(step)} {start} The others can take their best $t$, or tend to
        it, without leading. So they add one constant to both $G$ and $H$, or do no harm."""
    return f"""{start} The checker showed that each term of a further class is least as its score
    tends to $-infinity$. There it adds a constant, and does not lead."""


def tie(step: Step) -> str:
    start, why = "", "the loss is convex and symmetric"
    if step["form"] == "terms":
        start = forms.separable(step, 2)
        why = "both classes have the same term"
    if step["form"] == "margin":
        start = forms.two_classes(step)
        why = "the risk there is even in $t$ and never falls from 0"
    return f"""{start} For two classes, equal scores reach $H(1/2, 1/2)$, since {why}. They may
    predict either class, and their risk does not depend on $p$. So $G_j(p) <= H(1/2, 1/2)$."""


def parabola(step: Step) -> str:
    is_margin = step["form"] == "margin"
    start = forms.two_classes(step) if is_margin else forms.separable(step, step["classes"])
    return f"""{start} Take $K = {step["classes"]}$, give two classes the probabilities $m + eps/2$
    and $m - eps/2$, and tie them at the $t$ that is best for $eps = 0$. The terms are convex, and
    for $eps <= {exact(step["end"])}$ their best $t$ stays in ${interval(*step["window"])}$. There
    the checker bounded $m psi'' + phi''$ from below by some $b > 0$, and $|psi'|$ by some $M$. So
    each term is at most $M^2 eps^2/(8 b)$ over its infimum."""
