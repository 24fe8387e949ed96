"""The steps that a statement needs, one paragraph each."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from .._trusted.checker import steps as trusted
from .._trusted.checker.facts import Fact
from .._trusted.errors import Rejected
from .facts import consequence, is_needed
from .markup import literal
from .steps import Proof, Step


def words_for(home: str, suffix: str = "") -> Callable[..., str] | None:
    """The function for the checker's file `..FOLDER.rules.NAME` or `..FOLDER.statements.NAME`."""
    folder, kind, name = home.strip(".").split(".")
    module = f"{__package__}.{kind}.{folder}"
    return getattr(import_module(module), name + suffix, None) if find_spec(module) else None


def _argument(step: Step) -> str:
    home = trusted.RULES[step.rule]
    if words := words_for(home):
        # The step has passed. A refusal here is of some detail that the words wanted to show.
        with suppress(Rejected):
            return words(step)
    summary = (import_module(home, trusted.__package__).__doc__ or "").split("\n\n")[0]
    return f"The checker applied its rule {literal(f'{step.rule}: {summary}')}"


def _kind(step: Step) -> Any:
    """Steps of one kind differ only in their numbers."""
    inner = [x["rule"] for x in step.data.get("steps", ())]
    choices = [step.data.get(key) for key in ("form", "shape", "given", "loss")]
    points = [lo == hi for lo, hi in step.data.get("parameters", {}).values()]
    return step.rule, choices, points, set(inner)


def paragraphs(proof: Proof) -> str:
    def needed(step: Step) -> list[Fact]:
        return [x for x in step.added if is_needed(x, proof.statement, proof.known)]

    told: list[str] = []
    arguments: set[str] = set()
    for _, group in groupby(filter(needed, proof.steps), _kind):
        *earlier, last = group
        argument = _argument(last)
        facts = consequence([fact for step in (*earlier, last) for fact in needed(step)])
        if argument in arguments:
            argument = "The same argument as before applies again." if facts else ""
        elif earlier and ("steps" in last or _argument(earlier[0]) != argument):
            argument += f" The checker did this {len(earlier) + 1} times, with other numbers."
        arguments.add(argument)
        told.append(f"{argument} {facts}")
    return "\n\n".join(dict.fromkeys(told))
