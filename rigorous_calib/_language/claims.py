"""Claims: a bound on delta_max, or a property by name."""

from dataclasses import dataclass
from difflib import get_close_matches

from .._trusted.claims.statements.claim import RELATIONS
from .._trusted.errors import InputError
from .._trusted.families.ranges import Ranges
from .._trusted.formulas.tree import Formula
from .expressions import Reader
from .parameters import leaves_of
from .refusals import Misread
from .scope import Scope
from .syntax import Syntax, parse, pointing_into, start

_PROPERTIES = ("calibrated", "condition7", "condition8")
_FORM = f"a claim is a bound such as delta_max >= eps^2/2, or one of {', '.join(_PROPERTIES)}"


@dataclass(frozen=True)
class Claim:
    name: str  # "bound" (from below), "upper_bound", "equality", or one of the properties
    bound: Formula | None
    text: str


def _is_delta_max(node: Syntax) -> bool:
    if node.data not in ("name", "call") or node.children[0].lower() != "delta_max":
        return False
    if [(x.data, x.children) for x in node.children[1:]] not in ([], [("letter", ["eps"])]):
        reason = "write delta_max or delta_max(eps), and give a value of eps separately (--eps)"
        raise Misread(reason, start(node.children[1]))
    return True


def _bound(text: str, ranges: Ranges) -> tuple[str, Formula]:
    """The name of the relation, and the side that is not delta_max."""
    left, relation, right = parse(text)
    names = {sign: name for name, sign in RELATIONS.items()}
    if not _is_delta_max(left):
        if not _is_delta_max(right):
            raise Misread("delta_max stands alone, as in delta_max >= eps^2/2", start(left))
        right = left
        names[">="], names["<="] = names["<="], names[">="]
    if relation in (">", "<"):
        reason = (
            "a strict bound cannot be claimed: write >= or <=, or `calibrated` for delta_max > 0"
        )
        raise Misread(reason, start(relation))
    if relation not in names:
        raise Misread(_FORM, start(relation))
    return names[relation], Reader(text, leaves_of(ranges)).read(right, Scope.of("bound"))


def read_claim(text: str, ranges: Ranges = ()) -> Claim:
    if not isinstance(text, str):
        raise InputError(_FORM)
    name = "".join(text.lower().replace("_", "").split())
    if name in _PROPERTIES:
        return Claim(name, None, name)
    with pointing_into(text, "the claim"):
        if close := get_close_matches(name[:40], _PROPERTIES, 1, 0.8):
            raise Misread(f"did you mean {close[0]}? In general, {_FORM}", 0)
        if not name or len(parse(text)) == 1:
            raise Misread(_FORM, 0)
        return Claim(*_bound(text, ranges), " ".join(text.split()))


def read_shape(text: str, ranges: Ranges = ()) -> Formula:
    """A bound without its constant, such as eps^2."""
    if not isinstance(text, str) or not text.strip():
        raise InputError('a shape is a formula in eps and K, such as "eps^2" or "eps/K"')
    with pointing_into(text, "the shape"):
        if len(sides := parse(text)) > 1:
            raise Misread("a shape is only the right side, such as eps^2", start(sides[1]))
        return Reader(text, leaves_of(ranges)).read(sides[0], Scope.of("bound"))
