"""Claims with their verdicts, best constants, curves and risk bounds."""

from gmpy2 import mpq

from ..._trusted.checker.facts import Facts
from ..._trusted.claims.facts import binary_at, properties
from ..._trusted.claims.statements.risk import _lines, follows
from ..._trusted.expansion.substitution import substitute
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..facts import polygon
from ..notation import math
from ..numerals import above, below, eps_range, exact, vector
from ..setting import for_classes, formula_in
from .checker import enclosure

_RELATIONS = {"bound": ">=", "upper_bound": "<=", "equality": "="}


def inequality(stated: dict[str, Json], problem: Problem) -> str:
    relation = _RELATIONS[stated.get("claim", "bound")]
    return f"delta_max(eps) {relation} {math(formula_in(stated['bound'], problem))}"


def assertion(stated: dict[str, Json], problem: Problem, marks: str = "$") -> str:
    """A claim, to follow "that"."""
    each = " and every $K >= 2$" * (problem.classes == "all")
    if stated.get("claim") == "calibrated":
        everywhere = eps_range("0", problem.target.largest_regret)
        return f"the loss is calibrated, that is, $delta_max(eps) > 0$ {everywhere}{each}"
    each = each.replace("and", "for") if len(set(map(mpq, stated["eps"]))) == 1 else each
    return f"{marks}{inequality(stated, problem)}{marks} {eps_range(*stated['eps'])}{each}"


def failure(statement: dict[str, Json]) -> str:
    found = statement["failure"]
    value = f"delta_max({exact(found['eps'])})"
    at = f"$K = {found['classes']}$"
    if "claimed" not in found:
        return f"for {at}, $${value} = 0.$$"
    claimed = exact(found["claimed"])
    if "lower" in found:
        sides = f">= {exact(found['lower'])} > {claimed}"
        least = "most"
    else:
        sides = f"<= {exact(found['upper'])} < {claimed}"
        least = "least"
    return f"for {at}, $${value} {sides},$$ and the claimed bound is at {least} ${claimed}$ there."


def claim(statement: dict[str, Json], problem: Problem) -> str:
    if statement["verdict"] == "proved":
        return f"Then {assertion(statement, problem, '$$')}."
    if statement["verdict"] == "refuted":
        return f"It is false that {assertion(statement, problem)}. Indeed, {failure(statement)}"
    return f"Then {assertion(statement['instead'], problem, '$$')}."


def claim_asked(statement: dict[str, Json], problem: Problem) -> str:
    return assertion(statement, problem)


def claim_follows(statement: dict[str, Json], known: Facts) -> str:
    if "failure" in statement:
        found = statement["failure"]
        if "claimed" not in found:
            return "No excess risk is negative and $delta_max$ never falls, so the value is 0."
        bound = math(formula_in(statement["bound"], known.problem))
        relation = "<=" if "lower" in found else ">="
        return f"""But at $eps = {exact(found["eps"])}$ and $K = {found["classes"]}$ the claimed
        bound is ${bound} {relation} {exact(found["claimed"])}$. So the claim fails there."""
    is_calibrated = statement["claim"] == "calibrated" and statement["verdict"] == "proved"
    if is_calibrated and not properties(known).get("calibrated"):
        return """That polygon starts at $eps = 0$ and is positive at its next corner, and
        $delta_max$ never falls. So the loss is calibrated."""
    return ""


def at(statement: dict[str, Json], problem: Problem) -> str:
    value = enclosure(statement, f"delta_max({exact(statement['eps'])}, p)")
    return f"""Write $delta_max(eps, p)$ for the infimum that defines $delta_max(eps)$, with $p$
    held fixed. At $p = {vector(statement["at"])}$, $${value}.$$"""


def at_follows(statement: dict[str, Json], known: Facts) -> str:
    return "The stated ends are these, rounded outward."


def delta_binary(statement: dict[str, Json], problem: Problem) -> str:
    value = f"delta_binary({exact(statement['eps'])})"
    return f"Then $${enclosure(statement, value)}.$$"


def delta_binary_follows(statement: dict[str, Json], known: Facts) -> str:
    value = binary_at(known, mpq(statement["eps"]))
    eps = exact(statement["eps"])
    return f"So ${below(value.lo)} <= delta_binary({eps}) <= {above(value.hi)}$."


def curve(statement: dict[str, Json], problem: Problem) -> str:
    sentences = []
    for side in filter(statement.__contains__, ("lower", "upper")):
        knots = tuple((mpq(eps), mpq(y)) for eps, y in statement[side])
        classes = for_classes(problem.classes)
        if side == "upper" and problem.classes == "all":
            classes = "some $K$, which may depend on $eps$"
        where = eps_range("0", knots[-1][0])
        sentences.append(f"{polygon(knots, side == 'lower')}, {where} and for {classes}.")
    return f"Then {' Also '.join(sentences)} The certificate lists the corners."


def curve_follows(statement: dict[str, Json], known: Facts) -> str:
    return """Each side of a stated polygon was compared with these bounds on its whole length. Two
    polygons need only be compared at their corners."""


def _target_risk(problem: Problem) -> str:
    return "excess 0-1 risk" if problem.is_zero_one else "expected regret"


def best_constant(statement: dict[str, Json], problem: Problem, also: str = "") -> str:
    c = "c^*" if "c" in problem.leaves else "c"  # a parameter may have the usual name
    shape = math(("*", "c'", formula_in(statement["shape"], problem)))
    each = " and every $K >= 2$" * (problem.classes == "all")
    return f"""Let ${c}$ be the supremum of the constants $c' >= 0$ with
    $delta_max(eps) >= {shape}$ {eps_range("0", problem.target.largest_regret)}{each}{also}.
    Then $${enclosure(statement, c)}.$$"""


def _bounds_risk(statement: dict[str, Json], problem: Problem) -> bool:
    is_convex = formula_in(statement["shape"], problem) in ("eps", ("^", "eps", 2))
    return is_convex and mpq(statement["lower"]) > 0


def rate(statement: dict[str, Json], problem: Problem) -> str:
    words = best_constant(statement, problem)
    shape = formula_in(statement["shape"], problem)
    lower = mpq(statement["lower"])
    if _bounds_risk(statement, problem):
        power = substitute(shape, "eps", "r")
        words += f""" So a score function with the {_target_risk(problem)} $r$ has a surrogate
        excess risk of at least ${math(("*", lower, power))}$."""
    if "instead" in statement:
        words += f" Moreover {assertion(statement['instead'], problem)}."
    return words


def constant_follows(statement: dict[str, Json], known: Facts) -> str:
    words = f"This gives $c >= {exact(statement['lower'])}$."
    if mpq(statement["lower"]) == 0:
        words = "No excess risk is negative, so $c >= 0$."
    if (worst := statement.get("worst")) is None or statement["upper"] is None:
        return words
    shape = math(formula_in(statement["shape"], known.problem))
    if mpq(worst["eps"]) == 0:
        return f"""{words} For $K = {worst["classes"]}$, $delta_max$ lies under a higher power of
        $eps$ than ${shape}$ near 0. So their ratio tends to 0, and $c = 0$."""
    return f"""{words} At $eps = {exact(worst["eps"])}$ and $K = {worst["classes"]}$, the upper
    bound on $delta_max$, divided by ${shape}$, gives $c <= {exact(statement["upper"])}$."""


def rate_follows(statement: dict[str, Json], known: Facts) -> str:
    jensen = "The bound on the risk follows by taking expectations, with Jensen's inequality."
    return f"{constant_follows(statement, known)} {jensen * _bounds_risk(statement, known.problem)}"


def risk(statement: dict[str, Json], problem: Problem) -> str:
    name = _target_risk(problem)
    noise = ""
    if "noise" in statement:
        c, alpha = map(mpq, statement["noise"])
        noise = f"""Assume that each classifier with the {name} $r$ differs from the Bayes
        classifier with a probability of at most ${math(("*", c, ("^", "r", alpha)))}$."""
    return f"""{noise} Then, for any joint distribution of inputs and labels, a score function with
    a surrogate excess risk of at most ${exact(statement["excess"])}$ has an {name} of at most
    ${exact(statement["upper"])}$."""


def risk_follows(statement: dict[str, Json], known: Facts) -> str:
    excess, upper = mpq(statement["excess"]), mpq(statement["upper"])
    noise = None
    if "noise" in statement:
        c, alpha = map(mpq, statement["noise"])
        noise = c, alpha
    line = next((x for x in _lines(known) if follows(*x, excess, noise, upper)), None)
    if upper >= known.problem.target.largest_regret:
        return f"No {_target_risk(known.problem)} is larger than the stated bound."
    start = """Let $D$ be the regret of the prediction at an input, and $r$ its mean. Where $D > 0$,
    the surrogate excess risk at that input is at least $delta_max(D)$."""
    if line is None:
        return f"{start} That is positive, so an excess risk of 0 leaves $D = 0$ almost surely."
    bound = "the noise condition" if noise else "$P(D > 0) <= 1$"
    return f"""{start} The line $a eps + b$, with $a = {exact(line[1])}$ and $b = {exact(line[0])}$,
    lies under $delta_max$. Taking expectations, ${exact(excess)} >= a r + b P(D > 0)$. With
    $b <= 0$ and {bound}, this leaves $r <= {exact(upper)}$."""
