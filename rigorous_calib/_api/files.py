"""Reading files, and writing them so that a failure leaves the old ones whole."""

import io
import os
import re
import stat
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from uuid import uuid4

from .._trusted import limits
from .._trusted.errors import InputError

PathLike = str | os.PathLike[str]
T = TypeVar("T")

_ON_WINDOWS = os.name == "nt"
# Windows takes these for devices or streams, or drops their last character.
_RESERVED = re.compile(
    r'(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?|.*[<>:"|?*].*|.*[. ]', re.I
)
_PAUSES_WHILE_LOCKED = (0.05, 0.15, 0.3, 0.5)  # seconds


class Unsaved(InputError):
    """The search has ended, but its file could not be written. `result` keeps what it found."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


@contextmanager
def _trying_to(verb: str, path: PathLike) -> Iterator[None]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is given by its name or path, not by {type(path).__name__}")
    if not os.fspath(path):
        raise InputError(f"cannot {verb} a file whose name is empty")
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot {verb} {path}: {cause}") from None


def read_bytes(path: PathLike) -> bytes:
    """The file, or just enough of it to show that it is too large."""
    with _trying_to("read", path), Path(path).open("rb") as file:
        data = bytearray()
        while len(data) <= limits.FILE_BYTES and (chunk := file.read(2**20)):
            data += chunk
        return bytes(data)


def size_of(path: PathLike) -> int:
    """0 unless it is a regular file."""
    try:
        return os.path.getsize(path) if os.path.isfile(os.fspath(path)) else 0
    except (OSError, TypeError):
        return 0


def opened(path: PathLike) -> BinaryIO:
    """For reading in any order. A pipe or a device is read at once."""
    if not size_of(path):
        return io.BytesIO(read_bytes(path))
    with _trying_to("read", path):
        return Path(path).open("rb")


def json_files(folder: PathLike) -> tuple[list[Path], dict[str, str]]:
    """The .json files under a folder, hidden ones apart, and why any folder could not be read."""
    found: list[Path] = []
    unreadable: dict[str, str] = {}

    def note(error: OSError) -> None:
        unreadable[error.filename] = f"cannot read the folder {error.filename}: {error.strerror}"

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.endswith(".json") and not n.startswith(".")]
        for link in filter(os.path.islink, (Path(parent, name) for name in folders)):
            warnings.warn(f"{link} is a link to a folder, and is left out", stacklevel=2)
    return sorted(found, key=str), unreadable


def is_reserved_on_windows(name: str) -> bool:
    return bool(_RESERVED.fullmatch(name))


def _replaced(path: PathLike) -> os.stat_result | None:
    """The file that writing to the path would replace, if there is one."""
    name = os.path.basename(path)
    if name in ("", ".", "..") or os.path.isdir(path):
        raise InputError("it names a folder; add the name of a file")
    if _ON_WINDOWS and is_reserved_on_windows(name):
        raise InputError("Windows reserves this name")
    try:
        old = os.stat(path)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(old.st_mode):
        raise InputError("it is not a regular file")
    if _ON_WINDOWS:
        try:
            os.close(os.open(path, os.O_WRONLY))
        except PermissionError:
            raise InputError("it is read-only, or open in another program") from None
    return old


def _inherit(draft: Path, old: os.stat_result) -> None:
    """Only root may give a file away, and some file systems have neither owners nor modes."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def _draft(path: PathLike, data: bytes) -> Path:
    """A finished copy beside the file, ready to take its place."""
    with _trying_to("write", path):
        old = _replaced(path)
        draft = Path(os.path.realpath(path)).with_name(f".{uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                if old:
                    _inherit(draft, old)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            _discard(draft)
            raise
    return draft


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


def _put_in_place(draft: Path, path: PathLike) -> None:
    """On Windows any reader, such as a virus scanner, locks a file for a moment."""
    target = os.path.realpath(path)
    with _trying_to("write", path):
        for pause in _PAUSES_WHILE_LOCKED:
            with suppress(PermissionError):
                return os.replace(draft, target)
            time.sleep(pause)
        os.replace(draft, target)


def require_writable(path: PathLike) -> None:
    """Fail now rather than after a long search. An empty draft would fit on a full disk."""
    _discard(_draft(path, b"\n"))


def require_distinct(outputs: Sequence[PathLike]) -> None:
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError("two outputs have the same file")


def require_other_file(certificate: object, output: PathLike) -> None:
    """What is made from a certificate must not take its place."""
    if not (isinstance(certificate, str | os.PathLike) and os.path.exists(output)):
        return
    if os.path.samefile(certificate, output):
        raise InputError(f"{output} is the certificate itself, so name another file")


def write_files(contents: Mapping[PathLike, bytes]) -> None:
    """Replace each file in one step, and none until all are written."""
    drafts: dict[PathLike, Path] = {}
    try:
        for path, data in contents.items():
            drafts[path] = _draft(path, data)
        for path, draft in drafts.items():
            _put_in_place(draft, path)
    finally:
        for draft in drafts.values():
            _discard(draft)


def saved(result: T, contents: Mapping[PathLike, bytes]) -> T:
    """The result, once these files are written. If they cannot be, the error holds it."""
    try:
        write_files(contents)
    except InputError as error:
        raise Unsaved(str(error), result) from None
    return result
