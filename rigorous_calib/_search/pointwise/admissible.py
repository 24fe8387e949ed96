"""Shows that a loss is defined and bounded below, or says why it is refused."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

from gmpy2 import mpq

from ..._format.leaves import PLAIN, cut
from ..._trusted import limits
from ..._trusted.calculus.univariate import inner_point
from ..._trusted.errors import InputError, Rejected
from ..._trusted.expansion.rules.admissible import undefined_part
from ..._trusted.intervals.ends import is_finite
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.graphs import one_each
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..._trusted.words.formulas import show
from ..budget import Budget
from ..draft import FEW_CLASSES, Draft, has_cover
from ..separable import admit_separable
from ..theorems.move.readings import admissible_coupled
from .branching import middle
from .models import model_of
from .oracles import Oracle, oracle_for

NO_RULE = "no rule shows that this loss is defined and bounded below for so many classes"
_DOMAIN_DEPTH = 24
_DOMAIN_BOXES = 2000


def _domain(model: Model) -> Json:
    entries: Json = []
    pending: list[tuple[Box, int]] = [(model.box(), 0)]
    while pending:
        box, depth = pending.pop()
        part = undefined_part(model, box)
        if part is None:
            entries.append({})
            continue
        used = sorted(part.argument.variables)
        deepest = _DOMAIN_DEPTH if model.dim <= limits.COVER_CLASSES else -1
        if not used or depth > deepest or len(entries) > _DOMAIN_BOXES:
            fix = (
                'Restrict the scores (such as --scores positive or --scores "[0,1]"), or change it'
            )
            raise InputError(
                f"{show(part.formula)} is undefined, or cannot be shown to be defined, where "
                f"the scores are {model.problem.scores}: its argument must be {part.need}. {fix}."
            )
        k = used[depth % len(used)]
        level = middle(box.difference(k, model.dim))
        entries.append(cut(k, model.dim, level))
        pending += [(half, depth + 1) for half in reversed(box.halves(k, model.dim, level))]
    return entries


def rays(problem: Problem) -> Iterator[Json]:
    """Steps that may show the loss to tend to minus infinity."""
    scores = problem.scores
    for classes in (2, 3) if problem.classes == "all" else (problem.classes,):
        if classes <= limits.COVER_CLASSES:
            level = scores.centre(classes)
            start = [str(inner_point(scores.lo, scores.hi) if level is None else level)] * classes
            pairs = [*permutations((1, 0, -1), 2), (1, 1), (-1, -1)]
            for label, pair in product((0, 1), pairs):
                direction = [*map(str, pair), *["0"] * (classes - 2)]
                ray = {"scores": start, "direction": direction}
                yield {"rule": "unbounded", "classes": classes, "label": label} | ray


def _least(oracle: Oracle, y: int) -> Json:
    model = oracle.model
    p = tuple(mpq(int(k == y)) for k in range(model.size))
    if is_finite(model.risk.on_box(p, model.box(), [])):
        return PLAIN
    (least,) = oracle.minimise([p], None, 1e-6 * oracle.solver(None).scale)
    if not is_finite(least.bound) and not oracle.exact:
        oracle.prove(p, None, least, mpq(-(10**100)), Budget(), 200)
    if is_finite(least.bound):
        return least.proof
    way_out = 'Bound the scores (such as --scores "[-1,1]"), or change the loss.'
    where = f"for K = {model.size} and scores that are {model.problem.scores}"
    is_shown = Draft.of(model.problem).first(rays(model.problem), Budget())
    lacks = "no lower bound" if is_shown else "no lower bound that could be found"
    raise InputError(f"The loss {show(model.problem.loss)} has {lacks} {where}. {way_out}")


def admissible_step(problem: Problem) -> Json:
    try:
        domain = _domain(model_of(problem, one_each(problem.classes)))
        oracle = oracle_for(problem)
        classes = range(1 if problem.is_symmetric else oracle.model.size)
        least = [_least(oracle, y) for y in classes]
    except Rejected as reason:
        raise InputError(f"The loss cannot be used with K = {problem.classes}: {reason}.") from None
    except OverflowError:
        raise InputError("The loss has constants past 1e300; rescale it.") from None
    view = oracle.model.graph.view
    return {
        "rule": "admissible",
        "classes": problem.classes,
        "view": view,
        "domain": domain,
        "least": least,
    }


def _admit_by_form(draft: Draft, classes: Classes) -> bool:
    if not draft.problem.is_zero_one:
        return False
    admit_separable(draft, classes)
    steps = ({"rule": "termwise"}, {"rule": "relative", "classes": classes})
    if not (draft.is_admissible(classes) or any(map(draft.accepts, steps))):
        draft.add(admissible_coupled(draft.problem.with_classes(classes)))
    return draft.is_admissible(classes)


def _unless_overrun(draft: Draft) -> None:
    """The loss is not to blame if a proof for it was only too costly to check."""
    if draft.overrun:
        raise draft.overrun


def admit(draft: Draft, classes: Classes) -> bool:
    """Show that the loss is defined and bounded below. For a few classes, failure is bad input."""
    if draft.is_admissible(classes):
        return True
    if not has_cover(classes):
        if _admit_by_form(draft, classes):
            return True
        if classes == "all" or classes > limits.COVER_CLASSES:
            return False
    try:
        draft.add([admissible_step(draft.problem.with_classes(classes))])
    except InputError:
        if not _admit_by_form(draft, classes):
            _unless_overrun(draft)
            raise
    return True


def admits(draft: Draft, classes: Classes) -> bool:
    """The same, but failure is only noted."""
    with suppress(InputError):
        if draft.is_admissible(classes) or _admit_by_form(draft, classes) or admit(draft, classes):
            return True
    draft.obstacle = "the loss was not shown to be defined and bounded below"
    return False


def require_admissible(draft: Draft) -> None:
    if not admit(draft, draft.problem.classes):
        _unless_overrun(draft)
        admit(draft.fork(), 2 if draft.problem.classes == "all" else 3)
        raise InputError(f"{NO_RULE.capitalize()}. Give at most {FEW_CLASSES} classes.")
