"""Writes a loss out with just the identities that a step names, each at its own node."""

from collections.abc import Sequence

from .. import reading
from ..errors import Rejected, require
from ..expansion.listing import Listing
from ..formulas.graph import Node
from ..reading import Json
from .atoms.entmax import WithSparseMaxima
from .identities import IDENTITIES, Identity


class Replay(WithSparseMaxima):
    def __init__(self, listing: Listing, rewrites: Json) -> None:
        self._named: dict[Node, tuple[Identity, list[Node]]] = {}
        self._done: dict[Node, Node] = {}
        for entry in reading.array(rewrites):
            require(len(reading.array(entry)) >= 2, "a rewrite names no node")
            atom, identity = IDENTITIES[reading.choice(entry[0], IDENTITIES)]
            node, *hints = map(listing.sorted_node, entry[1:])
            require(isinstance(node.atom, atom), f"{entry[0]} is not about {node.atom.name}")
            self._named[node] = identity, hints

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        if node in self._named and node not in self._done:
            identity, hints = self._named[node]
            found = identity(self, node, *hints)
            if found is None:
                raise Rejected(f"{identity.__name__} does not fit its node")
            self._done[node] = found
        return self._done.get(node, node)
