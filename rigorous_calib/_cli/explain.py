"""The `explain` command."""

from argparse import Namespace

from .._api import explain as api
from .._trusted.errors import Rejected
from .outcome import FAILED, OK, Outcome


def run(given: Namespace) -> Outcome:
    try:
        explained = api.explain(given.certificate, given.latex)
    except Rejected as reason:
        data = {"error": str(reason), "written": []}
        return Outcome(FAILED, data, complaint=f"REJECTED {given.certificate}: {reason}")
    written = [given.latex] if given.latex else []
    text = "\n\n".join([str(explained), *(f"Wrote {file}" for file in written)])
    return Outcome(OK, explained.to_json() | {"written": written}, text)
