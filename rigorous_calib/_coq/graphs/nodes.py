"""The nodes of a graph as Coq terms. Each one that is not linear is a definition."""

from functools import lru_cache

from ..._trusted.formulas.graph import Atom, Node, in_order, linear, make
from ..errors import Unexportable
from ..formulas import FUNCTIONS, nested
from ..script import Script, listed, real


@lru_cache(maxsize=2**12)
def canonical(node: Node) -> Node:
    """With its arguments in the order that an algebra gives them, whatever a file lists."""
    if node.is_linear:
        offset, terms = node.parts
        return linear([(w, canonical(x)) for w, x in terms], offset)
    return make(node.atom, in_order(map(canonical, node.args)))


def function(atom: Atom) -> str:
    """An atom of one argument."""
    if atom.name == "power":
        p, left = atom.parameters
        return f"signed_power {real(left)} {real(p)}"
    if atom.name not in (*FUNCTIONS, "xlogx"):
        raise Unexportable(f"the atom {atom.name} has no Coq proof")
    return FUNCTIONS.get(atom.name, atom.name)


def applied(atom: Atom, args: list[str]) -> str:
    if atom.name in ("max", "product"):
        return nested("Rmax" if atom.name == "max" else "Rmult", args)
    if atom.name == "logsumexp":
        return f"logsumexp {listed(args)}"
    if atom.name == "norm":
        (p,) = atom.parameters
        return f"p_norm {real(p)} {real(1 / p)} {listed(args)}"
    return f"{function(atom)} {args[0]}"


class Nodes:
    """At the point `at`, which is a term of type nat -> R."""

    def __init__(self, script: Script, at: str) -> None:
        self.script = script
        self.at = at
        self.spare: dict[Node, str] = {}  # further variables, which no atom may see
        self._names: dict[Node, str] = {}
        self._general = self if at == "x" else Nodes(script, "x")

    def name(self, node: Node) -> str:
        if node not in self._names:
            if any(x.number in node.variables for x in self.spare):
                raise Unexportable("this way from the scores to q has no Coq proof")
            body = applied(node.atom, list(map(self._general.text, node.args)))
            self._names[node] = self.script.define("node", f"(x : nat -> R) := {body}")
        return self._names[node]

    def text(self, node: Node) -> str:
        """It needs no brackets."""
        if node.is_variable:
            return self.spare.get(node, f"({self.at} {node.number}%nat)")
        if not node.is_linear:
            return f"({self.name(node)} {self.at})"
        offset, terms = node.parts
        if not terms:
            return real(offset)
        parts = [self.text(x) if w == 1 else f"{real(w)} * {self.text(x)}" for w, x in terms]
        return f"({' + '.join(parts + [real(offset)] * (offset != 0))})"

    def unfold(self, *nodes: Node) -> str:
        """A tactic that shows the atoms at the top of these nodes."""
        terms = [x for node in nodes for _, x in node.parts[1] if not x.is_variable]
        return f"cbv [{' '.join(dict.fromkeys(map(self.name, terms)))}]" if terms else "idtac"
