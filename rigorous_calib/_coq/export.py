"""From a certificate that the checker accepts to the text of a Coq file."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from .._format.allowance import spare
from .._trusted.checker.checker import Checker, compact
from .._trusted.checker.conclusion import kind_of, problem_of
from .._trusted.errors import Rejected
from .._trusted.formulas import tree
from .._trusted.intervals.ends import is_finite
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from .errors import Shortfall, Undefined, Unexportable
from .formulas import definitions, is_decreasing, parameter
from .script import Blocks, Script
from .statements import condition
from .statements.kinds import KINDS, bound_of
from .statements.parts import Part
from .steps import Proof, replayed

RULES = (
    *("graph", "rewrite", "simplex", "probabilities", "curves", "admissible"),
    *("witness", "subgradient", "outranked", "cover", "refine", "at", "binary", "compare"),
    *("shift", "direction", "convex", "sharp", "termwise", "relative", "respell_sums"),
    *("respell_pieces", "separable", "separable_witness", "separable_tie"),
)
_KEYS = (
    "kind loss scores classes target decoder dim read_as eps lower upper at "
    "claim verdict bound failure instead shape worst parameters positive"
)
_BITS = (40, 70, 110)  # short numbers check faster, and are enough for most statements
_INTERIOR = "The loss is continuous and may be infinite on the border, so scores are taken inside."


def _file(
    checked: Checked, script: Script, meaning: Blocks, parts: Sequence[Part], *notes: str
) -> str:
    proof = []
    for i, (_, steps) in enumerate(parts, 1):
        proof += ["split."] * (i < len(parts)) + ["{", *steps, "}"]
    about = [checked.conclusion, f"L(s,y) = {checked.loss}", f"Scores: {checked.scores}.", *notes]
    theorem = " /\\\n  ".join(claim for claim, _ in parts)
    names = list(map(parameter, sorted(checked.statement.get("parameters", ()))))
    return script.text("\n".join(about), meaning, theorem or "True", proof or ["exact I."], names)


def _precise_enough(attempt: Callable[[Script], str]) -> str:
    for bits in _BITS[:-1]:
        with suppress(Shortfall):
            return attempt(Script(bits))
    return attempt(Script(_BITS[-1]))


def _by_steps(checked: Checked, problem: Problem, entries: list[Json]) -> str:
    steps = replayed(problem, entries)
    statement = checked.statement

    def attempt(is_inside: bool, script: Script) -> str:
        is_open = problem.scores.open or is_inside
        meaning = definitions(problem, is_open, bound_of(statement, problem))
        proof = Proof(script, steps, is_open)
        for step in proof.each("admissible"):  # first, to learn whether the border must go
            with suppress(Shortfall):
                proof.admissible(step.entries["classes"])
        parts = KINDS[kind_of(statement)](proof, statement)
        return _file(checked, script, meaning, parts, *[_INTERIOR] * is_inside)

    try:
        return _precise_enough(partial(attempt, False))
    except Undefined:
        ends = problem.scores.lo, problem.scores.hi
        has_border = any(map(is_finite, ends)) or is_decreasing(problem)
        if problem.scores.open or not has_border or tree.mentions(problem.loss, "step"):
            raise
    return _precise_enough(partial(attempt, True))


def _against_condition7(checked: Checked, problem: Problem, step: Json, script: Script) -> str:
    phi = condition.margin(problem)
    meaning = definitions(problem, False, phi=phi)
    return _file(checked, script, meaning, condition.refuted(script, phi, step))


def _condition7(checked: Checked, problem: Problem) -> str:
    script = Script(_BITS[0])
    phi = condition.margin(problem)
    return _file(
        checked, script, definitions(problem, False, phi=phi), condition.proved(script, phi)
    )


def _require_known(statement: Json) -> None:
    """A key that the theorem left out would make it say less than the statement."""
    kind = kind_of(statement)
    claim = statement.get("instead", {}).get("claim") or statement.get("claim", "bound")
    is_refuted = statement.get("verdict") == "refuted"
    claims = ("bound", "calibrated", "condition7", *("upper_bound", "equality") * is_refuted)
    if unknown := sorted(statement.keys() - _KEYS.split()):
        raise Unexportable(f"a statement with {', '.join(unknown)} has no Coq proof")
    if kind not in (*KINDS, "condition") or claim not in claims:
        raise Unexportable(
            f"a statement of kind {claim if kind == 'claim' else kind} has no Coq proof"
        )


def _needed(checked: Checked, problem: Problem, entries: list[Json]) -> list[Json] | None:
    """The steps that have a Coq proof, if they reach the statement without the others."""
    checker = Checker(problem, spare(len(compact(entries))))
    for step in (step for step in entries if step["rule"] in RULES):
        with suppress(Rejected):
            checker = checker.after(compact(step))
    try:
        checker.conclude(checked.statement)
    except Rejected:
        return None
    return list(map(json.loads, checker.steps))


def coq_text(checked: Checked, checker: Checker) -> str:
    """Raises Unexportable, which names what has no Coq proof."""
    problem = problem_of(checked.statement)
    entries = list(map(json.loads, checker.steps))
    missing = [rule for rule in checker.rules if rule not in RULES]
    if not missing:
        _require_known(checked.statement)
        return _by_steps(checked, problem, entries)
    with suppress(Unexportable):
        _require_known(checked.statement)
        if needed := _needed(checked, problem, entries):
            return _by_steps(checked, problem, needed)
    names = f"rule {missing[0]} has" if len(missing) == 1 else f"rules {', '.join(missing)} have"
    is_condition7 = checked.statement.get("claim") == "condition7"
    has_theorems = kind_of(checked.statement) in ("delta_max", "claim", "rate", "family")
    ties = [step for step in entries if step["rule"] == "against_condition7"]
    try:
        if is_condition7 and checked.verdict == "refuted" and ties:
            return _precise_enough(partial(_against_condition7, checked, problem, ties[0]))
        if is_condition7 and checked.verdict == "proved":
            return _condition7(checked, problem)
        if has_theorems and checked.verdict == "proved":
            _require_known(checked.statement)
            return _by_steps(checked, problem, entries)  # by a theorem in place of those rules
    except Unexportable as reason:
        raise Unexportable(f"the {names} no Coq proof for this loss: {reason}") from None
    raise Unexportable(f"the {names} no Coq proof")
