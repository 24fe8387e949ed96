"""Searches anew for the certificates of a claims file, and writes or compares them."""

import os
import time
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from gmpy2 import mpq

from .._format.allowance import FACTOR, allow_work
from .._trusted.errors import InputError, Rejected
from .._trusted.words.checked import Checked
from .bounds import delta_binary, delta_max
from .checking import verify
from .claims_file import Entry, read_claims
from .conditions import conditions
from .executors import read_jobs
from .files import PathLike, is_reserved_on_windows, json_files, require_writable, write_files
from .interrupts import interruptible
from .processes import ProcessPool, WorkerLost
from .prove import prove
from .rate import rate
from .session import TIMEOUT, progress_line, read_timeout

_CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call for call in (prove, rate, delta_max, delta_binary, conditions)
}


@dataclass(frozen=True)
class Review:
    """What became of one entry, or of a file that belongs to none."""

    name: str
    faults: list[str]
    conclusion: str = ""
    certificate: bytes = b""
    timed_out: bool = False  # so the search says nothing for or against the entry
    warnings: tuple[str, ...] = ()


def _fault(entry: Entry, checked: Checked) -> str | None:
    """Why this is not the statement that the entry expects. Proofs differ between machines."""
    stated = checked.statement
    subject = entry.subject
    if subject.get("classes") == "all" and "lower" in stated.get("failure", ()):
        subject = subject | {"classes": stated["classes"]}  # one K refutes it for every K
    for key, value in subject.items():
        if stated.get(key) != value:
            return f"is about another statement ('{key}' differs): {checked.conclusion}"
    if entry.kind == "prove":
        return None if checked.verdict == entry.expect else f"says: {checked.conclusion}"
    if entry.kind == "conditions":
        for name, verdict in entry.expect.items():
            if (found := stated["verdicts"].get(name, "not decided")) != verdict:
                return (
                    f"has {name} {found}, not {verdict}; it decides {', '.join(stated['verdicts'])}"
                )
        return None
    lo, hi = entry.expect
    finite = not {stated["lower"], stated["upper"]} & {None, "inf"}
    if finite and lo <= mpq(stated["lower"]) and mpq(stated["upper"]) <= hi:
        return None
    if _leaves_open(entry, checked):
        return f"does not show the expected value, nor rule it out: {checked.conclusion}"
    return f"does not show the expected value: {checked.conclusion}"


def _leaves_open(entry: Entry, checked: Checked) -> bool:
    """Whether a statement that falls short of the entry could still agree with it."""
    stated = checked.statement
    if entry.kind == "prove":
        return checked.verdict == "undecided"
    if entry.kind == "conditions":
        return all(stated["verdicts"].get(name, v) == v for name, v in entry.expect.items())
    lo, hi = entry.expect
    is_above = stated["lower"] == "inf" or (stated["lower"] and mpq(stated["lower"]) > hi)
    is_below = stated["upper"] and mpq(stated["upper"]) < lo
    return not (is_above or is_below)


def _file(folder: Path, entry: Entry) -> Path:
    return folder / f"{entry.name}.json"


def _stored_fault(entry: Entry, file: Path) -> str | None:
    if not os.path.exists(file):
        return "is missing"
    try:
        return _fault(entry, verify(file))
    except Rejected as reason:
        return f"is rejected: {reason}"


def _timed_out(entry: Entry, timeout: float, conclusion: str) -> Review:
    fault = f"time ran out after {timeout:g} s, so it is undecided; raise --timeout"
    return Review(entry.name, [fault], conclusion, timed_out=True)


def _search(entry: Entry, timeout: float) -> Review:
    started = time.monotonic()
    try:
        result = _CALLS[entry.kind](**entry.arguments, timeout=timeout, progress=False)
    except InputError as error:
        raise InputError(f"entry {entry.name}, key 'loss' or 'claim': {error}") from None
    except TimeoutError:
        return _timed_out(entry, timeout, "")
    checked = result.certificate and result.certificate.checked
    if checked and not _fault(entry, checked):
        return Review(entry.name, [], checked.conclusion, bytes(result.certificate))
    conclusion = checked.conclusion if checked else ""
    is_open = not checked or _leaves_open(entry, checked)
    if is_open and time.monotonic() >= started + timeout:
        return _timed_out(entry, timeout, conclusion)
    if not checked or checked.verdict == "undecided":
        return Review(entry.name, [f"the search did not decide it:\n{result}"])
    return Review(entry.name, [f"the new certificate {_fault(entry, checked)}"], conclusion)


def _examine(entry: Entry, stored_in: Path | None, timeout: float, factor: float) -> Review:
    if entry.refusal:
        return Review(entry.name, [f"it needs another spelling; {entry.refusal}"])
    with allow_work(factor):  # a worker does not share the caller's
        fault = stored_in and _stored_fault(entry, _file(stored_in, entry))
    stale = [f"the stored file {fault}"] if fault else []
    # A worker has nobody to warn.
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        found = _search(entry, timeout)
    told = tuple(str(warning.message) for warning in caught)
    return replace(found, faults=stale + found.faults, warnings=told)


def _awaited(future: Future[Review], interrupted: Event) -> Review | None:
    """None if the worker was lost."""
    while not wait([future], 0.1).done and not interrupted.is_set():
        pass
    if interrupted.is_set():
        raise KeyboardInterrupt
    try:
        return future.result()
    except WorkerLost:
        return None


def _each(
    examine: Callable[[Entry], Review], entries: list[Entry], jobs: int
) -> Generator[Review, None, None]:
    """Here Ctrl-C ends everything, since a search that was cut short says nothing of its entry."""
    with interruptible() as interrupted, ExitStack() as stack:
        futures = {}
        if jobs > 1:
            pool = stack.enter_context(ProcessPool(jobs))
            futures = {entry.name: pool.submit(examine, entry) for entry in entries}
        for entry in entries:
            review = _awaited(futures[entry.name], interrupted) if futures else examine(entry)
            if review is None:
                warnings.warn(f"the worker of {entry.name} was lost; redoing it", stacklevel=2)
                review = examine(entry)
            if interrupted.is_set():
                raise KeyboardInterrupt
            yield review


def _strays(folder: Path, files: list[Path]) -> list[Review]:
    present, unreadable = json_files(folder)
    if unreadable:
        raise InputError("; ".join(unreadable.values()))
    return [Review(str(file), ["no entry has this file"]) for file in present if file not in files]


def regenerate(
    claims: PathLike, check: bool, timeout: float | None = TIMEOUT, jobs: int | None = None
) -> list[Review]:
    """Writes every certificate or, on any fault and with `check`, none."""
    seconds = read_timeout(timeout)
    processes = read_jobs(jobs) or 1
    entries = read_claims(claims)
    folder = Path(claims).parent
    files = [_file(folder, entry) for entry in entries]
    for file in files:
        if not check:
            require_writable(file)
        if is_reserved_on_windows(file.name):
            warnings.warn(f"Windows cannot hold {file.name}; rename its entry", stacklevel=2)
    strays = _strays(folder, files) if check else []
    stored_in = folder if check else None
    examine = partial(_examine, stored_in=stored_in, timeout=seconds, factor=FACTOR.get())
    reviews = []
    with progress_line() as show, closing(_each(examine, entries, processes)) as found:
        for review in found:
            reviews.append(review)
            for warning in review.warnings:
                warnings.warn(f"entry {review.name}: {warning}", stacklevel=2)
            show(f"{len(reviews)} of {len(entries)} entries")
    if not check and not any(review.faults for review in reviews):
        write_files({file: x.certificate for file, x in zip(files, reviews, strict=True)})
    return reviews + strays
