"""The `export` command."""

import re
from argparse import Namespace
from pathlib import Path

from .._api import export as api
from .._coq.errors import Unexportable
from .._trusted.errors import Rejected
from .outcome import FAILED, OK, UNDECIDED, Outcome


def _failure(status: int, label: str, reason: Exception) -> Outcome:
    return Outcome(status, {"error": str(reason), "written": []}, complaint=f"{label}: {reason}")


def run(given: Namespace) -> Outcome:
    try:
        checked = api.export(given.certificate, given.coq)
    except Rejected as reason:
        return _failure(FAILED, f"REJECTED {given.certificate}", reason)
    except Unexportable as reason:
        return _failure(UNDECIDED, "nothing was written", reason)
    data = {"conclusion": checked.conclusion, "rules": checked.rules, "written": [given.coq]}
    is_module = re.fullmatch(r"[^\W\d][\w']*\.v", Path(given.coq).name)
    warning = "warning: coqc needs a file name of letters, digits and _ that ends in .v"
    text = f"{checked.conclusion}\nWrote {given.coq}, whose theorem `certified` coqc can check"
    return Outcome(OK, data, text, "" if is_module else warning)
