"""Reads a claims file. docs/claims-file.md describes the entries."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from .. import _language as language
from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.reading import Json
from .bounds import read_tol
from .files import PathLike, read_bytes
from .posing import is_file, pose
from .rate import read_relative_tol

_COMMON = "name kind loss scores expect source note"
# The further keys of each kind of entry.
_KEYS = {
    "prove": "claim classes eps target decode dim parameters",
    "delta_max": "classes eps tol at target decode dim",
    "delta_binary": "eps tol",
    "rate": "classes shape tol target decode dim parameters",
    "conditions": "",
}
_VERDICTS = ("proved", "refuted")
_TOML_HINTS = {
    r"^\s*```": "remove the lines of backticks around the entries",
    r"\r.": "save it with LF or CRLF line ends",
    r"""^[^"'#]*[\u00a0\u202f\u3000]""": "replace the no-break or wide space by a plain one",
    r"""=\s*".*\\""": r"text with backslashes goes in single quotes, as in loss = '-\log q_y'",
}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    arguments: dict[str, Any]  # of the Python call that has the name of the kind
    subject: dict[str, Json]  # what the statement has under these keys, if it is about this entry
    expect: Any  # a verdict, the ends of an interval, or a verdict for each condition
    source: str
    note: str
    refusal: str = ""  # why it cannot be run, though an earlier release read it


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("it must be some text in quotes")
    return value


def _note(value: object) -> str:
    return value if isinstance(value, str) else _text(value)


def _name(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", _text(value)):
        raise InputError("it names a file, so it is up to 100 of A-Z, a-z, 0-9 and inner - _ .")
    return str(value)


def _choice(value: object, options: Any) -> str:
    word = _text(value).strip().lower()
    if word not in options:
        raise InputError(f"{value!r} is not one of: {', '.join(options)}")
    return word


def _interval(value: object) -> tuple[mpq, mpq]:
    ends = value if isinstance(value, list) else [value, value]
    if len(ends) != 2:
        raise InputError('it is an exact value such as "1/4", or two ends such as [0.02, 0.03]')
    lo, hi = (language.read_number(end, "the expected value") for end in ends)
    if lo > hi:
        raise InputError("the lower end comes first")
    return lo, hi


def _verdicts(value: object) -> dict[str, str]:
    if not isinstance(value, dict) or not value:
        raise InputError('it is a table of verdicts, such as { condition7 = "proved" }')
    return {name: _choice(verdict, _VERDICTS) for name, verdict in value.items()}


class _Table:
    """One [[entry]]. Every complaint names the key."""

    def __init__(self, keys: dict[str, Any]) -> None:
        self.keys = keys

    def read(self, key: str, reader: Callable[..., Any], *more: Any) -> Any:
        if key not in self.keys:
            raise InputError(f"the key '{key}' is missing")
        try:
            return reader(self.keys[key], *more)
        except InputError as error:
            raise type(error)(f"key '{key}': {error}") from None

    def optional(self, key: str, default: Any, reader: Callable[..., Any], *more: Any) -> Any:
        return self.read(key, reader, *more) if key in self.keys else default

    @property
    def ranges(self) -> Any:
        return self.optional("parameters", (), language.read_parameters)

    def require_known(self, allowed: list[str]) -> None:
        for key in self.keys:
            if key not in allowed:
                close = get_close_matches({"k": "classes"}.get(key.lower(), key.lower()), allowed)
                hint = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(allowed)}"
                raise InputError(f"key '{key}' is unknown in this kind of entry; {hint}")


def _claim_subject(table: _Table, largest: mpq) -> dict[str, Json]:
    claim = table.read("claim", language.read_claim, table.ranges)
    subject: dict[str, Json] = {"kind": "claim", "claim": claim.name}
    if not claim.name.startswith("condition"):
        subject["classes"] = table.read("classes", language.read_classes)
    if claim.bound is not None:
        ends = table.optional("eps", (0, largest), language.read_eps_range, largest)
        return subject | {"bound": tree.to_json(claim.bound), "eps": list(map(str, ends))}
    if "eps" in table.keys:
        raise InputError(f"key 'eps' has no meaning for the claim {claim.name}")
    return subject


def _enclosure_subject(table: _Table, kind: str, largest: mpq) -> dict[str, Json]:
    classes = 2 if kind == "delta_binary" else table.read("classes", language.read_classes)
    at = table.optional("at", None, language.read_distribution, classes)
    table.optional("tol", None, read_tol)
    eps = str(table.read("eps", language.read_eps, largest))
    return {"kind": kind, "classes": classes, "eps": eps, "at": at and list(map(str, at))}


def _rate_subject(table: _Table) -> dict[str, Json]:
    table.optional("tol", None, read_relative_tol)
    subject = {"kind": "rate", "classes": table.read("classes", language.read_classes)}
    if "shape" in table.keys:
        subject["shape"] = tree.to_json(table.read("shape", language.read_shape, table.ranges))
    return subject


def _entry(table: _Table) -> Entry:
    kind = table.optional("kind", "prove", _choice, _KEYS)
    own = _KEYS[kind].split()
    table.require_known([*_COMMON.split(), *own])
    name = table.read("name", _name)
    source = table.read("source", _text)
    note = table.optional("note", "", _note)
    arguments = {key: table.keys[key] for key in ("loss", "scores", *own) if key in table.keys}
    try:
        subject, expect = _statement(table, kind)
    except language.Withdrawn as error:
        return Entry(name, kind, arguments, {}, None, source, note, refusal=str(error))
    return Entry(name, kind, arguments, subject, expect, source, note)


def _statement(table: _Table, kind: str) -> tuple[dict[str, Json], Any]:
    """What the entry is about, and the result that it expects."""
    table.optional("scores", None, language.read_scores)
    table.optional("parameters", None, language.read_parameters)
    classes = table.optional(
        "classes", 2 if kind == "delta_binary" else "all", language.read_classes
    )
    options = map(table.keys.get, ("scores", "target", "decode", "dim", "parameters"))
    problem = table.read("loss", pose, classes, *options).problem
    largest = problem.target.largest_regret
    subject = {"target": None, "parameters": None} | problem.to_json()
    del subject["classes"]
    if kind == "prove":
        subject |= _claim_subject(table, largest)
        expect = table.read("expect", _choice, _VERDICTS)
    elif kind == "conditions":
        subject["kind"] = kind
        expect = table.read("expect", _verdicts)
    elif kind == "rate":
        subject |= _rate_subject(table)
        expect = table.read("expect", _interval)
    else:
        subject |= _enclosure_subject(table, kind, largest)
        expect = table.read("expect", _interval)
    return subject, expect


def _hint(text: str, error: Exception) -> str:
    """The likely cause of a TOML error, from the line that it names."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    causes = (hint for pattern, hint in _TOML_HINTS.items() if re.search(pattern, line))
    return next(causes, 'text and fractions go in straight quotes, as in eps = "1/4"')


def read_claims(path: PathLike) -> list[Entry]:
    try:
        # A float is kept as it was typed, so that 0.1 is one tenth.
        text = read_bytes(path).decode("utf-8-sig")
        document = tomllib.loads(text, parse_float=lambda typed: typed.replace("_", ""))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}; {_hint(text, error)}") from None
    tables = document.pop("entry", None)
    if document:
        raise InputError(f"{path}: '{next(iter(document))}' is not inside an [[entry]]")
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"{path} has no entries; each one starts with the line [[entry]]")
    entries: dict[str, Entry] = {}
    for number, keys in enumerate(tables, 1):
        if is_file(keys.get("target")):
            keys["target"] = Path(path).parent / keys["target"]
        try:
            entry = _entry(_Table(keys))
            # Some file systems ignore letter case.
            if entries.setdefault(entry.name.lower(), entry) is not entry:
                raise InputError("key 'name': an earlier entry has this name")
        except InputError as error:
            label = f" ({keys['name']})" if "name" in keys else ""
            raise InputError(f"{path}, entry {number}{label}: {error}") from None
    return list(entries.values())
