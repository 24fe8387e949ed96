"""The files of one run: the certificate that it resumes, and the one that it keeps up to date."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from .._format.allowance import for_search
from .._format.files import examine
from .._search.budget import Budget
from .._search.draft import Draft
from .._search.journal import Details, Journal, ignore
from .._search.spelling.plain import plainly
from .._trusted.checker.conclusion import problem_of
from .._trusted.errors import InputError, Rejected
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .certificate import Certificate, Source, certify, contents
from .files import PathLike, Unsaved, require_writable

T = TypeVar("T")

_LEAST_PAUSE, _LONGEST_PAUSE = 2.0, 10.0  # seconds between two versions of the file
_PAUSE_PER_COST = 20  # so that saving takes a twentieth of the time
# What a statement may say in answer to its question.
_ANSWERS = ("verdict", "failure", "instead", "holds_on", "lower", "upper", "worst", "shape")


def numbered(path: PathLike, count: int) -> list[PathLike]:
    """The files for several certificates: NAME-1.json, NAME-2.json, ..."""
    if count == 1 or not os.fspath(path):
        return [path] * count
    stem, suffix = os.path.splitext(path)
    return [f"{stem}-{n}{suffix}" for n in range(1, count + 1)]


class Run:
    """Both files are looked at before any search, so that a slip costs neither time nor a file."""

    def __init__(
        self,
        problem: Problem,
        output: PathLike | None,
        resume: Source | None,
        respells: bool = True,
    ) -> None:
        self.problem = problem
        self.output = output
        self.earlier: Certificate | None = None
        self.journal = Journal(plainly(problem) if respells and resume is None else problem)
        self.error: str | None = None  # why the last version was not written
        self.is_new = False  # there was no file at the output
        self.has_written = False
        self._due = 0.0
        self._timer: threading.Timer | None = None
        self._is_saving = False
        if output is not None:
            require_writable(output)
            self.is_new = not os.path.lexists(output)
        if resume is not None:
            self._recheck(contents(resume))

    def _recheck(self, data: bytes) -> None:
        try:
            checked, checker = examine(data)
        except Rejected as reason:
            raise InputError(f"cannot resume from a rejected certificate: {reason}") from None
        self.earlier = Certificate(data, checked)
        details = {key: x for key, x in checked.statement.items() if key in _ANSWERS}
        self.journal = Journal.resuming(details, Draft(for_search(checker, len(data))))

    def require(self, kind: str, **questions: Callable[[dict[str, Json]], bool]) -> None:
        """That a resumed file is about this problem, and answers each question alike."""
        if self.earlier is None:
            return
        stated = self.earlier.statement
        tests = [
            ("problem", lambda _: problem_of(stated) == self.problem),
            ("command", lambda _: stated["kind"] == kind),
            *questions.items(),
        ]
        for name, is_same in tests:
            if not is_same(stated):
                other = f"another {name}:\n{self.earlier.checked}"
                raise InputError(f"cannot resume from a certificate of {other}")

    @property
    def searched(self) -> Problem:
        """The problem in the spelling that the proof so far has."""
        return self.journal.problem or self.problem

    def _write(self, certificate: Certificate) -> None:
        """A full disk or a locked file must not lose the work."""
        self.error = None
        try:
            if self.output is not None:
                certificate.save(self.output)
                self.has_written = True
        except InputError as error:
            self.error = str(error)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()

    def refresh(self, latest: Callable[[], Certificate | None]) -> None:
        """Write that certificate, if it is time to.

        A search may be silent for long after its first word. So where there is no file yet, that
        word is written by a timer, which a quick run never sees go off.
        """
        start = time.monotonic()
        is_first = self.is_new and self._timer is None and not self.has_written
        if self.output is None or self._is_saving or not (is_first or start >= self._due):
            return
        self._is_saving = True
        try:
            certificate = latest()
        except (InputError, Rejected):  # the search may yet come to a statement that can be written
            certificate = None
        finally:
            self._is_saving = False
        if certificate and start < self._due:
            self._timer = threading.Timer(self._due - start, self._write, [certificate])
            self._timer.start()
        elif certificate:
            self._stop_timer()
            self._write(certificate)
            if self.error:
                warnings.warn(f"{self.error}; the search goes on", stacklevel=2)
            pause = _PAUSE_PER_COST * (time.monotonic() - start)
            self._due = time.monotonic() + min(max(pause, _LEAST_PAUSE), _LONGEST_PAUSE)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """The time in which the file is refreshed."""
        self._due = time.monotonic() + _LEAST_PAUSE
        try:
            yield
        except InputError:
            self.finish(None)
            raise
        finally:
            self._stop_timer()

    @contextmanager
    def recording(
        self, subject: Details, budget: Budget, is_blank: Callable[[], bool] = lambda: False
    ) -> Iterator[Budget]:
        """A budget for a search, whose journal is saved in answer to the subject.

        A blank statement replaces no other file.
        """

        def latest() -> Certificate | None:
            with budget.excused():
                found = self.journal.latest()
                if found is None or (is_blank() and not self.is_new):
                    return None
                return certify(subject | found[0], found[1])

        self.journal.changed = lambda: self.refresh(latest)
        with self.saving():
            try:
                self.refresh(latest)
                yield replace(budget, journal=self.journal)
            finally:
                self.journal.changed = ignore

    def conclude(self, subject: Details, budget: Budget) -> tuple[Certificate, Draft]:
        """Write the best statement. Unfinished work goes with it if the search was stopped."""
        self.journal.changed = ignore
        found = self.journal.latest(with_work=budget.spent)
        if found is None:
            raise RuntimeError("the search kept no statement")
        self.finish(certificate := certify(subject | found[0], found[1]))
        return certificate, found[1]

    def finish(self, certificate: Certificate | None) -> None:
        """Write the last version. A run that ends with none leaves no file of its own making."""
        self._stop_timer()
        self.error = None
        if certificate:
            self._write(certificate)
        elif self.output is not None and self.is_new and self.has_written:
            with suppress(OSError):
                os.unlink(self.output)


def delivered(result: T, *runs: Run) -> T:
    """The result, unless a file could not be written. Then the error holds it."""
    for run in runs:
        if run.error:
            raise Unsaved(run.error, result)
    return result
