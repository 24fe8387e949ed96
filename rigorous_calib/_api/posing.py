"""From the arguments that every searching call shares to the problem that they pose."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from .._language import Posed, read_classes, read_loss, read_parameters, read_problem
from .._language.spreadsheets import Spreadsheet
from .._search.targets.actions import never_best, never_chosen
from .._trusted.errors import InputError
from .._trusted.problem.problem import Problem
from .._trusted.targets.problem import TargetProblem
from .files import read_bytes

Target = Any  # text, the path of a .csv file, a nested list or an array
Parameters = Any  # such as {"gamma": [0, 5]}, or "gamma in [0,5]"
Decoder = str | Callable | None

ONLY_ZERO_ONE = "delta_binary is defined only for the 0-1 target with argmax, and this is another"
_MOST_FILE_BYTES = 100_000


def is_file(target: Target) -> bool:
    is_named = isinstance(target, str) and target.strip().lower().endswith(".csv")
    return is_named or isinstance(target, os.PathLike)


def _loaded(target: Target) -> Target:
    if not is_file(target):
        if isinstance(target, str) and re.search(r"\.[A-Za-z]{3,4}\s*$", target):
            raise InputError(
                f"{target} looks like a file, but costs are read only from a .csv file"
            )
        return target
    data = read_bytes(target)
    if len(data) > _MOST_FILE_BYTES:
        raise InputError(f"{target} has over {_MOST_FILE_BYTES} bytes, too many for its costs")
    try:
        return Spreadsheet(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{target} is not UTF-8 (byte {error.start}); save it as UTF-8") from None


def pose(
    loss: str | Callable,
    classes: int | str,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | str | None = None,
    parameters: Parameters = None,
) -> Posed:
    if ranges := read_parameters(parameters):
        if any(x is not None for x in (target, decode, dim)):
            raise InputError("a range of a parameter needs the 0-1 target with argmax")
        read = read_loss(loss, scores, ranges)
        problem = Problem(read.formula, read.scores, read_classes(classes), parameters=ranges)
        return Posed(read.name, problem, read.warnings)
    return read_problem(loss, read_classes(classes), scores, _loaded(target), decode, dim)


def _idle_actions(problem: Problem) -> Iterator[str]:
    if isinstance(problem, TargetProblem):
        for action in never_chosen(problem):
            yield f"no scores select action {action} (counting from 0)"
        for action in never_best(problem):
            yield f"action {action} (counting from 0) is never best, whatever the distribution"


def warn_about(posed: Posed) -> None:
    """Called by a public function, once all its arguments are known to be usable."""
    for warning in (*posed.warnings, *_idle_actions(posed.problem)):
        warnings.warn(warning, stacklevel=3)
