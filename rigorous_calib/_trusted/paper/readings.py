"""Where a statement is about something other than the loss as written, and how it is read then."""

from contextlib import suppress
from dataclasses import dataclass

from gmpy2 import mpq

from .. import reading
from ..checker.facts import Fact, Facts
from ..claims.facts import properties, values
from ..errors import Rejected, require
from ..formulas.tree import Formula, mentions
from ..problem.problem import Classes
from ..reading import Json
from ..separable.terms import recognised
from ..theorems.forms import serves_two_classes

# These words are a part of the format: stored statements repeat them.
SOFTMAX = "the loss in the coordinates t = softmax(b s)"
FREE_SUM = "each coordinate free in (0, 1), with a multiple of their sum added to the loss"
SHIFTED = "the decoupled loss of which this one is the least over a common shift"
FIXED_K = "two classes with this K's psi and phi, in place of the loss at K = 2"
SIMPLIFIED = "the loss after simplification, which as written may be undefined on the ray"

# The paper defines these by the pseudo-risk of two classes.
_OF_TWO_CLASSES = {f"condition{n}" for n in (2, 3, 4, 6, 7, 8)}
_OF_TWO_CLASSES |= {"zeta", "theorem_3_9", "theorem_3_10"}
_OF_THE_FORM = _OF_TWO_CLASSES | {"condition1", "order_preserving"}


@dataclass(frozen=True)
class UndefinedOnRay(Fact):
    """This part of the loss was not shown to be defined on the ray that refutes Assumption 2."""

    part: Formula


def _has_same_binary_form(known: Facts) -> bool:
    with suppress(Rejected):
        return serves_two_classes(known)
    return False


def readings_of(stated: set[str], known: Facts) -> list[str]:
    """For verdicts and quantities that follow from the facts."""
    require(known.problem.stated is None, "the paper's conditions are read from the stated formula")
    # A quantity with no known enclosure is stated with no bounds.
    names = stated & {"assumption2", *properties(known), *(key[0] for key in values(known))}
    found = [SIMPLIFIED] * ("assumption2" in names and bool(known.every(UndefinedOnRay)))
    if names & _OF_THE_FORM:
        form = recognised(known, known.problem.classes).form
        found += [SOFTMAX] * (form.sharpness is not None)
        on_simplex = form.sharpness is not None or known.problem.scores.total is not None
        is_shifted = any(mentions(known.problem.loss, op) for op in ("sparsemax", "entmax"))
        found += [SHIFTED] if is_shifted else [FREE_SUM] * (on_simplex and form.total is None)
    if names & _OF_TWO_CLASSES and not _has_same_binary_form(known):
        found.append(FIXED_K)
    return found


def distribution_of(value: dict[str, Json], classes: Classes) -> tuple[mpq, ...]:
    """`at` lists the first classes. Any others have probability 0."""
    p = reading.rationals(value["at"])
    require(bool(p) and min(p) >= 0 and sum(p) == 1, "the probabilities are not a distribution")
    require(classes == "all" or len(p) <= classes, "'at' has more entries than there are classes")
    return p
