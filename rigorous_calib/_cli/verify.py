"""The `verify` command."""

import os
from argparse import Namespace

from .._api.checking import Finding, checking
from .._api.files import json_files
from .._format import tiers
from .._trusted.errors import InputError, Rejected
from .outcome import BAD_INPUT, FAILED, OK, Outcome


def _files(names: list[str]) -> tuple[list[str], dict[str, str]]:
    """The files to verify, and why any folder could not be read."""
    files: list[str] = []
    unreadable: dict[str, str] = {}
    for name in names:
        if not os.path.isdir(name):
            files.append(name)
            continue
        found, closed = json_files(name)
        if not (found or closed):
            raise InputError(f"the folder {name} holds no .json file, hidden ones apart")
        files += map(str, found)
        unreadable |= closed
    return files, unreadable


def _failure(file: str, status: int, label: str, reason: str) -> Outcome:
    data = {"file": file, "verified": False, "error": reason}
    return Outcome(status, data, complaint=f"{label}: {reason}")


def _outcome(file: str, checked: Finding, arithmetic: str, expect: str | None) -> Outcome:
    if isinstance(checked, InputError):
        return _failure(file, BAD_INPUT, "error", str(checked))
    if isinstance(checked, Rejected):
        return _failure(file, FAILED, f"REJECTED {file}", str(checked))
    if expect not in (None, checked.verdict):
        why = f"it is sound, but its verdict is {checked.verdict}, not {expect}:\n{checked}"
        return _failure(file, FAILED, f"UNEXPECTED {file}", why)
    data = {
        "file": file,
        "verified": True,
        "verdict": checked.verdict,
        "conclusion": checked.conclusion,
        "statement": checked.statement,
        "read_as": checked.read_as,
        "rules": checked.rules,
        "tiers": checked.tiers,
        "trusted_workers": checked.trusted_workers,
    }
    sizes = ", ".join(f"{tier} ({n} lines)" for tier, n in tiers.lines(checked).items())
    return Outcome(OK, data, f"VERIFIED {file} ({arithmetic})\n{checked}\n  tiers    {sizes}")


def run(given: Namespace) -> Outcome:
    files, unreadable = _files(given.paths)
    with checking(given.arithmetic, given.jobs, given.executor, given.scheduler) as check:
        findings = zip(files, check.many(files), strict=True)
    each = [_outcome(file, found, given.arithmetic, given.expect) for file, found in findings]
    each += [_failure(folder, BAD_INPUT, "error", why) for folder, why in unreadable.items()]
    status = max(one.status for one in each)
    texts = [one.text for one in each if one.status == OK]
    if len(files) > 1:
        texts.append(f"{len(texts)} of {len(files)} certificates verified")
    return Outcome(
        status,
        {
            "verified": status == OK,
            "trusted_workers": check.trusts_workers,
            "files": [one.data for one in each],
        },
        "\n\n".join(texts),
        "\n".join(one.complaint for one in each if one.status != OK),
    )
