"""A loss as the user gave it: its formula, its score set, and any doubt about its signs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq

from .._trusted.errors import InputError, Rejected
from .._trusted.expansion.expansion import Expansion
from .._trusted.families.ranges import Ranges
from .._trusted.formulas import tree
from .._trusted.formulas.graph import constant, variable
from .._trusted.formulas.ranges import span
from .._trusted.formulas.tree import Formula
from .._trusted.problem.scores import ScoreSet
from .._trusted.rewrites.standard import STANDARD as algebra
from .._trusted.targets.problem import Decreasing
from .._trusted.words.formulas import show
from . import build, numbered, symbols
from .calls import Use
from .expressions import Reader
from .parameters import leaves_of, require_defined_throughout, require_needs
from .scope import Scope
from .syntax import pointing_into
from .values import read_scores

_NEAR_ZERO = mpq(1, 2**20)
_EXAMPLES = "llw(exp), softmax or logsumexp(s) - s[y]"


@dataclass(frozen=True)
class Loss:
    name: str
    formula: Formula
    scores: ScoreSet
    warnings: list[str]
    phi: Formula | None  # if the loss is written with one family
    uses: tuple[Use, ...] = ()
    sums_to_k: bool = False  # the limits of a sum name K


def _decreases_at_zero(phi: Formula) -> bool:
    try:
        node = Expansion(algebra, {"t": variable(0), "K": constant(3)}).node(phi)
        return bool(span(node, -_NEAR_ZERO).lo > span(node, _NEAR_ZERO).hi)
    except Rejected:  # phi has no value there, which the check of admissibility reports
        return False


def _mirrored(phi: Formula) -> Formula:
    return build.compose(phi, build.negate("t"))


def _sign_warnings(uses: list[Use]) -> list[str]:
    # Beside a psi, phi is no margin function and may well decrease.
    margins = [u.functions["phi"] for u in uses if u.functions.keys() & {"phi", "psi"} == {"phi"}]
    return [
        f"phi(t) = {show(phi)} decreases at 0, and is used as typed. Here phi increases, as in "
        f"max(0, 1 + t); if you follow the opposite convention, write {show(_mirrored(phi))}"
        for phi in dict.fromkeys(margins)
        if _decreases_at_zero(phi)
    ]


def _default_scores(uses: list[Use]) -> str:
    defaults = sorted({use.entry.scores for use in uses}) or ["real"]
    if len(defaults) > 1:
        sets = " and ".join(defaults)
        raise InputError(f"the parts of this loss have the score sets {sets}: choose with --scores")
    return defaults[0]


def checked(formula: Formula, ranges: Ranges = ()) -> Formula:
    """The formula, if a statement can hold it."""
    if numbered.is_numbered(formula):
        raise InputError(numbered.NEEDS_A_COUNT)
    try:
        tree.from_json(tree.to_json(formula), "K y", leaves_of(ranges))
    except Rejected as error:
        raise InputError(f"cannot use the loss: {error}") from None
    return formula


def read_loss(
    loss: str | Callable[..., Any], scores: str | None = None, ranges: Ranges = ()
) -> Loss:
    """A loss for the 0-1 target with argmax, at any class count."""
    read = as_typed(loss, scores, ranges)
    for entry in (use.entry for use in read.uses if use.entry.decode or use.entry.target):
        raise InputError(f"{entry.name} has its own target or decoder, and this needs the 0-1 one")
    if isinstance(read.scores, Decreasing):
        raise InputError("decreasing scores need a decoder, and this needs argmax on its own")
    require_defined_throughout(checked(read.formula, ranges), ranges)
    return read


def as_typed(loss: str | Callable[..., Any], scores: str | None, ranges: Ranges = ()) -> Loss:
    """Its formula may still hold the operations of numbered.py."""
    uses: list[Use] = []
    sums_to_k, leaves = False, leaves_of(ranges)
    if callable(loss):
        formula = build.name_indices(symbols.trace_loss(loss, leaves), taken=leaves)
        name = "the Python function" if numbered.is_numbered(formula) else show(formula)
    elif isinstance(loss, str) and loss.strip():
        with pointing_into(loss, "the loss"):
            reader = Reader(loss, leaves)
            formula = build.name_indices(reader.whole(Scope.of("loss")), taken=leaves)
        require_needs(reader.needs, ranges)
        name, uses = " ".join(loss.split()), reader.uses
        sums_to_k = reader.sums_to_k
    else:
        raise InputError(f"a loss is a Python function, or text such as {_EXAMPLES}")
    score_set = read_scores(_default_scores(uses) if scores is None else scores)
    phi = uses[0].functions.get("phi") if len(uses) == 1 else None
    return Loss(name, formula, score_set, _sign_warnings(uses), phi, tuple(uses), sums_to_k)
