"""A loss with its class count, target, decoder and number of scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .._trusted import limits
from .._trusted.errors import InputError, Rejected
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.problem.problem import Classes, Problem
from .._trusted.rewrites.atoms.entmax import WithSparseMaxima
from .._trusted.targets.expansion import in_scores
from .._trusted.targets.problem import MOST_OUTCOMES, MOST_SCORES, Costs, Decreasing, TargetProblem
from . import build, decoders, numbered
from .calls import Use
from .expressions import Reader
from .losses import Loss, as_typed, checked
from .numbered import Sizes
from .syntax import parse_expression, pointing_into
from .targets import Target, constant, read_target, zero_one

Option = tuple[Any, Mapping[str, Formula]]  # with the parameters that it may name


@dataclass(frozen=True)
class Posed:
    name: str  # of the loss, as it was typed
    problem: Problem
    warnings: list[str]


def _option(given: object, uses: tuple[Use, ...], key: str) -> Option:
    """What the user gave, or else what the loss's catalogue entries bring, or None."""
    own = [(getattr(use.entry, key), use.values) for use in uses if getattr(use.entry, key)]
    if given is not None or not own:
        return given, {}
    if any(option != own[0] for option in own):
        raise InputError(f"the parts of this loss each bring their own {key}: choose with --{key}")
    return own[0]


def _dim(option: Option, outcomes: int) -> int:
    if option[0] is None:
        return outcomes
    text = str(option[0])
    with pointing_into(text, "the number of scores"):
        dim = constant(Reader(text), parse_expression(text), option[1], outcomes)
    if not (dim.denominator == 1 and dim >= 1):
        raise InputError(f"the number of scores must be a whole number, 1 or more, not {dim}")
    if dim > MOST_SCORES and dim != outcomes:
        raise InputError(f"there can be at most {MOST_SCORES} scores, not {dim}")
    return int(dim)


def _decoder(option: Option, target: Target, sizes: Sizes, loss: Loss) -> tuple[Formula, ...]:
    given, values = option
    if given is not None:
        decoder = decoders.read_decoder(given, sizes, isinstance(loss.scores, Decreasing), values)
    elif target.sets and sizes.dim == sizes.outcomes:
        decoder = tuple(decoders.sums(target.sets))
    else:
        decoder = tuple(decoders.entries("s", sizes.dim))
    if len(decoder) != len(target.costs):
        name = "the decoder" if given else "the default decoder, argmax(s),"
        raise InputError(
            f"{name} chooses among {len(decoder)} actions, but the target has "
            f"{len(target.costs)}. There are {sizes.dim} scores: change --decode or --dim"
        )
    return decoder


def _require_usable(problem: TargetProblem) -> None:
    if problem.target.largest_regret == 0:
        raise InputError("every action has the same costs, so no prediction is ever wrong")
    try:
        in_scores(problem, (1,) * problem.classes, WithSparseMaxima())
        Problem.from_json(problem.to_json())
    except Rejected as reason:
        raise InputError(f"cannot pose this problem: {reason}") from None


def _written_out(loss: Loss, sizes: Sizes) -> Formula:
    if loss.sums_to_k:
        sizes.require_k_scores()
    for use in loss.uses:
        if sizes.dim != sizes.outcomes and not use.entry.dim and tree.mentions(use.formula, "K"):
            raise InputError(
                f"{use.entry.name} takes K = {sizes.outcomes} for the number of scores, but "
                f"there are {sizes.dim}: write its formula out, with the number that you mean"
            )
    if numbered.is_numbered(loss.formula) or sizes.dim != sizes.outcomes:
        return checked(build.name_indices(sizes.loss(loss.formula)))
    return checked(loss.formula)


def _too_many(classes: Classes) -> InputError:
    what = "a target, a decoder or a number of scores of its own, or decreasing scores"
    if classes == "all":
        return InputError(f"-K all needs the 0-1 target with argmax, and this problem has {what}")
    return InputError(f"there can be at most {MOST_OUTCOMES} outcomes, not {classes}, with {what}")


def _problem(loss: Loss, classes: Classes, target: Option, decode: Option, dim: Option) -> Problem:
    is_plain = all(x[0] is None for x in (target, decode, dim))
    is_plain = is_plain and not isinstance(loss.scores, Decreasing)
    if is_plain and not numbered.is_numbered(loss.formula):
        return Problem(checked(loss.formula), loss.scores, classes)
    if classes == "all" or classes > limits.EXPANDED_CLASSES:
        raise InputError(numbered.NEEDS_A_COUNT) if is_plain else _too_many(classes)
    usual = zero_one(classes)
    read = Target(usual) if target[0] is None else read_target(target[0], classes, target[1])
    if classes > MOST_OUTCOMES and read.costs != usual:
        raise _too_many(classes)
    sizes = Sizes(classes, _dim(dim, classes), read.costs)
    decoder, formula = _decoder(decode, read, sizes, loss), _written_out(loss, sizes)
    is_argmax = sizes.dim == classes and list(decoder) == decoders.entries("s", classes)
    if read.costs == usual and is_argmax and not isinstance(loss.scores, Decreasing):
        return Problem(formula, loss.scores, classes)
    if classes > MOST_OUTCOMES:
        raise _too_many(classes)
    costs = Costs(read.costs)
    problem = TargetProblem(
        formula, loss.scores, classes=classes, target=costs, decoder=decoder, dim=sizes.dim
    )
    _require_usable(problem)
    return problem


def read_problem(
    loss: str | Callable[..., Any],
    classes: Classes,
    scores: str | None = None,
    target: object = None,
    decode: object = None,
    dim: object = None,
) -> Posed:
    """The 0-1 target with argmax gives the ordinary problem, however it is spelt."""
    read = as_typed(loss, scores)
    given = {"target": target, "decode": decode, "dim": dim}
    options = (_option(value, read.uses, key) for key, value in given.items())
    return Posed(read.name, _problem(read, classes, *options), read.warnings)
