"""The conditions of Ávila Pires and Szepesvári."""

from ..._trusted.checker.facts import Facts
from ..._trusted.paper.statements.conditions import PROPERTIES, on_conjecture
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..markup import listed
from ..numerals import exact, vector
from .checker import enclosure

_SOURCE = "Ávila Pires and Szepesvári, Multiclass Classification Calibration Functions"
_NARROWED = {
    "condition7": "Condition 7 is taken for $p_1$ and $p_2$ in $[0, 1]$.",
    "condition8": "Condition 8 is taken at the optimisers, for $p_1 + p_2 <= 1$.",
}


def _verdicts(verdicts: dict[str, str], problem: Problem) -> str:
    sentences = [f"The numbering is that of {_SOURCE}."]
    for verdict, verb, which in (("proved", "hold", "every"), ("refuted", "fail", "some")):
        if names := [x for key, x in PROPERTIES.items() if verdicts.get(key) == verdict]:
            classes = f" for {which} $K$" * (problem.classes == "all")
            subject = listed(names[:1] + [x.replace("Order", "order") for x in names[1:]])
            sentences.append(f"{subject} {verb}{'s' * (len(names) == 1)}{classes}.")
    return " ".join(sentences + [x for name, x in _NARROWED.items() if name in verdicts])


def condition(statement: dict[str, Json], problem: Problem) -> str:
    return _verdicts({statement["claim"]: statement["verdict"]}, problem)


def condition_follows(statement: dict[str, Json], known: Facts) -> str:
    return "This is the stated verdict."


def conditions(statement: dict[str, Json], problem: Problem) -> str:
    eps = exact(statement["eps"])
    at = f"At $p = {vector(statement['at'])}$, with any further classes at 0, Theorem 3.10 has"
    quantities = {
        "zeta": ("The best function of Condition 3 has", f"zeta({eps})"),
        "theorem_3_9": ("The best constant of Theorem 3.9 has", "c"),
        "theorem_3_10": (at, f"delta({eps}, p)"),
    }
    values = [
        f"{words} ${enclosure(statement['values'][name], symbol)}$."
        for name, (words, symbol) in quantities.items()
        if name in statement["values"]
    ]
    return " ".join([_verdicts(statement["verdicts"], problem), *values])


def conditions_follows(statement: dict[str, Json], known: Facts) -> str:
    conjecture = """The hypotheses of Conjecture 5.15 hold and Condition 7 fails, so the conjecture
    is false."""
    defined = "Assumption 2 says just that the loss is defined and bounded below."
    defined *= "assumption2" in statement["verdicts"]
    return f"{defined} {conjecture * bool(on_conjecture(known))}"
