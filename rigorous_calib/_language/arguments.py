"""Matches the arguments of a call to the parameters of a catalogue entry."""

import re
from dataclasses import dataclass

from . import build, libraries
from .entries import Entry
from .refusals import Misread
from .syntax import Syntax, start

_ARRAYS = ("tensor", "floattensor", "as_tensor", "array", "asarray", "constant")
# The data that a library's function is called on, as in F.cross_entropy(logits, target).
_DATA = re.compile(
    r"([sxz]|(logit|score|input|output)s?) (y|targets?|labels?)|(y_true|labels) (y_pred|logits)"
)


@dataclass(frozen=True)
class Arguments:
    given: dict[str, Syntax]  # by parameter
    weight: Syntax | None  # of the classes


def example(entry: Entry) -> str:
    samples = {"phi": "exp", "psi": "-t", "t": "t", "lo": "0", "hi": "1", "alpha": "2"}
    shown = (default or samples.get(name, "1/2") for name, default in entry.defaults.items())
    return f"{entry.name}({', '.join(shown)})"


def _literal(node: Syntax) -> str:
    """A word or a number in one spelling, and an empty text for any other formula."""
    if node.data in ("name", "letter"):
        return str(node.children[0]).lower().rpartition(".")[2]
    if node.data == "negation":
        return "-" + _literal(node.children[1])
    return str(build.decimal(node.children[0])) if node.data == "number" else ""


def listed(node: Syntax) -> list[Syntax] | None:
    """The values for the classes in [1, 2, 5], torch.tensor([1, 2, 5]) or {0: 1, 1: 2, 2: 5}."""
    if node.data == "call" and node.children[1:]:
        is_array = node.children[0].lower().rpartition(".")[2] in _ARRAYS
        return listed(node.children[1]) if is_array else None
    if node.data == "mapping":
        values = dict(zip(map(_literal, node.children[::2]), node.children[1::2], strict=True))
        classes = [str(k) for k in range(len(node.children) // 2)]
        if set(values) != set(classes):
            raise Misread("give every class once, from 0, as in {0: 1, 1: 2, 2: 5}", start(node))
        return [values[k] for k in classes]
    return list(node.children) if node.data == "listing" else None


def chosen(entry: Entry, name: str, node: Syntax) -> str:
    choices = entry.choices[name]
    if node.data != "name" or node.children[0].lower() not in choices:
        raise Misread(f"{name} is one of: {', '.join(choices)}", start(node))
    return choices[node.children[0].lower()]


def _usage(entry: Entry) -> str:
    names = [*entry.defaults, *([f"{entry.weight}=[...]"] if entry.weight else [])]
    return f"{entry.name}({', '.join(names)})" if names else f"just {entry.name}"


def _named(entry: Entry, nodes: list[Syntax]) -> list[tuple[str, Syntax, Syntax]]:
    """The keyword and the value of each argument, and the argument as a whole."""
    by_position = list(entry.defaults)
    if entry.kind == "preset" and nodes:
        if _DATA.fullmatch(" ".join(map(_literal, nodes[:2]))):
            nodes, by_position = nodes[2:], []
        elif _literal(nodes[0]) in ("true", "false"):
            by_position.insert(0, "from_logits")
    named = []
    for position, node in enumerate(nodes):
        if node.data == "keyword":
            named.append((node.children[0], node.children[1], node))
        elif entry.weight and (listed(node) or _literal(node) == "none"):
            raise Misread(f"weights go by keyword: write {_usage(entry)}", start(node))
        elif position < len(by_position):
            named.append((by_position[position], node, node))
        else:
            hint = "; the softmax of s is q, as in q[y]" * (entry.name == "softmax")
            raise Misread(f"too many arguments: write {_usage(entry)}{hint}", start(node))
    return named


def _require_idle(entry: Entry, word: str, value: Syntax, node: Syntax) -> None:
    idle = libraries.idle_keywords(["preset", *entry.options]) if entry.kind == "preset" else {}
    if word.lower() not in idle:
        raise Misread(f"there is no keyword '{word}': write {_usage(entry)}", start(node))
    values = idle[word.lower()]
    if values is not None and _literal(value) not in values:
        raise Misread(
            f"{entry.name} takes {word} only as {' or '.join(values)}; "
            "for any other loss, write out its formula",
            start(value),
        )


def match(entry: Entry, nodes: tuple[Syntax, ...]) -> Arguments:
    parameters = {name.lower(): name for name in entry.defaults}
    given: dict[str, Syntax] = {}
    weight = None
    seen = set()
    for word, value, node in _named(entry, list(nodes)):
        key = word.lower()
        key = "weight" if key == entry.weight else key
        if key in seen:
            raise Misread(f"{word} is given twice: write {_usage(entry)}", start(node))
        seen.add(key)
        if key in parameters:
            given[parameters[key]] = value
        elif key == "weight" and entry.weight:
            weight = None if _literal(value) == "none" else value
        else:
            _require_idle(entry, word, value, node)
    return Arguments(given, weight)
