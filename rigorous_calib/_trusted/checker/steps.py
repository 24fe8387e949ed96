"""A proof is a list of steps. Each names a rule, which checks it and records what follows."""

import pkgutil
from importlib import import_module

from .. import reading
from ..errors import require
from ..problem.problem import Problem
from ..reading import Json
from . import rules
from .facts import Knowledge

RULES = sorted(module.name for module in pkgutil.iter_modules(rules.__path__))


def extend(known: Knowledge, steps: Json) -> Knowledge:
    for step in reading.array(steps):
        require(type(step) is dict, "a step of the proof is not an object")
        name = reading.choice(step.get("rule"), RULES)
        import_module(f"{rules.__name__}.{name}").apply(step, known)
        if name not in known.rules:
            known.rules.append(name)
    return known


def derive(problem: Problem, steps: Json) -> Knowledge:
    """Everything that the steps establish about the problem. Raises Rejected on a bad step."""
    return extend(Knowledge(problem), steps)
