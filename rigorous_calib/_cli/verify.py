"""The `verify` command."""

from argparse import Namespace
from pathlib import Path

from .._api import certificate
from .._trusted.errors import InputError, Rejected
from .outcome import BAD_INPUT, FAILED, OK, Outcome


def _files(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    found = sorted(map(str, Path(name).rglob("*.json")))
    if not found:
        raise InputError(f"the folder {name} holds no .json file")
    return found


def _verify_file(file: str, arithmetic: str, expect: str | None) -> Outcome:
    def failure(status: int, label: str, reason: str) -> Outcome:
        data = {"file": file, "verified": False, "error": reason}
        return Outcome(status, data, complaint=f"{label}: {reason}")

    try:
        checked = certificate.verify(file, arithmetic)
    except InputError as error:
        return failure(BAD_INPUT, "error", str(error))
    except Rejected as reason:
        return failure(FAILED, f"REJECTED {file}", str(reason))
    if expect not in (None, checked.verdict):
        why = f"it is sound, but its verdict is {checked.verdict}, not {expect}:\n{checked}"
        return failure(FAILED, f"UNEXPECTED {file}", why)
    data = {
        "file": file,
        "verified": True,
        "verdict": checked.verdict,
        "conclusion": checked.conclusion,
        "statement": checked.statement,
        "rules": checked.rules,
    }
    return Outcome(OK, data, f"VERIFIED {file} ({arithmetic})\n{checked}")


def verify(given: Namespace) -> Outcome:
    files = [file for name in given.paths for file in _files(name)]
    each = [_verify_file(file, given.arithmetic, given.expect) for file in files]
    status = max(one.status for one in each)
    texts = [one.text for one in each if one.status == OK]
    if len(files) > 1:
        texts.append(f"{len(texts)} of {len(files)} certificates verified")
    return Outcome(
        status,
        {"verified": status == OK, "files": [one.data for one in each]},
        "\n\n".join(texts),
        "\n".join(one.complaint for one in each if one.status != OK),
    )
