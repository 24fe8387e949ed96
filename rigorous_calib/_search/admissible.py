"""Shows that a loss is defined and bounded below, or says why it is refused."""

import numpy as np
from gmpy2 import mpq

from .._trusted.checker.boxes import Box
from .._trusted.checker.model import Model
from .._trusted.checker.rules.admissible import undefined_part
from .._trusted.errors import InputError, Rejected
from .._trusted.formulas.text import show
from .._trusted.formulas.tree import is_symmetric
from .._trusted.intervals.ends import is_finite
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .budget import Budget
from .risk.branching import middle
from .risk.oracles import Oracle, oracle_for

_DOMAIN_DEPTH, _DOMAIN_BOXES = 24, 2000


class NotShown(InputError):
    """The loss may be admissible, but no proof of that was found."""


def _domain(model: Model) -> Json:
    entries: Json = []
    pending: list[tuple[Box, int]] = [(model.box(), 0)]
    while pending:
        box, depth = pending.pop()
        part = undefined_part(model, box)
        if part is None:
            entries.append([])
            continue
        used = sorted(part.argument.variables)
        if not used or depth > _DOMAIN_DEPTH or len(entries) > _DOMAIN_BOXES:
            fix = (
                'Restrict the scores (such as --scores positive or --scores "[0,1]"), or change it'
            )
            raise InputError(
                f"{show(part.formula)} is undefined, or cannot be shown to be defined, where the scores "
                f"are {model.problem.scores}: its argument must be {part.need}. {fix}."
            )
        k = used[depth % len(used)]
        level = middle(box.difference(k, model.size))
        entries.append([k, model.size, str(level)])
        pending += [(half, depth + 1) for half in reversed(box.halves(k, model.size, level))]
    return entries


def _least(oracle: Oracle, y: int) -> Json:
    model = oracle.model
    p = tuple(mpq(int(k == y)) for k in range(model.size))
    if is_finite(model.risk.on_box(p, model.box(), [])):
        return [[]]
    (least,) = oracle.minimise([p], None, 1e-6 * oracle.solver(None).scale)
    if not is_finite(least.bound) and not oracle.exact:
        oracle.prove(p, None, least, mpq(-(10**100)), Budget(), 200)
    if is_finite(least.bound):
        return least.proof
    way_out = 'Bound the scores (such as --scores "[-1,1]"), or change the loss.'
    where = f"for K = {model.size} and scores that are {model.problem.scores}"
    if oracle.convex or np.abs(least.x).max() > 1e6:
        raise InputError(
            f"The loss {show(model.problem.loss)} has no lower bound {where}. {way_out}"
        )
    raise NotShown(
        f"No lower bound of the loss {show(model.problem.loss)} was found {where}. {way_out}"
    )


def admissible_step(problem: Problem) -> Json:
    try:
        domain = _domain(Model(problem, [1] * int(problem.classes)))
        oracle = oracle_for(problem)
        classes = range(1 if is_symmetric(problem.loss) else oracle.model.size)
        least = [_least(oracle, y) for y in classes]
    except Rejected as reason:
        raise InputError(f"The loss cannot be used with K = {problem.classes}: {reason}.") from None
    except OverflowError:
        raise InputError("The loss has constants past 1e300; rescale it.") from None
    view = oracle.model.view
    return {
        "rule": "admissible",
        "classes": problem.classes,
        "view": view,
        "domain": domain,
        "least": least,
    }
