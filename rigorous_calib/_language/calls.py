"""Puts the formula of a catalogue entry in the place of a call to it."""

from dataclasses import dataclass
from typing import Protocol

from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from . import arguments, build, entries, libraries
from .entries import Entry
from .refusals import Misread, Withdrawn
from .scope import Scope
from .syntax import Syntax, parse_expression, start

_FUNCTION_PARAMETERS = ("phi", "psi", "F")


@dataclass(frozen=True)
class Use:
    """A loss from the catalogue that a formula names."""

    entry: Entry
    functions: dict[str, Formula]
    values: dict[str, Formula]
    formula: Formula


class Reads(Protocol):
    """What a call needs of the reader in expressions.py."""

    uses: list[Use]
    needs: list[tuple[str, Formula]]

    def of(self, text: str) -> "Reads": ...
    def whole(self, scope: Scope) -> Formula: ...
    def read(self, node: Syntax, scope: Scope) -> Formula: ...


def find(scope: Scope, name: str, nodes: tuple[Syntax, ...]) -> Entry | None:
    """Refuses a library's name where it would stand for its namesake in the catalogue."""
    entry = entries.find(name)
    has_margin = len(nodes) == 1 and nodes[0].data not in ("keyword", "name")
    is_library_loss = entry is not None and scope.kind == "loss" and not has_margin
    if not is_library_loss and (reason := libraries.namesake(name)):
        raise Withdrawn(reason)
    return entry


def _inside(reader: Reads, text: str, scope: Scope) -> Formula:
    """Reads the catalogue's own text. A failure there is due to the user's arguments."""
    try:
        return reader.of(text).whole(scope)
    except Misread as error:
        raise InputError(error.reason) from None


def _function(reader: Reads, node: Syntax) -> Formula:
    """An argument such as phi. Here `hinge` and `kink(1/2)` may leave out their t."""
    scope = Scope.of("phi")
    if node.data not in ("name", "call"):
        return reader.read(node, scope)
    name, *nodes = node.children
    if name.lower() in tree.FUNCTIONS and not nodes:
        return (name.lower(), "t")
    entry = entries.find(name)
    if entry and not entry.is_loss and len(nodes) == len(entry.parameters):
        return expand(reader, scope, entry, tuple(nodes), {"t": "t"})
    return reader.read(node, scope)


def _weight_of_true_class(reader: Reads, node: Syntax) -> Formula:
    weights = [reader.read(value, Scope.of("number")) for value in arguments.listed(node) or []]
    if len(weights) < 2 or not all(build.is_number(w) and w >= 0 for w in weights):
        reason = "give one rational weight of at least 0 for each class, as in [1, 2, 5]"
        raise Misread(reason, start(node))
    return ("entry", "y", *weights)


def _parameters(
    reader: Reads, scope: Scope, entry: Entry, given: dict[str, Syntax], implied: dict[str, str]
) -> Scope:
    """The scope of the entry's formula, with a value for each parameter."""
    inner = Scope.of("loss" if entry.is_loss else "constant")
    outer = Scope("constant", scope.values) if entry.is_loss else scope
    for name, default in (entry.defaults | implied).items():
        if name not in given and not default:
            raise InputError(f"{entry.name} needs {name}, as in {arguments.example(entry)}")
        source = reader if name in given else reader.of(default)
        node = given.get(name) or parse_expression(default)
        if name in entry.choices:
            inner.values[name] = _inside(reader, arguments.chosen(entry, name, node), inner)
        elif name in _FUNCTION_PARAMETERS:
            inner.functions[name] = _function(source, node)
        elif name in entry.per_class and arguments.listed(node):
            inner.values[name] = _weight_of_true_class(source, node)
        else:
            inner.values[name] = source.read(node, outer)
    return inner


def expand(
    reader: Reads,
    scope: Scope,
    entry: Entry,
    nodes: tuple[Syntax, ...],
    implied: dict[str, str] | None = None,
) -> Formula:
    if entry.is_loss and scope.kind != "loss":
        raise InputError(scope.refusal(entry.name))
    matched = arguments.match(entry, nodes)
    inner = _parameters(reader, scope, entry, matched.given, implied or {})
    needs = entry.needs | (entry.weight_needs if matched.weight else {})
    for words, condition in needs.items():
        if (holds := _inside(reader, f"[{condition}]", inner)) == 0:
            raise InputError(f"{entry.name} needs {words}")
        reader.needs.append((f"{entry.name} needs {words}", holds))
    has_range = any(tree.mentions(value, "parameter") for value in inner.values.values())
    formula = _inside(reader, (has_range and entry.on_a_range) or entry.formula, inner)
    if entry.is_loss:
        reader.uses.append(Use(entry, inner.functions, inner.values, formula))
    if matched.weight:
        return build.multiply(_weight_of_true_class(reader, matched.weight), formula)
    return formula
