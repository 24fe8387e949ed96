"""Reading files, and writing them so that a failure leaves the old ones whole."""

import os
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from .._trusted import limits
from .._trusted.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    """The file, or just enough of it to show that it is too large."""
    try:
        with Path(path).open("rb") as file:
            data = bytearray()
            while len(data) <= limits.FILE_BYTES and (chunk := file.read(2**20)):
                data += chunk
            return bytes(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _draft(path: PathLike, data: bytes) -> Path:
    """A finished copy beside the file, ready to take its place."""
    draft = Path(os.path.realpath(path)).with_name(f".{uuid4().hex}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        with draft.open("xb") as file:
            try:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            except BaseException:
                draft.unlink()
                raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return draft


def require_writable(path: PathLike) -> None:
    """Fail now rather than after a long search."""
    _draft(path, b"").unlink()


def write_files(contents: Mapping[PathLike, bytes]) -> None:
    """Replace each file in one step, and none until all are written."""
    drafts: dict[PathLike, Path] = {}
    try:
        for path, data in contents.items():
            drafts[path] = _draft(path, data)
        for path, draft in drafts.items():
            draft.replace(os.path.realpath(path))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
