"""Rechecks files, in this process or with workers."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

from .._format.allowance import FACTOR, allow_work, reading_file
from .._format.files import examine
from .._format.long_proofs import LongProof, reading_in_pieces
from .._format.outline import Outline
from .._format.tiers import with_tiers
from .._trusted.errors import InputError, Rejected
from .._trusted.intervals.arithmetic import ARITHMETICS, using
from .._trusted.words.checked import Checked
from .certificate import Certificate, Result, Source, contents
from .executors import hired
from .files import PathLike, opened, size_of

if TYPE_CHECKING:
    from .crew import Crew

Finding = Checked | Rejected | InputError

_SHORT_BYTES = 2**17  # a shorter file is read at once, and is not worth starting a process for
_PIECES = 32  # of a file's vertices, for each worker
_PIECE_BYTES = 2**13, 2**18


def _split(proof: LongProof, crew: "Crew") -> Checked | None:
    """Workers can only make a file pass sooner. If it does not, the serial check decides."""
    from .splitting import Splitting

    with suppress(Rejected), reading_in_pieces():
        return with_tiers(Splitting(proof, crew).checked(), "refinement", "workers")
    crew.shutdown()
    return None


def _check(file: BinaryIO, arithmetic: str, crew: "Crew | None" = None) -> Checked:
    size = file.seek(0, io.SEEK_END)
    if size <= _SHORT_BYTES and (crew is None or crew.is_local):
        file.seek(0)
        return examine(file.read(), arithmetic)[0]
    with reading_file(size), reading_in_pieces(), using(arithmetic):
        if crew is None:
            return LongProof(Outline(file)).checked()
        crew.warm_up()
        least, most = _PIECE_BYTES
        piece = min(max(size // (_PIECES * crew.count), least), most)
        proof = LongProof(Outline(file, piece))
        if checked := _split(proof, crew):
            return checked
    return _check(file, arithmetic)


def _finding(data: bytes, arithmetic: str, factor: float) -> Checked | Rejected:
    try:
        with allow_work(factor):
            return _check(io.BytesIO(data), arithmetic)
    except Rejected as reason:
        return reason


class Checking:
    def __init__(self, arithmetic: str, crew: "Crew | None") -> None:
        self.arithmetic = arithmetic
        self.crew = crew
        self.trusts_workers = crew is not None and not crew.is_local

    def one(self, source: Source) -> Checked:
        is_file = not isinstance(source, Certificate | Result)
        with opened(source) if is_file else io.BytesIO(contents(source)) as file:  # type: ignore[arg-type]
            checked = _check(file, self.arithmetic, self.crew)
        return replace(checked, trusted_workers=self.trusts_workers)

    def _attempt(self, path: PathLike) -> Finding:
        try:
            return self.one(path)
        except (Rejected, InputError) as error:
            return error

    def _whole(self, paths: list[PathLike], crew: "Crew") -> dict[PathLike, Finding]:
        """Each file goes to one worker."""
        from .._trusted.workers.jobs import Job

        waiting = deque(paths)
        started: dict[PathLike, Job[Checked | Rejected]] = {}
        found: dict[PathLike, Finding] = {}

        def start(most: int) -> None:
            while waiting and (crew.busy < most or not started):
                path = waiting.popleft()
                with suppress(InputError):  # the caller tries it again, and reports that
                    question = contents(path), self.arithmetic, FACTOR.get()
                    started[path] = Job(crew, _finding, *question)

        crew.meanwhile = lambda: start(2 * crew.count)
        for path in paths:
            start(0)
            if path in started:
                with suppress(Rejected), reading_in_pieces():
                    found[path] = started[path].result()
                del started[path]
        return {path: self._vouched(finding) for path, finding in found.items()}

    def _vouched(self, finding: Finding) -> Finding:
        if not isinstance(finding, Checked):
            return finding
        return replace(with_tiers(finding, "workers"), trusted_workers=self.trusts_workers)

    def many(self, paths: Sequence[PathLike]) -> list[Finding]:
        """A file that would keep one worker much longer than the others is split among all."""
        found: dict[PathLike, Finding] = {}
        if self.crew is not None and len(sizes := {path: size_of(path) for path in paths}) > 1:
            most = max(sum(sizes.values()) // (4 * self.crew.count), _SHORT_BYTES)
            small = [path for path in sizes if 0 < sizes[path] <= most]
            found = self._whole(sorted(small, key=lambda path: -sizes[path]), self.crew)
        return [found[path] if path in found else self._attempt(path) for path in paths]


@contextmanager
def checking(
    arithmetic: str, jobs: int | None, executor: Executor | None, scheduler: str | None
) -> Iterator[Checking]:
    if arithmetic not in ARITHMETICS:
        raise InputError(f"the arithmetic is {' or '.join(ARITHMETICS)}, not {arithmetic!r}")
    with hired(jobs, executor, scheduler, checks=True) as (workers, count):
        if workers is None:
            yield Checking(arithmetic, None)
            return
        from .crew import Crew

        with Crew(workers, count) as crew:
            yield Checking(arithmetic, crew)


def verify(
    source: Source,
    arithmetic: str = "arb",
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
) -> Checked:
    """Recheck a result, a certificate or a file, in "arb" or "mpfr". Returns what it proves.

    `jobs` processes share the work. So may the workers of an executor or a Dask scheduler, which
    are then trusted, as `.trusted_workers` says. Raises Rejected if the proof fails, and
    InputError if the file cannot be read.
    """
    with checking(arithmetic, jobs, executor, scheduler) as check:
        return check.one(source)
