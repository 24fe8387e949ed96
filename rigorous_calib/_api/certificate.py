"""Certificates as objects and as files."""

import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from .._trusted import certificate as trusted
from .._trusted import limits
from .._trusted.certificate import Checked
from .._trusted.errors import InputError, require
from .._trusted.intervals.arithmetic import ARITHMETICS
from .._trusted.reading import Json
from .files import PathLike, read_bytes, write_files

if TYPE_CHECKING:
    from .._search.draft import Draft


@dataclass(frozen=True, repr=False)
class Certificate:
    """A statement with a proof that the checker has accepted. `bytes()` gives its file."""

    _data: bytes
    checked: Checked = field(compare=False)

    @property
    def statement(self) -> dict[str, Json]:
        return self.checked.statement

    @property
    def proof(self) -> list[Json]:
        return json.loads(self._data)["proof"]

    def save(self, path: PathLike) -> None:
        """Write the file in one step, so that a failure leaves an older one whole."""
        write_files({path: self._data})

    def __bytes__(self) -> bytes:
        return self._data

    def __repr__(self) -> str:
        return f"Certificate of {self.checked}"


def _lines(value: Json, depth: int) -> str:
    """Compact JSON, with a line for each entry of the outer levels, for people to read."""
    if depth and type(value) is dict and value:
        entries = [
            f"{json.dumps(key)}:{_lines(x, 0 if key in ('loss', 'scores') else depth - 1)}"
            for key, x in value.items()
        ]
        return "{\n" + ",\n".join(entries) + "\n}"
    if depth and type(value) is list and any(type(x) in (dict, list) for x in value):
        return "[\n" + ",\n".join(_lines(x, depth - 1) for x in value) + "\n]"
    return json.dumps(value, separators=(",", ":"))


def certify(statement: dict[str, Json], draft: "Draft") -> Certificate:
    """Conclude the statement from what the steps established. Its problem is filled in."""
    statement = {"kind": statement["kind"]} | draft.problem.to_json() | statement
    text = json.dumps(statement)
    if re.search(f"[-0-9/]{{{limits.DIGITS + 1}}}", text):
        raise InputError(
            f"the result needs a number of over {limits.DIGITS} characters, which no certificate "
            "holds: give numbers with fewer digits"
        )
    checked = trusted.conclude(json.loads(text), draft.known)
    if checked.read_as:
        statement["read_as"] = checked.statement["read_as"] = checked.read_as
    head = _lines({"format": trusted.FORMAT, "statement": statement}, 3).removesuffix("\n}")
    steps = ",\n".join(json.dumps(step, separators=(",", ":")) for step in draft.steps)
    data = f'{head},\n"proof":[\n{steps}\n]\n}}\n'.encode()
    require(len(data) <= limits.FILE_BYTES and bool(steps), "the proof is too long, or empty")
    return Certificate(data, checked)


@runtime_checkable
class Result(Protocol):
    """What any of the searching calls returns."""

    @property
    def certificate(self) -> Certificate | None: ...


def contents(source: Certificate | Result | PathLike) -> bytes:
    if isinstance(source, Certificate):
        return bytes(source)
    if not isinstance(source, Result):
        return read_bytes(source)
    if source.certificate is not None:
        return bytes(source.certificate)
    if hasattr(source, "certificates"):
        raise InputError("each of these curves has its own certificate, so give one at a time")
    raise InputError("this result has no certificate, since nothing was certified")


def verify(source: Certificate | Result | PathLike, arithmetic: str = "arb") -> Checked:
    """Recheck a result, a certificate or a file, in "arb" or "mpfr". Returns what it proves.

    Raises Rejected if the proof fails, and InputError if the file cannot be read.
    """
    if arithmetic not in ARITHMETICS:
        raise InputError(f"the arithmetic is {' or '.join(ARITHMETICS)}, not {arithmetic!r}")
    return trusted.check(contents(source), arithmetic)
