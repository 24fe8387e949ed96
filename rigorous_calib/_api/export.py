"""A certificate as a proof for Coq."""

import os

from .._coq.export import coq_text
from .._format.files import examine
from .._trusted.checker.conclusion import Checked
from .._trusted.errors import InputError
from .certificate import Certificate, Result, contents
from .files import PathLike, require_writable, write_files


def _require_other_file(source: object, coq: PathLike) -> None:
    if (
        isinstance(source, str | os.PathLike)
        and os.path.exists(coq)
        and os.path.samefile(source, coq)
    ):
        raise InputError(f"{coq} is the certificate itself, so name another file")


def export(source: Certificate | Result | PathLike, coq: PathLike) -> Checked:
    """Write one file that `coqc` checks, and return the statement that its theorem says.

    Raises Unexportable if a rule has no Coq proof, and Rejected if the certificate fails.
    Nothing is written then.
    """
    data = contents(source)
    require_writable(coq)
    _require_other_file(source, coq)
    checked, checker = examine(data)
    write_files({coq: coq_text(checked, checker).encode("ascii")})
    return checked
