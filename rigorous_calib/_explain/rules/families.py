"""Ranges of parameters."""

from gmpy2 import mpq

from ..._trusted.families.parts import Part
from ..._trusted.families.rules.rescaled import without_parameters
from ..._trusted.families.rules.share import Move
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import ONE
from ..._trusted.reading import Json
from ..markup import once
from ..notation import math
from ..numerals import exact
from ..proof import paragraphs
from ..setting import for_values, formula_in
from ..steps import Step, replayed
from .theorems import coupled_in_words


def _aim(step: Step, is_point: bool) -> dict[str, Json]:
    """One value serves the counterexample or the upper end, and a range the claim."""
    statement = step.statement
    if statement["kind"] == "rate":
        worst = {"failure": statement["worst"]} if is_point and "worst" in statement else {}
        return {"kind": "claim", "claim": "bound"} | worst
    return {key: x for key, x in statement.items() if is_point or key != "failure"}


def part(step: Step) -> str:
    (found,) = (x for x in step.added if isinstance(x, Part))
    problem = found.known.problem.as_stated
    inner = paragraphs(replayed(problem, step["steps"], _aim(step, not problem.parameters)))
    if found.ranges == step.problem.parameters:
        return inner
    again = "Any paragraph that would repeat an earlier one is left out." * bool(
        step.known.every(Part)
    )
    return once(f"The following is for {for_values(found.ranges)}. {again}") + inner + "\n\n"


def rescaled(step: Step) -> str:
    stretch = tree.from_json(step["stretch"], "", step.problem.leaves)
    weight, plain = without_parameters(step.problem, stretch)
    left, right = math(("*", stretch, "s")), math(("*", weight, "M(s, y)"))
    inner = paragraphs(replayed(plain, step["steps"], step.statement))
    if math(weight) == math(stretch) == math(ONE):
        return inner + once("The loss has no parameter, so this holds for every value.")
    return f"""We have $L({left}, y) = {right}$, where $$M(s, y) = {math(plain.loss)}$$ has no
    parameter. This change of scale keeps the score set and the order of the scores. So
    $delta_max$ is ${math(weight)}$ times that of $M$. For now, let the loss be $M$.

    {inner}

    Return to $L$."""


def share(step: Step) -> str:
    reach, link, top, _ = Move(*map(mpq, step.data.get("move", ())))
    c = math(formula_in(step["constant"], step.problem))
    convex = (
        "convex" if top == 1 else f"convex up to ${exact(top)}$, beyond which a swap gains enough"
    )
    leverage = "never falls up to $1/2$"
    if link > 1:
        leverage = f"varies by a factor of at most ${exact(link)}$ up to ${exact(1 / (2 * link))}$"
    bend = """$k = -2 psi' - t psi''$ is convex and never rises, with $$k(1/2) >= 4 c W.$$"""
    if "move" in step:
        bend = """$$lambda (k(t) + k(t') + (1 - lambda) x (psi''(t) + psi''(t'))) >= 8 c M/x$$ along
        the step, where $k = -2 psi' - t psi''$."""
    return f"""{coupled_in_words(step)} Up to a constant the risk is $sum_k (p_k + beta) psi(t_k)$,
    for one function $psi$ and some $beta >= 0$. Put $W = 1 + K beta$ and $c = {c}$. The checker
    showed that $psi$ never rises and is {convex}. So wrong scores may be taken to tie at the top,
    $t_i = t_j = x$. It showed that $-t psi'(t)$ {leverage}. So raising the tie does not raise the
    risk until $m + beta <= M$, where $M = W min({math(("*", link, "x"))}, 1/2)$. Now move the two
    to $t' = x (1 + lambda u)$ and $t = x (1 - lambda u)$, with $lambda = {exact(reach)}$ and
    $u = g/(2 M)$. The gain is at least $M Phi(u)$, where
    $$Phi(u) = (1 + u) (psi(x) - psi(t')) + (1 - u) (psi(x) - psi(t)).$$ The checker showed that
    {bend} That gives $Phi'' >= 8 c M$. As $Phi(0) = Phi'(0) = 0$, the gain is at least
    $4 c M^2 u^2 = c g^2$."""
