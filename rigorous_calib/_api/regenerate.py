"""Searches anew for the certificates of a claims file, and writes or compares them."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from .._trusted.certificate import Checked
from .._trusted.errors import InputError, Rejected
from .bounds import delta_binary, delta_max
from .certificate import verify
from .claims_file import Entry, read_claims
from .conditions import conditions
from .files import PathLike, require_writable, write_files
from .prove import prove
from .session import TIMEOUT, interruptible, process_pool, progress_line, require_options

_CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call for call in (prove, delta_max, delta_binary, conditions)
}


@dataclass(frozen=True)
class Finding:
    """What became of one entry, or of a file that belongs to none."""

    name: str
    faults: list[str]
    conclusion: str = ""
    certificate: bytes = b""


def _fault(entry: Entry, checked: Checked) -> str | None:
    """Why this is not the statement that the entry expects. Proofs differ between machines."""
    stated = checked.statement
    for key, value in entry.subject.items():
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
    return f"does not show the expected value: {checked.conclusion}"


def _file(folder: Path, entry: Entry) -> Path:
    return folder / f"{entry.name}.json"


def _stored_fault(entry: Entry, file: Path) -> str | None:
    if not file.exists():
        return "is missing"
    try:
        return _fault(entry, verify(file))
    except Rejected as reason:
        return f"is rejected: {reason}"


def _examine(entry: Entry, stored_in: Path | None, timeout: float | None) -> Finding:
    faults = []
    if stored_in and (fault := _stored_fault(entry, _file(stored_in, entry))):
        faults.append(f"the stored file {fault}")
    try:
        result = _CALLS[entry.kind](**entry.arguments, timeout=timeout, progress=False)
    except InputError as error:
        raise InputError(f"entry {entry.name}, key 'loss' or 'claim': {error}") from None
    certificate = result.certificate
    if certificate is None or (entry.kind == "prove" and result.verdict == "undecided"):
        return Finding(entry.name, [*faults, f"the search did not decide it:\n{result}"])
    if fault := _fault(entry, certificate.checked):
        faults.append(f"the new certificate {fault}")
    return Finding(entry.name, faults, certificate.checked.conclusion, bytes(certificate))


def _each(
    examine: Callable[[Entry], Finding], entries: list[Entry], jobs: int
) -> Generator[Finding, None, None]:
    """Here Ctrl-C ends everything, since a search that was cut short says nothing of its entry."""
    if jobs > 1:
        with process_pool(min(jobs, len(entries))) as pool:
            yield from pool.map(examine, entries)
        return
    with interruptible() as interrupted:
        for entry in entries:
            finding = examine(entry)
            if interrupted.is_set():
                raise KeyboardInterrupt
            yield finding


def regenerate(
    claims: PathLike, check: bool, timeout: float | None = TIMEOUT, jobs: int | None = None
) -> list[Finding]:
    """Writes every certificate or, on any fault and with `check`, none."""
    require_options(timeout, jobs)
    entries, folder = read_claims(claims), Path(claims).parent
    files = [_file(folder, entry) for entry in entries]
    for file in () if check else files:
        require_writable(file)
    examine = partial(_examine, stored_in=folder if check else None, timeout=timeout)
    findings = []
    with progress_line() as show, closing(_each(examine, entries, jobs or 1)) as found:
        for finding in found:
            findings.append(finding)
            show(f"{len(findings)} of {len(entries)} entries")
    if check:
        strays = sorted(set(folder.rglob("*.json")) - set(files))
        findings += [Finding(str(file), ["no entry has this file"]) for file in strays]
    elif not any(finding.faults for finding in findings):
        write_files({file: f.certificate for file, f in zip(files, findings, strict=True)})
    return findings
