"""The catalogue: named functions and losses, each a formula in the language itself."""

import re
import tomllib
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files

from . import libraries

# Parts of an import path that users may leave in, as in torch.nn.MultiMarginLoss.
_MODULES = re.compile(r"\b(?:tf|tensorflow|nn|losses|svm|linear_model)\.")


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str  # "function", "phi", "family", "loss" or "preset"
    formula: str
    scores: str = "real"
    target: str = ""
    decode: str = ""
    dim: str = ""
    about: str = ""
    parameters: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    needs: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    weight: str = ""
    weight_needs: dict[str, str] = field(default_factory=dict)
    per_class: list[str] = field(default_factory=list)
    on_a_range: str = ""

    @property
    def is_loss(self) -> bool:
        return self.kind not in ("function", "phi")

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name

    @property
    def meanings(self) -> list[str]:
        """What each choice puts into the formula. Of several synonyms, the first is shown."""
        found: dict[tuple[str, str], str] = {}
        for key, choices in self.choices.items():
            for choice, formula in choices.items():
                found.setdefault((key, formula), f"{key}={choice} means {formula}")
        return list(found.values())

    @property
    def defaults(self) -> dict[str, str]:
        """Every argument in order, with its default or an empty text."""
        found = dict(parameter.partition("=")[::2] for parameter in self.parameters)
        return found if self.is_loss else found | {"t": ""}


@cache
def _entries() -> list[Entry]:
    kinds = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    return [Entry(name, kind, **row) for kind in kinds for name, row in kinds[kind].items()]


def catalogue() -> list[Entry]:
    """The phi, families, named losses and library presets."""
    return [entry for entry in _entries() if entry.kind != "function"]


@cache
def by_name() -> dict[str, Entry]:
    """Keys are in lower case. A preset also goes without its library, unless that name is taken."""
    full = {name.lower(): e for e in _entries() for name in (e.name, *e.aliases)}
    return {name.rpartition(".")[2]: entry for name, entry in full.items()} | full


@cache
def _presets() -> dict[tuple[str | None, str], Entry]:
    """By library and squashed name. The library None stands for a name without a path."""
    presets: dict[tuple[str | None, str], Entry] = {}
    for entry in (entry for entry in _entries() if entry.kind == "preset"):
        for name in (entry.name, *entry.aliases):
            library, _, word = name.rpartition(".")
            presets[library, libraries.squashed(word)] = entry
            presets[None, libraries.squashed(word)] = entry
    return presets


def find(name: str) -> Entry | None:
    short = _MODULES.sub("", name.lower())
    if short in by_name() and ("." in short or not libraries.namesake(name)):
        return by_name()[short]
    library = libraries.library_of(name)
    if library is None and "." in name:
        return None
    return _presets().get((library, libraries.squashed(name.rpartition(".")[2])))


def _typos(typed: str, word: str) -> int:
    shared = sum(block.size for block in SequenceMatcher(None, typed, word).get_matching_blocks())
    return max(len(typed), len(word)) - shared


def meant(name: str, words: list[str]) -> str | None:
    """The catalogue name or word that this misspells. A name that only looks alike is no help."""
    if library := libraries.library_of(name):
        known = {word: e.name for (owner, word), e in _presets().items() if owner == library}
    else:
        known = {libraries.squashed(key): entry.name for key, entry in by_name().items()}
        known |= {libraries.squashed(word): word for word in words}
    typed = libraries.squashed(name.rpartition(".")[2])[:60]
    for variant in (typed.removesuffix("loss"), typed + "loss"):
        if variant in known:
            return known[variant]
    allowed = 0 if len(typed) < 4 else 1 if len(typed) < 10 else 2
    closest = min(known, key=lambda word: _typos(typed, word))
    return known[closest] if _typos(typed, closest) <= allowed else None
