"""Verdicts on the paper's conditions, and enclosures of the quantities in its theorems."""

from gmpy2 import mpq

from ... import reading
from ...checker.enclosure import eps_of, in_words, stated_around
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...claims.facts import properties, values
from ...errors import require
from ...intervals.interval import REALS, Interval
from ...reading import Json
from ..readings import distribution_of, readings_of

SCOPE = Scope(every_count=True)

PROPERTIES = {
    "assumption2": "Assumption 2",
    **{f"condition{n}": f"Condition {n}" for n in range(1, 9)},
    "order_preserving": "Order preservation",
}
QUANTITIES = {
    "zeta": "the best zeta(eps) of Condition 3",
    "theorem_3_9": "the best c of Theorem 3.9",
    "theorem_3_10": "delta(eps, p) of Theorem 3.10",
}

# Where the printed condition is ill-posed, or stronger than its theorem needs.
NARROWED = {
    "condition7": "Condition 7 is taken for p_1 and p_2 in [0, 1].",
    "condition8": "Condition 8 is taken at the optimisers, for p_1 + p_2 <= 1.",
}


def verdict(known: Facts, name: str) -> str | None:
    admissible = name == "assumption2" and known.is_admissible(known.problem.classes)
    holds = True if admissible else properties(known).get(name)
    return None if holds is None else "proved" if holds else "refuted"


def quantity(known: Facts, name: str, eps: mpq, p: tuple[mpq, ...]) -> Interval:
    arguments = {"zeta": (eps,), "theorem_3_9": (), "theorem_3_10": (eps, p)}[name]
    return values(known).get((name, *arguments), REALS)


def on_conjecture(known: Facts) -> list[str]:
    """A sentence on Conjecture 5.15, if the facts refute it."""
    facts = [properties(known).get(name) for name in ("conjecture_5_15_hypotheses", "condition7")]
    sentence = (
        "Conjecture 5.15 is false: phi is convex, bounded below and differentiable on "
        "(t_inf, -t_inf), with phi'(0) > 0, and yet Condition 7 fails."
    )
    return [sentence] if facts == [True, False] else []


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, "kind loss scores classes eps at verdicts values")
    classes = known.problem.classes
    eps, p = eps_of(statement, known.problem), distribution_of(statement, classes)
    listed = [*map(str, p), *["0, ..."] * (classes != "all" and len(p) < classes)]
    verdicts = reading.record(statement["verdicts"], "", " ".join(PROPERTIES))
    enclosures = reading.record(statement["values"], "", " ".join(QUANTITIES))
    scope = "every K >= 2 (refuted: it fails for some K)" if classes == "all" else f"K = {classes}"
    lines = [f"The conditions of Ávila Pires and Szepesvári, for {scope}:"]
    for name in filter(verdicts.__contains__, PROPERTIES):
        stated = reading.choice(verdicts[name], ("proved", "refuted"))
        require(verdict(known, name) == stated, f"{PROPERTIES[name]} was not {stated}")
        lines.append(f"{PROPERTIES[name]}: {stated}.")
    for name in filter(enclosures.__contains__, QUANTITIES):
        ends = reading.record(enclosures[name], "lower upper")
        words = in_words(QUANTITIES[name], stated_around(ends, quantity(known, name, eps, p)))
        place = {"zeta": f", at eps = {eps}", "theorem_3_9": ""}
        lines.append(words + place.get(name, f", at eps = {eps}, p = ({', '.join(listed)})") + ".")
    lines += [NARROWED[name] for name in NARROWED if name in verdicts]
    return "\n".join(lines + on_conjecture(known))


def readings(statement: dict[str, Json], known: Facts) -> list[str]:
    return readings_of({*statement["verdicts"], *statement["values"]}, known)
