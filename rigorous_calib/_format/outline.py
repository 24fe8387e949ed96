"""A certificate without its long lists, which stay in the file until they are wanted.

One quick pass finds each list of `cells` or `vertices` by its brackets, and leaves a name in its
place. The checker's strict reader then gets the rest, and later each list. So every byte of the
file is read strictly, though never all at once.
"""

import os
import re
from itertools import pairwise
from secrets import token_hex
from typing import BinaryIO, NamedTuple

from .._trusted import limits
from .._trusted.errors import require

_BLOCK = 2**18
_LONGEST_KEY = 100  # with white space; a longer one leaves its list in the outline
_DEPTH = 8


def _bracketed(depth: int) -> bytes:
    """No string in a valid list of cells or vertices has a bracket."""
    inner = rb"(?:%s[^][]*+)*+" % _bracketed(depth - 1) if depth else b""
    return rb"\[[^][]*+%s\]" % inner


_KEY = re.compile(rb'"(cells|vertices)"\s*:\s*(?=\[)')
_ONE = re.compile(rb"[^][]*+" + _bracketed(_DEPTH))
_SOME = re.compile(rb"(?:%s)++" % _ONE.pattern)
_END = re.compile(rb"[^][]*+\]")
_COMMA = re.compile(rb"[ \t\r\n]*,")


class Span(NamedTuple):
    """Where a list lies. It is cut after some of its inner lists."""

    key: str
    marks: list[int]  # from just after its opening bracket to just before its closing one
    cuts: int  # how many cuts it seems to have

    @property
    def size(self) -> int:
        return self.marks[-1] - self.marks[0]


class _Window:
    """The part of the file from `start` on that has been read."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.data = b""
        self.start = 0
        self.at = 0

    @property
    def offset(self) -> int:
        return self.start + self.at

    def more(self) -> bool:
        """Drops what lies behind, and at least doubles what lies ahead."""
        block = self.file.read(max(_BLOCK, len(self.data) - self.at))
        self.data, self.start, self.at = self.data[self.at :] + block, self.offset, 0
        return bool(block)

    def take(self, end: int) -> bytes:
        taken, self.at = self.data[self.at : end], end
        return taken

    def span(self, key: str, piece: int) -> Span | None:
        """Passes the list that starts here, unless it never ends or nests too deep."""
        self.at += 1
        marks, cuts = [self.offset], 0
        while not (end := _END.match(self.data, self.at)):
            found = _SOME.match(self.data, self.at, self.at + piece)
            if found := found or _ONE.match(self.data, self.at):
                cuts += self.take(found.end()).count(b'"cut"') if key == "cells" else 0
                self.at = found.end()
                marks.append(self.offset)
            elif not self.more():
                return None
        self.at = end.end()
        return Span(key, [*(marks[:-1] or marks), self.offset - 1], cuts)


class Outline:
    def __init__(self, file: BinaryIO, piece: int = _BLOCK) -> None:
        """A list of vertices is cut about every `piece` bytes."""
        self._file = file
        self.size = file.seek(0, os.SEEK_END)
        require(self.size <= limits.FILE_BYTES, f"the file has over {limits.FILE_BYTES} bytes")
        self._prefix = token_hex(12)  # so that no file can hold a name
        self._names = re.compile(f'"({self._prefix}[0-9]+)"')
        self.spans: dict[str, Span] = {}
        self.text = b"".join(self._scanned(piece))

    def _scanned(self, piece: int) -> list[bytes]:
        self._file.seek(0)
        window, kept = _Window(self._file), []
        while True:
            key = _KEY.search(window.data, window.at)
            if key is None:
                kept.append(window.take(max(window.at, len(window.data) - _LONGEST_KEY)))
                if not window.more():
                    return [*kept, window.data]
                continue
            kept.append(window.take(key.end()))
            start = window.offset
            span = window.span(key[1].decode(), piece)
            if span is None:
                return [*kept, self._read(start, self.size)]
            name = f"{self._prefix}{len(self.spans)}"
            self.spans[name] = span
            kept.append(f'"{name}"'.encode())

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)

    def whole(self, span: Span) -> str:
        return self._read(span.marks[0] - 1, span.marks[-1] + 1).decode()

    def pieces(self, span: Span) -> list[str]:
        """Shorter lists, which are all valid JSON just if the whole is."""
        found: list[str] = []
        for start, end in pairwise(span.marks):
            text = self._read(start, end)
            if found:
                comma = _COMMA.match(text)
                require(comma is not None, "the file is not whole, valid JSON (a comma is missing)")
                text = text[comma.end() if comma else 0 :]
            found.append(f"[{text.decode()}]")
        return found

    def parted(self, text: str) -> list[str | Span]:
        """Some JSON of the outline, with the list that each name in it stands for."""
        return [self.spans[x] if i % 2 else x for i, x in enumerate(self._names.split(text))]
