"""A certificate as a proof for Coq."""

import time
from contextlib import suppress

from .._coq.errors import Unexportable
from .._coq.export import coq_text
from .._format.files import examine
from .._trusted.checker.checker import Checker
from .._trusted.errors import InputError, Rejected
from .._trusted.words.checked import Checked
from .certificate import Source, contents
from .files import PathLike, require_other_file, require_writable, write_files

_SECONDS = 30


def _text(checked: Checked, checker: Checker) -> str:
    """A statement whose own steps have no Coq proof is sought again, with steps that have."""
    try:
        return coq_text(checked, checker)
    except Unexportable:
        from .._search import exportable, guard
        from .._search.budget import Budget

        budget = Budget(time.monotonic() + _SECONDS)
        for way in exportable.SecondSearch(checked.statement, checker, budget).ways:
            with suppress(guard.Stopped, Unexportable, Rejected, InputError):
                if other := guard.guarded(way, budget):
                    return coq_text(checked, other)
        raise


def export(source: Source, coq: PathLike) -> Checked:
    """Write one file that `coqc` checks, and return the statement that its theorem says.

    Raises Unexportable if a rule has no Coq proof, and Rejected if the certificate fails.
    Nothing is written then.
    """
    data = contents(source)
    require_writable(coq)
    require_other_file(source, coq)
    checked, checker = examine(data)
    write_files({coq: _text(checked, checker).encode("ascii")})
    return checked
