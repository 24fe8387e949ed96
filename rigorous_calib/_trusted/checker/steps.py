"""A step names a rule: a function from the step and the facts so far to new facts."""

from contextvars import Context
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .. import reading
from ..errors import require
from ..problem.problem import Problem
from ..reading import Json
from .facts import Facts


def _homes(kind: str) -> dict[str, str]:
    """Each file FOLDER/kind/NAME.py, by its name. None is loaded until a certificate names it."""
    files = sorted(Path(__file__).parents[1].glob(f"*/{kind}/[a-z]*.py"))
    return {file.stem: f"..{file.parents[1].name}.{kind}.{file.stem}" for file in files}


RULES = _homes("rules")
STATEMENTS = _homes("statements")


def in_scope(homes: dict[str, str], name: Json, problem: Problem) -> ModuleType:
    # In a context of its own, so that the first step to load a file does not pay for that.
    module = Context().run(import_module, homes[reading.choice(name, homes)], __package__)
    module.SCOPE.require(problem, name)
    return module


def after(known: Facts, step: Json, *grow: object) -> Facts:
    require(type(step) is dict, "a step of the proof is not an object")
    return known.adding(in_scope(RULES, step.get("rule"), known.problem).apply(step, known, *grow))
