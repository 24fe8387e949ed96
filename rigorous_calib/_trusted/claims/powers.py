"""Reads a bound as a power of eps, times a factor that is free of eps."""

from gmpy2 import mpq

from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.graph import Node
from ..intervals.ends import ONE
from .bound import EPS


def exponent(node: Node) -> mpq | None:
    """The a with node = f(K) eps^a for eps > 0, if the node has that form."""
    offset, terms = node.parts
    if offset or len(terms) != 1:
        return None
    term = terms[0][1]
    factors = term.args if isinstance(term.atom, Product) else (term,)
    moving = [x for x in factors if EPS.number in x.variables]
    if moving == [EPS]:
        return ONE
    if len(moving) == 1 and isinstance(moving[0].atom, Power) and moving[0].args == (EPS,):
        return moving[0].atom.p
    return None
