"""Where the coordinates and the sums of a coupled loss lie, and goals about F there."""

from collections import Counter
from collections.abc import Sequence

from ...calculus.univariate import T
from ...formulas.atoms.exp import Exp
from ...formulas.atoms.power import Power
from ...formulas.atoms.product import Product
from ...formulas.graph import Node, add, variable, walk
from ...inequalities.bounds import times_power
from ...inequalities.derivatives import partial
from ...inequalities.goals import Above, Goal
from ...inequalities.spans import Enclosures, Span
from ...intervals.ends import INF, NEG_INF, ONE, ZERO, End
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ...separable.sums import COUNT, SHIFT, Y
from .coupled import MOST_SUMS, Coupled
from .hypotheses import Hypothesis, count_less, signs

ANY, FINITE = Span(NEG_INF, INF), Span.open(NEG_INF, INF)


def others(total: Node) -> Node:
    """The variable for what the other classes add to a sum."""
    return variable(total.number + MOST_SUMS)


def share(total: Node) -> Node:
    """The variable for the share of class y in a sum."""
    return variable(total.number + 2 * MOST_SUMS)


def exponent(form: Coupled, total: Node) -> Node | None:
    """u, if the sum has the term exp(u) with u rising, and the loss is not linear in it."""
    term = form.sums[total]
    if isinstance(term.atom, Exp) and total.variables <= partial(form.loss, total).variables:
        return term.args[0] if (partial(term.args[0], T).rational or 0) > 0 else None
    return None


def apart(form: Coupled, node: Node) -> Node:
    """With the term of y written out in each sum. For exponentials, the others add to the log."""
    changes = {}
    for total, term in form.sums.items():
        u = exponent(form, total)
        joined = add(replace(u or term, {T: Y}), others(total))
        changes[total] = algebra.exp(joined) if u else joined
    return replace(node, changes)


def _factors(node: Node) -> list[Node]:
    return list(node.args) if isinstance(node.atom, Product) else [node]


def _divides_by(node: Node, total: Node) -> bool:
    return isinstance(node.atom, Power) and node.atom.p <= -1 and node.args[0] is total


def _keeps_sign(values: Span) -> bool:
    return bool(values.lo >= 0 or values.hi <= 0)


class Region:
    """Sequences of score vectors, whose coordinates tend into `each` and the top one into `top`."""

    line = ANY

    def __init__(self, form: Coupled, each: Span, top: Span, shift: Span = ANY) -> None:
        self.form = form
        self.each = each
        self.top = top
        self.second = each
        if form.simplex is not None:
            self.top = top._replace(lo_open=True)
            self.second = each._replace(hi=form.simplex / 2, hi_open=False)
        self.constants = {COUNT: count_less(form.problem.classes, 0), SHIFT: shift}

    def values(self, term: Node, side: Span) -> Span:
        return Enclosures(self.constants | {T: side}).span(term)

    def rest(self, term: Node) -> Span:
        """The sum over all the classes but two."""
        return self.values(term, self.each).times(count_less(self.form.problem.classes, 2))

    def _most(self, term: Node) -> End:
        """On the simplex, a term of at most m t makes a sum of at most m times the total."""
        if self.form.simplex is None:
            return INF
        rate = self.values(times_power(term, T, -ONE), vectors(self.form).each).hi
        return max(rate, ZERO) * self.form.simplex

    def box(self, own: Span, is_between: bool) -> dict[Node, Span]:
        box = self.constants | {T: own, Y: own}
        for total, term in self.form.sums.items():
            pair = self.values(term, self.top).plus(self.values(term, self.second))
            box[total] = pair.plus(self.rest(term)).under(most := self._most(term))
            box[share(total)] = Span(ZERO, ONE)
            if exponent(self.form, total):
                box[others(total)] = self.line._replace(lo=ZERO)
            elif is_between and not _keeps_sign(self.values(partial(term, T), self.each)):
                box[others(total)] = self.line
            else:
                box[others(total)] = self.values(term, self.each).plus(self.rest(term)).under(most)
        return box

    def _shared(self, node: Node) -> Node:
        """If all terms of a sum have one sign, that of y is a share from 0 to 1 of the sum."""
        for total, term in self.form.sums.items():
            own, changes = Counter(_factors(replace(term, {T: Y}))), {}
            for x in walk([node]) if _keeps_sign(self.values(term, self.each)) else ():
                factors = Counter(_factors(x))
                if own <= factors and any(_divides_by(u, total) for u in factors):
                    changes[x] = algebra.multiply(share(total), total, *(factors - own).elements())
            node = replace(node, changes)
        return node

    def at_classes(self, own: Span, *cases: Sequence[Above]) -> Goal:
        """The cases at (t_y, A), for each class y whose coordinate lies in `own`."""
        whole = [[c._replace(node=self._shared(c.node)) for c in case] for case in cases]
        return Goal(self.box(own, False), whole + self._apart(cases))

    def between(self, own: Span, *cases: Sequence[Above]) -> Goal:
        """The cases at (t, A), for each t in `own` that lies between two coordinates."""
        return Goal(self.box(own, True), [*cases, *self._apart(cases)])

    def _apart(self, cases: Sequence[Sequence[Above]]) -> list[list[Above]]:
        return [[c._replace(node=apart(self.form, c.node)) for c in case] for case in cases]


class _Vectors(Region):
    """Constant sequences, along which nothing tends to an end."""

    line = FINITE


def vectors(form: Coupled) -> Region:
    inside = Span.open(form.lo, form.hi)
    return _Vectors(form, inside, inside, FINITE)


def defined(form: Coupled) -> Hypothesis:
    single = vectors(form)
    goal = single.at_classes(single.each, signs(form.obligations))
    return Hypothesis("defined", "the loss is defined", goal)
