"""The catalogue: named functions and losses, each a formula in the language itself."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

# Parts of an import path that users may leave in, as in torch.nn.MultiMarginLoss.
_MODULES = re.compile(r"\b(?:tf|tensorflow|nn|losses|svm|linear_model)\.")


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str  # "function", "phi", "family", "loss" or "preset"
    formula: str
    scores: str = "real"
    about: str = ""
    parameters: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    needs: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)

    @property
    def is_loss(self) -> bool:
        return self.kind not in ("function", "phi")

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name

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


def find(name: str) -> Entry | None:
    return by_name().get(_MODULES.sub("", name.lower()))
