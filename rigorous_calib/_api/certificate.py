"""Certificates as objects and as files."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from .._format.tiers import with_tiers
from .._trusted import limits
from .._trusted.errors import InputError
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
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


def certify(statement: dict[str, Json], draft: "Draft") -> Certificate:
    """Conclude the statement from what the steps established. Its problem is filled in."""
    from .._trusted.workers.delegated import Delegated  # `verify` loads only the tiers that it uses

    statement = {"kind": statement["kind"]} | draft.problem.to_json() | statement
    text = json.dumps(statement)
    if re.search(f"[-0-9/]{{{limits.DIGITS + 1}}}", text):
        raise InputError(
            f"the result needs a number of over {limits.DIGITS} characters, which no certificate "
            "holds: give numbers with fewer digits"
        )
    data, concluded = draft.checker.certify(text)
    checked = with_tiers(concluded)
    if marks := draft.checker.facts.every(Delegated):
        is_remote = not all(mark.is_local for mark in marks)
        checked = replace(with_tiers(checked, "workers"), trusted_workers=is_remote)
    return Certificate(data, checked)


@runtime_checkable
class Result(Protocol):
    """What any of the searching calls returns."""

    @property
    def certificate(self) -> Certificate | None: ...


Source = Certificate | Result | PathLike


def contents(source: Source) -> bytes:
    if isinstance(source, Certificate):
        return bytes(source)
    if not isinstance(source, Result):
        return read_bytes(source)
    if source.certificate is not None:
        return bytes(source.certificate)
    if hasattr(source, "certificates"):
        raise InputError(
            "each of these curves or points has its own certificate, so give one at a time"
        )
    raise InputError("this result has no certificate, since nothing was certified")
