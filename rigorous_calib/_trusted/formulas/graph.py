"""A formula as it is computed with: a graph in which equal subformulas are one node."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Final
from weakref import WeakValueDictionary

from gmpy2 import mpq

from .. import limits
from ..errors import Rejected, require
from ..intervals.ends import NEG_INF, ONE, ZERO, End, bits
from ..intervals.interval import Interval
from ..work import spend

Key = tuple[object, ...]
Enclosures = Mapping["Node", Interval]
ATOMS: dict[str, type["Atom"]] = {}  # by name; each class enters itself


class Atom:
    """An operation, with all that the checker knows of it. Every default claims nothing.

    An atom of several arguments, unless it is `Linear`, does not depend on their order.
    """

    name: ClassVar[str]
    is_typed: ClassVar[bool] = False  # a formula may apply it, by its name, to one argument
    need: ClassVar[str | None] = None  # the sign without which that argument is refused
    is_smooth: ClassVar[bool] = False  # twice continuously differentiable inside its domain
    is_positive: ClassVar[bool] = False
    keeps_positive: ClassVar[bool] = False  # it is positive if all its arguments are
    rises_strictly: ClassVar[bool] = False  # in each argument

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            ATOMS[cls.name] = cls

    def __init__(self, *parameters: mpq) -> None:
        self.parameters: Final = parameters
        self.key: Key = (self.name, parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def range(self, args: Sequence[Interval]) -> Interval:
        """An enclosure of the values, wherever they are defined, for arguments in `args`."""
        raise Rejected(f"{self.name} has no value here")

    def enclose(self, node: "Node", ranges: Enclosures) -> Interval:
        args = [ranges[u] for u in node.args]
        if len(args) > 12:  # `Ranges` pays afterwards, which would be too late
            spend(0, sum([bits(x.lo) + bits(x.hi) for x in args]))
        return self.range(args)

    def require_limit(self, args: Sequence[Interval]) -> None:
        """Refuse limits of the arguments at which `range` may miss the limit of the value."""

    def conjugate(self, node: "Node", weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        """A lower bound on weight * node - slopes . arguments. The weight is not 0."""
        return NEG_INF

    def slope_count(self, node: "Node") -> int:
        """How many numbers `conjugate` takes. Any beyond one for each argument are hints."""
        return len(node.args)

    def within(self, node: "Node", whole: Enclosures) -> "Atom":
        """The atom whose `conjugate` serves on every part of the whole."""
        return self

    def direction(self, u: Interval) -> int:
        """1 if it never falls with an argument in u, -1 if it never rises, 0 if not known."""
        return 0

    def curvature(self, u: Interval) -> int:
        """1 if it is convex while its arguments are in u, -1 if concave, 0 if not known."""
        return 0

    def partials(self, node: "Node") -> Sequence["Node"]:
        """The derivative by each argument, away from any kink."""
        raise Rejected(f"{self.name} has no derivative here")


class Variable(Atom):
    name = "variable"


class Linear(Atom):
    """The parameters are an offset, and a weight for each argument. No argument is linear."""

    name = "linear"

    def range(self, args: Sequence[Interval]) -> Interval:
        lo: End = self.parameters[0]
        hi: End = self.parameters[0]
        for weight, x in zip(self.parameters[1:], args, strict=True):
            low, high = (x.lo, x.hi) if weight > 0 else (x.hi, x.lo)
            lo, hi = lo + low * weight, hi + high * weight
        return Interval(lo, hi)


class Node:
    """An atom with its arguments. Build nodes with `make` or an `Algebra`; compare with `is`."""

    def __init__(self, atom: Atom, args: tuple["Node", ...]) -> None:
        self.atom: Final = atom
        self.args: Final = args
        self.is_linear: Final = type(atom) is Linear
        self.number: Final = int(atom.parameters[0]) if type(atom) is Variable else -1
        self.is_variable: Final = self.number >= 0
        self.key: Final[Key] = (atom.key, *args)  # sorting by it makes equal sums one node
        self.depth: Final[int] = 1 + max([u.depth for u in args], default=0)
        self.bits: Final = sum(map(bits, atom.parameters))
        own = frozenset([self.number] if self.is_variable else ())
        self.variables: Final[frozenset[int]] = own.union(*[u.variables for u in args])

    def __lt__(self, other: "Node") -> bool:
        return self.key < other.key

    @property
    def rational(self) -> mpq | None:
        """The value, if the node is a rational constant."""
        return self.atom.parameters[0] if self.is_linear and not self.args else None

    @property
    def parts(self) -> tuple[mpq, list[tuple[mpq, "Node"]]]:
        """The node as a constant plus a weighted sum of nodes that are not linear."""
        if not self.is_linear:
            return ZERO, [(ONE, self)]
        numbers = self.atom.parameters
        return numbers[0], list(zip(numbers[1:], self.args, strict=True))

    @property
    def is_affine(self) -> bool:
        return all(term.is_variable for _, term in self.parts[1])


_nodes: WeakValueDictionary[tuple[Key, tuple[Node, ...]], Node] = WeakValueDictionary()


def make(atom: Atom, args: Iterable[Node] = ()) -> Node:
    """The node just as it is given, with its arguments in this order."""
    key = (atom.key, tuple(args))
    node = _nodes.get(key) or _nodes.setdefault(key, Node(atom, key[1]))
    spend(6 + 2 * len(node.args) + 2 * len(node.variables))
    return node


def in_order(nodes: Iterable[Node]) -> list[Node]:
    listed = list(nodes)
    if len(listed) > 1:
        spend(sum([node.depth for node in listed]) * len(listed).bit_length() // 4)
        listed.sort(key=lambda node: node.key)
    return listed


def variable(number: int) -> Node:
    return make(Variable(mpq(number)))


def constant(value: mpq | int) -> Node:
    return linear([], value)


def linear(terms: Iterable[tuple[mpq | int, Node]], offset: mpq | int = 0) -> Node:
    """offset + the sum of weight * node, flattened and with like terms merged."""
    total, length, count = mpq(offset), 0, 0
    weights: dict[Node, mpq] = {}
    for weight, node in terms:
        inner_offset, inner = node.parts
        if node.bits > 512:
            spend(len(inner), length := length + node.bits)
        if inner_offset:
            total += weight * inner_offset
        count += 1 + len(inner)
        for coefficient, term in inner:
            weights[term] = weights.get(term, ZERO) + weight * coefficient
    args = in_order(filter(weights.get, weights))
    numbers = [total, *[weights[term] for term in args]]
    spend(2 * count, longest := max(map(bits, numbers)))
    require(longest <= limits.BITS, "a constant is too long")
    return args[0] if numbers == [ZERO, ONE] else make(Linear(*numbers), args)


def add(*terms: Node) -> Node:
    return linear([(ONE, term) for term in terms])


def subtract(a: Node, b: Node) -> Node:
    return linear([(1, a), (-1, b)])


def scale(weight: mpq | int, a: Node) -> Node:
    return linear([(weight, a)])


def walk(roots: Iterable[Node]) -> list[Node]:
    """Every node below the roots, once, depth first, with arguments before their users."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for argument in node.args:
                visit(argument)
            seen[node] = None

    for root in roots:
        visit(root)
    spend(len(seen) + sum([len(node.args) for node in seen]) // 4)
    return list(seen)
