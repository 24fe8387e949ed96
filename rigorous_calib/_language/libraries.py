"""Import paths and keywords of the libraries that the presets come from."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_MODULES = ("modules", "loss", "compat", "v1", "v2", "python", "activations", "layers")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("libraries.toml").read_text("utf-8"))


def squashed(word: str) -> str:
    """One key for a class and its function, such as MultiMarginLoss and multi_margin_loss."""
    return word.lower().replace("_", "")


def library_of(name: str) -> str | None:
    *path, _ = name.lower().split(".")
    roots: dict[str, str] = _tables()["roots"]
    if path and all(part in roots or part in _MODULES for part in path):
        return roots.get(path[0])
    return None


def namesake(name: str) -> str | None:
    """What to say if, after this import path, the name is not what it is in the catalogue."""
    word = squashed(name.rpartition(".")[2])
    for words, reason in _tables()["namesakes"].items():
        if word in words.split() and library_of(name):
            return f"{name} {reason}"
    return None


def idle_keywords(groups: list[str]) -> dict[str, list[str] | None]:
    """Each keyword with the values at which it leaves the loss as it is, or None for all."""
    keywords: dict[str, list[str] | None] = {}
    for group in groups:
        options = _tables()["options"][group]
        keywords |= dict.fromkeys(options.get("any", [])) | options.get("only", {})
    return keywords
