"""Why each of the paper's conditions got its verdict, and what follows from it."""

from .._trusted.checker.facts import Facts
from .._trusted.claims.facts import properties
from .._trusted.paper.readings import UndefinedOnRay
from .._trusted.paper.statements.conditions import on_conjecture, verdict
from .._trusted.reading import Json
from .._trusted.separable.form import Separable
from .._trusted.theorems.forms import DELTA_BINARY
from .._trusted.theorems.rules.harmonic import BOUND
from .._trusted.words.formulas import show

_PROVED = {
    "assumption2": "each L(., y) is defined and bounded below",
    "condition1": "the terms are convex, and a higher score never harms its class",
    "condition2": "with no sum constraint, the other classes cancel (Lemma 5.4)",
    "condition3": "the least pseudo-risk is concave and symmetric in (p_1, p_2)",
    "condition4": "it follows from Condition 8 (Lemma 5.5)",
    "condition5": "the formula names no class",
    "condition6": "two tied top scores of sum-zero scores are at least 0 (Lemma 5.14)",
    "condition7": "phi is convex, phi'(0) > 0, and 1/phi' is convex where phi rises",
    "condition8": "at the optimisers: J(m, eps) never rises with m, by the shape of w = -h''",
    "order_preserving": "the best score of a class rises strictly with its probability",
}
_PROVED_FOR_LLW = {
    "condition1": "phi is convex and rises at 0 (Lemmas 5.13 and 5.18)",
    "condition2": "it follows from Conditions 6 and 7",
    "condition4": "delta_binary is linear",
}
_REFUTED = {
    "condition2": "from K = 3 on, it amounts to Condition 7",
    "condition4": "zeta(eps) < delta_binary(eps) at some eps",
    "condition8": "even at the optimisers: J(m, eps) rises between two values of m",
    "order_preserving": "from K = 3 on, the minimiser ties all classes but the most probable",
}
_UNDECIDED = {
    "assumption2": "no lower bound was found, and no ray to minus infinity",
    "condition5": "the formula names a class",
}


def _refutation(name: str, known: Facts, steps: list[Json]) -> str:
    step = {step["rule"]: step for step in steps}
    if name == "assumption2":
        ray = step["unbounded"]
        loss = f"L(s, {ray['label']})"
        along = f"along ({', '.join(ray['direction'])})"
        if not (doubts := known.every(UndefinedOnRay)):
            return f"{loss} tends to -infinity {along}"
        return f"{along}, {show(doubts[-1].part)} is undefined, or {loss} has no lower bound"
    if name == "condition7":
        tie = step["against_condition7"]
        return f"at p = ({tie['p']}, 0), a tie at {tie['level']} costs less than a tie at 0"
    return _REFUTED[name]


def _out_of_scope(name: str, known: Facts, form: Separable | None) -> str | None:
    scores = known.problem.scores
    if name in ("condition6", "condition7") and not (scores.total == 0 and scores.ignores_shifts):
        return "it is stated for the sum-zero scores"
    if name == "condition8" and (form is None or form.total is not None):
        return "it is read for psi(s_y) + sum_k phi(s_k) with no sum constraint"
    return None


def _consequence(name: str, known: Facts) -> str:
    holds = properties(known).get
    bounds = [bound for bound, _ in known.bounds]
    if name == "assumption2" and verdict(known, name) == "proved":
        return "delta_max is the largest calibration function, if it is positive (Theorem 3.3)"
    if name == "condition3" and all(holds(f"condition{n}") for n in (1, 2, 3)):
        return "delta_max >= zeta (Lemma 4.1)"
    if name == "condition4" and holds(name) and DELTA_BINARY in bounds:
        return (
            f"delta_max >= delta_binary ({'Theorem 5.6' if holds('condition8') else 'Lemma 4.1'})"
        )
    if name == "condition7" and BOUND in bounds:
        return f"delta_max >= {show(BOUND)}, in place of Theorem 5.19"
    if name == "condition7":
        return "".join(on_conjecture(known))
    if name == "order_preserving" and holds(name) and holds("calibrated"):
        return "the loss is calibrated"
    return ""


def judgement(
    name: str, known: Facts, steps: list[Json], form: Separable | None, stopped: str | None
) -> tuple[str, str, str]:
    """The verdict, its reason and its consequence. `stopped` is why the search ended early."""
    found = verdict(known, name)
    if found == "proved":
        reasons = _PROVED | (_PROVED_FOR_LLW if properties(known).get("condition6") else {})
        return found, reasons[name], _consequence(name, known)
    if found == "refuted":
        return found, _refutation(name, known, steps), _consequence(name, known)
    if reason := _out_of_scope(name, known, form):
        return "not applicable", reason, ""
    if stopped:
        return "undecided", stopped, ""
    if name in _UNDECIDED:
        return "undecided", _UNDECIDED[name], ""
    if verdict(known, "assumption2") != "proved":
        return "undecided", "the rules need Assumption 2", ""
    if form is None:
        return "undecided", "the rules need the form psi(s_y) + sum_k phi(s_k)", ""
    return "undecided", "no rule proves it for this psi and phi, and none refutes it", ""
