"""A call that another process makes for the checker. Its executor is trusted to run it."""

import copyreg
import io
import pickle
from collections.abc import Callable
from concurrent.futures import Executor
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any, Generic, TypeVar

from ..errors import require
from ..formulas.graph import Node, make
from ..intervals.arithmetic import current, using

T = TypeVar("T")


class OtherVersion(Exception):
    """The worker's copy of the package differs from the caller's."""


def _digest() -> str:
    package, digest = Path(__file__).parents[2], sha256()
    for name in sorted(file.relative_to(package).as_posix() for file in package.rglob("*.py")):
        digest.update(name.encode() + b"\0" + (package / name).read_bytes().replace(b"\r", b""))
    return digest.hexdigest()


VERSION = _digest()


def version() -> str:
    return VERSION


def pickled(value: object) -> bytes:
    """Nodes are compared by identity, so the other side has to make them in the usual way."""
    pickler = pickle.Pickler(data := io.BytesIO())
    pickler.dispatch_table = {**copyreg.dispatch_table, Node: lambda x: (make, (x.atom, x.args))}
    pickler.dump(value)
    return data.getvalue()


def answer(wanted: str, question: bytes) -> bytes:
    """This runs in the worker."""
    if wanted != VERSION:
        raise OtherVersion("a worker has another version of the package")
    token, arithmetic, call, arguments = pickle.loads(question)
    with using(arithmetic):
        return pickled((VERSION, token, call(*arguments)))


class Job(Generic[T]):
    def __init__(self, executor: Executor, call: Callable[..., T], *arguments: Any) -> None:
        self._token = token_hex(16)
        self._arithmetic = current()
        question = pickled((self._token, self._arithmetic, call, arguments))
        self.future = executor.submit(answer, VERSION, question)

    def result(self) -> T:
        """What the call returned. Anything but an answer to this very question is an error."""
        source, token, value = pickle.loads(self.future.result())
        require((source, token) == (VERSION, self._token), "a worker answered another question")
        require(current() == self._arithmetic, "a worker was asked in another arithmetic")
        return value  # type: ignore[no-any-return]
