"""Proposes a loss without the maximum that keeps a softmax stable, or one in q alone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from gmpy2 import mpq

from ..._trusted.calculus.univariate import T
from ..._trusted.errors import Rejected, require
from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.graph import Node, linear, walk
from ..._trusted.formulas.tree import REDUCTIONS, Formula, mentions, subformulas
from ..._trusted.intervals.ends import ONE
from ..._trusted.reading import Json
from ..._trusted.rewrites.standard import STANDARD, replace
from ..._trusted.separable.sums import COUNT, SHIFT, Y
from ..._trusted.spelling.rules.respell_sums import Shifted, free_indices, multiplied_out
from .trees import Place, formula_of, places, weighted


def _unused_index(loss: Formula) -> str:
    used = {x[1] for x in subformulas(loss) if type(x) is tuple and x[0] in REDUCTIONS}
    names = (letter + digit for digit, letter in product(("", *"123456789"), "kjilmn"))
    return next((name for name in names if name not in used), "z")


class _Writer:
    """Writes the variables of `Shifted` back: in q, or in s and its logsumexp."""

    def __init__(self, place: Place, sharpness: mpq, in_q: bool) -> None:
        self.shifted = Shifted(sharpness)
        self.node = self.shifted.part(place.part)
        self.sharpness = sharpness
        self.in_q = in_q
        self.k = _unused_index(place.loss)
        self.classes = {T: self.k, Y: min(free_indices(place.part), default="y")}
        self.maxima = dict(self.shifted.maxima.values())
        self.sums = {x: function for function, x in self.shifted.sums.items()}

    def formula(self, node: Node) -> Formula:
        if not self.in_q:  # Y and the sum of T now stand for scores
            b = self.sharpness
            changes = {Y: linear([(b, Y), (-b, SHIFT)])}
            if total := self.shifted.sums.get(T):
                changes[total] = linear([(b, total), (-b, STANDARD.multiply(COUNT, SHIFT))])
            node = multiplied_out(replace(node, changes))
        return formula_of(node, self._named)

    def _named(self, node: Node) -> Formula | None:
        if self.in_q and isinstance(node.atom, Exp):
            offset, terms = node.args[0].parts
            if offset == 0 and len(terms) == 1 and terms[0][1] in self.classes:
                q: Formula = ("q", self.classes[terms[0][1]])
                return q if terms[0][0] == 1 else ("^", q, terms[0][0])
        if node in self.classes:
            return ("log", ("q", self.classes[node])) if self.in_q else ("s", self.classes[node])
        if node is SHIFT:
            total = ("logsumexp", self.k, None, weighted([(self.sharpness, ("s", self.k))]))
            return weighted([(1 / self.sharpness, total)])
        if node is COUNT:
            return "K"
        if node in self.maxima:
            return self.maxima[node]
        if node in self.sums:
            require(self.in_q or self.sums[node] is T, "only a plain sum is written in s")
            return ("sum", self.k, None, formula_of(self.sums[node], self._named))
        return None


def _sharpnesses(part: Formula) -> list[mpq]:
    """1, and each b for which the part sums exp(b s_k)."""
    shifted = Shifted(ONE)
    with suppress(Rejected):
        shifted.part(part)
    exponents = [f.args[0] for f in shifted.sums if isinstance(f.atom, Exp)]
    rates = [u.parts[1][0][0] for u in exponents if u.is_affine]
    return [ONE, *(rate for rate in rates if rate > 0)]


def _expands(part: Formula) -> bool | None:
    for sharpness in _sharpnesses(part):
        with suppress(Rejected):
            Shifted(sharpness).part(part)
            return True
    return None


def _step(place: Place, new: Formula, sharpness: mpq) -> Json:
    return place.step("respell_sums", new) | {"sharpness": str(sharpness)}


def _is_affine_in_scores(writer: _Writer) -> bool:
    """Whether no score lies under another function. Such a part is best written in s."""
    parts = [x for x in walk([writer.node]) if x not in writer.maxima]
    return not any(isinstance(x.atom, Exp) or writer.sums.get(x, T) is not T for x in parts)


def without_maxima(loss: Formula) -> Iterator[Json]:
    """Steps that drop a maximum over the classes which cancels."""
    for place in places(loss, _expands) if mentions(loss, "largest") else ():
        for sharpness in _sharpnesses(place.part) if mentions(place.part, "largest") else ():
            with suppress(Rejected):
                writer = _Writer(place, sharpness, in_q=False)
                if set(writer.maxima) - set(walk([writer.node])):
                    writer.in_q = sharpness == 1 and not _is_affine_in_scores(writer)
                    yield _step(place, writer.formula(writer.node), sharpness)


def in_probabilities(loss: Formula) -> Iterator[Json]:
    """Steps that write a part which mentions s in q alone."""
    for place in places(loss, _expands):
        if mentions(place.part, "s"):
            with suppress(Rejected):
                writer = _Writer(place, ONE, in_q=True)
                if not mentions(new := writer.formula(writer.node), "s"):
                    yield _step(place, new, ONE)


def in_scores(loss: Formula) -> Iterator[Json]:
    """The step that writes a cross-entropy as logsumexp(s) less a linear function."""
    place = Place(loss, ())
    for sharpness in _sharpnesses(loss):
        with suppress(Rejected):
            writer = _Writer(place, sharpness, in_q=False)
            if _is_affine_in_scores(writer):
                yield _step(place, writer.formula(writer.node), sharpness)
