"""Where a statement is about something other than the loss as written, and how it is read then."""

from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ..checker.facts import Knowledge
from ..errors import Rejected
from ..formulas import tree
from ..formulas.tree import Formula
from ..pointwise.model import Model, one_each
from ..pointwise.rules.admissible import undefined_part
from ..problem.problem import Problem
from ..reading import Json
from ..separable.terms import recognised
from ..theorems.forms import serves_two_classes

# These words are a part of the format: stored statements repeat them.
SOFTMAX = "the loss in the coordinates t = softmax(b s)"
FREE_SUM = "each coordinate free in (0, 1), with a multiple of their sum added to the loss"
FIXED_K = "two classes with this K's psi and phi, in place of the loss at K = 2"
SIMPLIFIED = "the loss after simplification, which as written may be undefined on the ray"
CHOSEN = "each entry as its chosen branch alone, since another may be undefined"

# The paper defines these by the pseudo-risk of two classes.
_OF_TWO_CLASSES = {f"condition{n}" for n in (2, 3, 4, 6, 7, 8)}
_OF_TWO_CLASSES |= {"zeta", "theorem_3_9", "theorem_3_10"}
_OF_THE_FORM = _OF_TWO_CLASSES | {"condition1", "order_preserving"}


def _has_same_binary_form(known: Knowledge) -> bool:
    with suppress(Rejected):
        return serves_two_classes(known)
    return False


def _of_conditions(names: set[str], known: Knowledge) -> list[str]:
    found = [SIMPLIFIED] * ("assumption2" in names and known.undefined_on_ray is not None)
    if names & _OF_THE_FORM:
        form = recognised(known, known.problem.classes).form
        found += [SOFTMAX] * (form.sharpness is not None)
        on_simplex = form.sharpness is not None or known.problem.scores.total is not None
        found += [FREE_SUM] * (on_simplex and form.total is None)
    if names & _OF_TWO_CLASSES and not _has_same_binary_form(known):
        found.append(FIXED_K)
    return found


def _has_partial_part(formula: Formula) -> bool:
    return tree.mentions(formula, "log") or tree.mentions(formula, "^")


def _with_every_branch(formula: Formula) -> Formula:
    """The same function, written so that each branch with a log or a power is evaluated."""
    formula = tree.map_operands(formula, _with_every_branch)
    if type(formula) is not tuple or formula[0] != "entry":
        return formula
    partial = filter(_has_partial_part, tree.operands(formula))
    return ("+", formula, *(("*", mpq(0), x) for x in partial))


def _has_defined_branches(problem: Problem) -> bool:
    """Whether the branches that are not chosen need nothing more than the loss does."""
    parts = [x for x in tree.subformulas(problem.loss) if type(x) is tuple]
    lengths = {len(tree.operands(x)) for x in parts if x[0] == "entry"}
    if not lengths:
        return True
    numbers = [i for x in parts for i in tree.indices(x) if type(i) is int]
    if len(lengths) > 1 or max(numbers, default=0) >= min(lengths):
        return False
    if not any(x[0] == "entry" and _has_partial_part(x) for x in parts):
        return True
    with suppress(Rejected):
        counts = one_each(min(lengths))
        whole = Model(replace(problem, loss=_with_every_branch(problem.loss)), counts)
        for needed in Model(problem, counts).expansion.obligations:
            del whole.expansion.obligations[needed]
        return undefined_part(whole, whole.box()) is None
    return False


def reading_of(statement: dict[str, Json], known: Knowledge) -> str | None:
    """For a statement that follows from the facts. None if it needs no reading."""
    names = {*statement.get("verdicts", ()), *statement.get("values", ())}
    names |= {statement["claim"]} if "claim" in statement else set()
    # A quantity with no known enclosure is stated with no bounds.
    names &= {"assumption2", *known.properties, *(key[0] for key in known.values)}
    found = _of_conditions(names, known) + [CHOSEN] * (not _has_defined_branches(known.problem))
    return "; ".join(found) or None
