"""Builds nodes as a formula writes them. docs/certificate-format.md calls this the plain graph."""

from collections.abc import Iterable, Sequence

from gmpy2 import mpq

from .. import limits
from ..errors import Rejected, require
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.log import Log
from ..formulas.atoms.logsumexp import LogSumExp
from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.graph import Atom, Node, constant, in_order, make, scale
from ..formulas.unary import Unary
from ..intervals.ends import ONE, finite
from ..intervals.interval import point
from ..work import spend


def as_multiple(node: Node) -> tuple[mpq, Node]:
    """(c, x) with node = c x."""
    offset, terms = node.parts
    return terms[0] if offset == 0 and len(terms) == 1 else (ONE, node)


class Algebra:
    """Only flattens, and works out rational constants. A subclass may go on to rewrite."""

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        """A node that equals this one wherever it is defined. `args` are its own, as written."""
        return node

    def call(self, atom: Atom, *args: Node) -> Node:
        node = plain(atom, *args)
        return self.rewritten(node, args) if node.args else node

    def exp(self, u: Node) -> Node:
        return self.call(Exp(), u)

    def log(self, u: Node) -> Node:
        return self.call(Log(), u)

    def power(self, u: Node, p: mpq) -> Node:
        """u^p. Unless p is an integer, the caller must know that u >= 0."""
        size = max(abs(p.numerator), p.denominator)
        require(size <= limits.EXPONENT**2, "an exponent is too large")
        if p == 0 or p == 1:
            return u if p else constant(1)
        return self.call(Power.of(p), u)

    def multiply(self, *factors: Node) -> Node:
        spend(3 * len(factors), sum([factor.bits for factor in factors]))
        weight = ONE
        rest: list[Node] = []
        for factor in factors:
            if factor.rational is not None:
                weight *= factor.rational
            else:
                coefficient, x = as_multiple(factor)
                weight *= coefficient
                rest += x.args if isinstance(x.atom, Product) else [x]
        if len(rest) > 1:
            rest = [self.call(Product(), *rest)]
        return scale(weight, rest[0]) if rest else constant(weight)

    def maximum(self, entries: Iterable[Node]) -> Node:
        args = {x for u in entries for x in (u.args if isinstance(u.atom, Max) else [u])}
        numbers = [x.rational for x in args if x.rational is not None]
        largest = max(numbers, default=None)
        kept = in_order(x for x in args if x.rational in (None, largest))
        return kept[0] if len(kept) == 1 else self.call(Max(), *kept)

    def entmax(self, a: mpq, terms: Sequence[Node]) -> Node:
        raise Rejected("entmax needs the rule 'rewrite'")

    def sparsemax(self, terms: Sequence[Node]) -> Node:
        raise Rejected("sparsemax needs the rule 'rewrite'")

    def logsumexp(self, entries: Sequence[Node]) -> Node:
        return entries[0] if len(entries) == 1 else self.call(LogSumExp(), *entries)


def plain(atom: Atom, *args: Node) -> Node:
    """The atom at these arguments, or its value if it takes one constant to a rational."""
    value = args[0].rational if len(args) == 1 else None
    if value is not None and (
        atom.domain.lo <= value if isinstance(atom, Unary) else atom.is_typed
    ):
        spend(40, args[0].bits)
        values = atom.range([point(value)])
        if values.is_exact:
            return constant(finite(values.lo))
    return make(atom, in_order(args))
