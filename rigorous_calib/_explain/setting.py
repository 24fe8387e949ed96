"""The definitions, and all that a theorem assumes: loss, scores, classes, target and ties."""

from collections.abc import Sequence

from gmpy2 import mpq

from .._trusted.checker.conclusion import problem_of
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import is_finite
from .._trusted.problem.problem import Classes, Parameter, Problem
from .._trusted.reading import Json
from .._trusted.targets.problem import Decreasing, TargetProblem
from .._trusted.words.checked import Checked
from .markup import listed, literal
from .notation import math
from .numerals import exact, vector

_MEANINGS = {
    "q": "$q_k = e^(s_k)/sum_l e^(s_l)$",
    "softplus": "$softplus(u) = log(1 + e^u)$",
    "sigmoid": "$sigmoid(u) = 1/(1 + e^(-u))$",
    "entry": "$(a_0, a_1, ...)_k = a_k$",
    "sparsemax": "$sparsemax(u)$ is the largest value of "
    "$sum_k d_k u_k + (1 - sum_k d_k^2)/2$ over distributions $d$",
    "entmax": "$entmax_a(u)$ is the largest value of "
    "$sum_k d_k u_k + (1 - sum_k d_k^a)/(a (a - 1))$ over distributions $d$",
}


def for_classes(classes: Classes) -> str:
    return "every $K >= 2$" if classes == "all" else f"$K = {classes}$"


def for_values(ranges: Sequence[Parameter]) -> str:
    def one(name: str, lo: mpq, hi: mpq) -> str:
        symbol = math(("parameter", name))
        if lo == hi:
            return f"${symbol} = {exact(lo)}$"
        return f"every ${symbol} in [{exact(lo)}, {exact(hi)}]$"

    return listed([one(*x) for x in ranges])


def formula_in(value: Json, problem: Problem) -> Formula:
    """A bound or a shape, which the checker has read already."""
    if isinstance(value, list):
        return (value[0], *(formula_in(x, problem) for x in value[1:]))
    if value in (name for name, *_ in problem.parameters):
        return ("parameter", value)
    return tree.from_json(value, "K eps t")


def uses_binary(statement: dict[str, Json]) -> bool:
    return "delta_binary" in str(statement) or statement["kind"] == "conditions"


def _score_set(problem: Problem) -> str:
    scores = problem.scores
    if isinstance(scores, Decreasing):
        return "are real, with $s_0 >= s_1 >= ...$"
    left = "(" if scores.open or not is_finite(scores.lo) else "["
    right = ")" if scores.open or not is_finite(scores.hi) else "]"
    each = f"each lie in ${left}{exact(scores.lo)}, {exact(scores.hi)}{right}$"
    if scores.total is None:
        return "are any real numbers" if scores.ignores_shifts else each
    return f"{'are real' if scores.ignores_shifts else each}, with $sum_k s_k = {scores.total}$"


def _target(problem: Problem) -> str:
    if not isinstance(problem, TargetProblem):
        return """The target is the 0-1 loss, and a class with a largest score is predicted. A tie
        may be broken in the worst way."""
    rows = [f"$c_{a} = {vector(row)}$" for a, row in enumerate(problem.target.rows)]
    formulas = [f"$g_{a} = {math(x)}$" for a, x in enumerate(problem.decoder)]
    return f"""The actions $a$ have the costs {listed(rows)}, with an entry for each outcome. The
    decoder takes an action with a largest $g_a$, where {listed(formulas)}. A tie may be broken in
    the worst way."""


def assumptions(checked: Checked) -> str:
    problem = problem_of(checked.statement)
    count = "$K >= 2$" if problem.classes == "all" else f"$K = {problem.classes}$"
    things, scores = "classes", "The scores"
    formulas = [problem.loss]
    if isinstance(problem, TargetProblem):
        there = "is one score" if problem.dim == 1 else f"are {problem.dim} scores"
        things = "outcomes"
        scores = f"There {there}. Scores"
        formulas += problem.decoder
    meanings = [x for op, x in _MEANINGS.items() if any(tree.mentions(f, op) for f in formulas)]
    where = f"where {listed(meanings)}." if meanings else ""
    reading = f"The statement is about {literal(checked.read_as)}." if checked.read_as else ""
    if "provided that the loss" in checked.conclusion:
        reading += " Assume that all formulas here are defined, and the loss bounded below."
    return f"""Let there be {count} {things}, counted from 0, and let
    $$L(s, y) = {math(problem.loss)}{"," if meanings else "."}$$ {where}
    {scores} {_score_set(problem)}. {_target(problem)} {reading}"""


def definitions(problem: Problem, with_binary: bool) -> str:
    if not problem.is_zero_one:
        wrong = """The regret of an action $a$ is the excess of its expected cost
        $sum_y p_y c_(a,y)$ over the least one, and $G_a(p)$ is the infimum of the risk over the
        scores at which the decoder may take $a$. The calibration function $delta_max(eps)$ is the
        infimum of $G_a(p) - H(p)$ over all $p$, and all $a$ with a regret of at least $eps$."""
    else:
        wrong = """$G_j(p)$ is the infimum of the risk over the scores with $s_j = max_k s_k$. The
        calibration function $delta_max(eps)$ is the infimum of $G_j(p) - H(p)$ over all $p$ and $j$
        with $max_k p_k - p_j >= eps$."""
    binary = """With $K = 2$ put into the loss and the score set,
    $delta_binary(eps) = H(1/2, 1/2) - H((1 + eps)/2, (1 - eps)/2)$."""
    return f"""For a distribution $p$ of $y$, the risk of the scores $s$ is
    $R(s, p) = sum_y p_y L(s, y)$, in which a term with $p_y = 0$ is 0. $H(p)$ is its infimum over
    all allowed scores, and $R(s, p) - H(p)$ is the excess risk of $s$. {wrong}
    {binary * with_binary}"""
