"""A graph in which the terms that depend on one linear form are gathered into one function."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...expansion.algebra import Algebra
from ...expansion.listing import Listing
from ...formulas.graph import Atom, Node, constant, linear, make, walk
from ...intervals.ends import ONE
from ...pointwise.graphs import Graph, counts_of
from ...pointwise.model import graph_for
from ...reading import Json
from ...rewrites.replay import Replay
from ...rewrites.standard import replace
from ..atoms.curve import Composed
from ..univariate import T

SCOPE = Scope(every_count=True, any_target=True)


class _Listing(Listing):
    def atom(self, name: Json, parameters: Json) -> Atom:
        if name != Composed.name:
            return super().atom(name, parameters)
        return Composed(self.sorted_node(*reading.array(parameters, 1)))


def _first(node: Node) -> tuple[mpq, Node]:
    """The term of the variable with the least number."""
    return min((part for part in node.parts[1] if part[1].is_variable), key=lambda x: x[1].number)


def _direction(term: Node) -> Node | None:
    """The linear form, with first weight 1, through which alone the term sees the variables."""
    forms = set()
    for user in walk([term]):
        for argument in () if user.is_linear else user.args:
            if parts := [(weight, x) for weight, x in argument.parts[1] if x.is_variable]:
                forms.add(linear((weight / _first(argument)[0], x) for weight, x in parts))
    return forms.pop() if len(forms) == 1 else None


def _gathered(loss: Node, algebra: Algebra) -> Node:
    offset, terms = loss.parts
    groups: dict[Node | None, list[tuple[mpq, Node]]] = {}
    for weight, term in terms:
        groups.setdefault(_direction(term), []).append((weight, term))
    kept = groups.pop(None, [])
    for form, group in groups.items():
        if form is not None:
            # Where the form's first variable is t and the others are 0, the form is t.
            along = {x: constant(0) for x in form.args} | {_first(form)[1]: T}
            kept.append((ONE, make(Composed(replace(linear(group), along, algebra)), [form])))
    return linear(kept, offset)


def in_curves(losses: Sequence[Node], algebra: Algebra) -> list[Node]:
    return [_gathered(loss, algebra) for loss in losses]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes of nodes losses rewrites", "counts")
    source = graph_for(known, counts_of(step), reading.choice(step["of"], ("scores", "simplex")))
    listing = _Listing(step["nodes"])
    losses = in_curves(source.sorted_losses, Replay(listing, step["rewrites"]))
    listed = listing.equal_to(losses, step["losses"])
    view = f"{source.view}, curves"
    yield Graph(view, source.counts, source.region, listing.nodes, listed, tuple(losses))
