"""A counterexample in numbers, with the inequalities by which to check it by hand."""

from gmpy2 import mpq

from .._trusted.checker.facts import Ceiling, Witness
from .._trusted.claims.regret import regret_of
from .._trusted.errors import Rejected
from .._trusted.expansion.listing import in_scores
from .._trusted.formulas.graph import Node, linear
from .._trusted.formulas.ranges import Limits
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import INF, finite, is_finite
from .._trusted.intervals.interval import Interval
from .._trusted.pointwise.graphs import Counts
from .._trusted.pointwise.model import Model
from .._trusted.pointwise.slopes import Term
from .._trusted.problem.problem import Problem
from .._trusted.problem.target import Point
from .._trusted.reading import Json
from .._trusted.rewrites.atoms.entmax import WithSparseMaxima
from .._trusted.rewrites.standard import STANDARD
from .markup import counted, listed
from .nodes import formula_of, is_printable
from .notation import math
from .numerals import above, below, exact, is_short, vector
from .steps import Step

_MOST_TERMS = 12


def shown_point(step: Step) -> tuple[Ceiling, int]:
    """The step's ceiling, and the number of its point that bears on the statement."""
    (ceiling,) = (x for x in step.added if isinstance(x, Ceiling))
    named = step.statement.get("failure") or step.statement.get("worst") or step.statement
    eps = mpq(named["eps"]) if isinstance(named.get("eps"), str) else INF
    reaching = (n for n, (gap, _) in enumerate(ceiling.knots) if gap >= eps)
    return ceiling, next(reaching, len(ceiling.knots) - 1)


def scores_in_words(witness: Witness, counts: Counts) -> str:
    scores = vector(witness.scores, counts)
    if not any(witness.direction or ()):
        return f"$s = {scores}$"
    return f"$s = {scores} + r {vector(witness.direction or (), counts)}$, with $r -> infinity$"


def introduced(problem: Problem, ceiling: Ceiling, number: int) -> str:
    p = ceiling.points[number]
    j = ceiling.predicted
    counts = ceiling.counts
    regret = exact(regret_of(problem.target, p, j))
    choice = f"The decoder may take action {j}, whose regret is ${regret}$."
    if problem.is_zero_one:
        name = f"entry {j}" if max(counts) > 1 else f"class {j}"
        choice = f"""So {name} has a top score, though its probability is ${regret}$ less than the
        largest."""
    return f"""Take $K = {ceiling.classes}$, $p = {vector(p, counts)}$ and
    {scores_in_words(ceiling.witness, counts)}. {choice}"""


def relation(value: Interval) -> str:
    is_plain = value.is_exact and (not is_finite(value.hi) or is_short(value.hi))
    return f"{'=' if is_plain else '<='} {above(value.hi)}"


def risk_of(problem: Problem, witness: Witness, counts: Counts, p: Point) -> str:
    """Each loss that counts, and their mean."""
    try:
        losses = in_scores(problem.with_classes(sum(counts)), counts, STANDARD)[0]
        at = Limits(*witness)
        values = {y: at[losses[y]] for y in range(len(p)) if p[y]}
    except Rejected:  # the proof's own graph may have a limit where this one has none
        return ""
    shares = [x * (p[y] * counts[y]) for y, x in values.items()]
    each = listed([f"$L(s, {y}) {relation(x)}$" for y, x in values.items()])
    return f"There {each}, so $R(s, p) {relation(sum(shares[1:], shares[0]))}$."


def _in_view(model: Model, node: Node) -> Formula:
    on_simplex = model.graph.view.startswith("simplex")
    return formula_of(node, lambda k: f"{'t' if on_simplex else 'z'}_{k}", on_simplex)


def _is_as_written(model: Model) -> bool:
    graph = model.graph
    if graph.view != "scores":
        return False
    written = in_scores(model.problem, graph.counts, WithSparseMaxima())[0]
    return written[: model.size] == list(graph.sorted_losses[: model.size])


def _rewritten_risk(model: Model, p: Point) -> str:
    """The risk, if its terms are not those of the loss as it is written."""
    graph = model.graph
    risk = linear((n * q, x) for n, q, x in zip(graph.counts, p, graph.sorted_losses, strict=False))
    if _is_as_written(model) or not is_printable(risk):
        return ""
    return f"the risk is ${math(_in_view(model, risk))}$, and "


def _tangent(model: Model, term: Term) -> str:
    node, weight, slopes = term
    rest = finite(model.risk.paid(term, model.box()))
    # Rounding the constant down keeps the inequality true.
    offset: Formula = rest
    if not is_short(rest):
        offset = ("*", mpq(1 if rest > 0 else -1), below(rest).lstrip("-"))
    pairs = zip(slopes, node.args, strict=False)
    line: list[Formula] = [("*", a, _in_view(model, u)) for a, u in pairs if a and u.rational != 0]
    right = ("+", *line, offset) if rest or not line else ("+", *line)
    return f"{math(('*', weight, _in_view(model, node)))} >= {math(right)}"


def least_risk(model: Model, p: Point, proof: Json) -> str:
    """Why H(p) is no lower. One leaf is a list of tangents, which a reader can check."""
    bound = below(model.least(p, proof))
    leaves = [x for x in proof if "cut" not in x] if isinstance(proof, list) else []
    if len(leaves) != 1 or "walls" in leaves[0]:
        parts = f"{len(leaves)} boxes" if len(leaves) > 1 else "cases"
        return f"""The checker cut the scores into {parts}, and on each bounded the terms of the
        risk from below by lines. That gives $H(p) >= {bound}$."""
    box = model.box()
    _, terms, differences = model.risk.split(p, box, model.risk.numbers(leaves[0], box))
    terms = [term for term in terms if term[0].variables]
    lines = f"each of the {counted(len(terms), 'curved term')} of the risk lies over a line."
    if 0 < len(terms) <= _MOST_TERMS and is_printable(*(node for node, _, _ in terms)):
        *first, last = (_tangent(model, term) for term in terms)
        displays = [*(f"$${x},$$" for x in first), f"$${last}.$$"]
        lines = _rewritten_risk(model, p) + " ".join(displays)
    scores = "For all allowed scores $z$"
    if model.graph.view.startswith("simplex"):
        scores = "With $t = softmax(z)$, for all allowed scores $z$"
    if max(model.counts) > 1:
        scores += " that are equal on equal classes, and are listed once"
    rest = "the variables cancel" + " by their fixed sum" * (mpq(leaves[0].get("sum", "0")) != 0)
    if any(weight for weight, _, _ in differences):
        rest = "a linear function is left, which is least at an end of the allowed range"
    if not terms:
        return f"The risk is linear in the scores, and $H(p) >= {bound}$."
    return f"{scores}, {lines} With these lines put into the risk, {rest}, so $H(p) >= {bound}$."


def between(ceiling: Ceiling) -> str:
    if len(ceiling.knots) == 1:
        return ""
    return f"""The same scores were checked at {len(ceiling.knots)} distributions in all. Between
    two of them the gap and the risk are linear in $p$, and $-H$ is convex."""
