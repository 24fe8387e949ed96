"""A parameter is one fixed real number, of which only a range is known."""

from collections.abc import Iterable, Sequence

from ..formulas.graph import Atom, Node, variable, walk
from ..intervals.interval import Interval
from .spans import Span

_FIRST_VARIABLE = 900  # past those of every rule


class Unknown(Atom):
    """The nth parameter. Its two arguments are the ends of its range, so it has no variable."""

    name = "parameter"
    is_smooth = True

    def range(self, args: Sequence[Interval]) -> Interval:
        return args[0] | args[1]


def parameters_in(nodes: Iterable[Node]) -> dict[Node, tuple[Node, Span]]:
    """For each parameter below the nodes, a variable of its own and its closed range."""
    found = {}
    for node in walk(nodes):
        if isinstance(node.atom, Unknown):
            lo, hi = sorted(end.parts[0] for end in node.args)
            found[node] = variable(_FIRST_VARIABLE + int(node.atom.parameters[0])), Span(lo, hi)
    return dict(sorted(found.items(), key=lambda item: item[1][0].number))
