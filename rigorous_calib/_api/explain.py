"""A certificate as a theorem and a proof."""

import os

from .._explain.document import Explanation, explanation
from .._trusted.errors import InputError
from .certificate import Certificate, Result, contents
from .files import PathLike, require_writable, write_files


def explain(source: Certificate | Result | PathLike, latex: PathLike | None = None) -> Explanation:
    """Recheck a result, a certificate or a file, and put its theorem and proof into words.

    With `latex`, they are also written to that file. Raises Rejected if the proof fails.
    """
    data = contents(source)
    if latex is not None:
        require_writable(latex)
        is_file = isinstance(source, str | os.PathLike)
        if is_file and os.path.realpath(str(source)) == os.path.realpath(latex):
            raise InputError(f"{latex} is the certificate itself; give another file for the LaTeX")
    explained = explanation(data)
    if latex is not None:
        write_files({latex: explained.to_latex().encode()})
    return explained
