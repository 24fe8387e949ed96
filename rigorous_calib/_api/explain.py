"""A certificate as a theorem and a proof."""

from .._explain.document import Explanation, explanation
from .certificate import Source, contents
from .files import PathLike, require_other_file, require_writable, write_files


def explain(source: Source, latex: PathLike | None = None) -> Explanation:
    """Recheck a result, a certificate or a file, and put its theorem and proof into words.

    With `latex`, they are also written to that file. Raises Rejected if the proof fails.
    """
    data = contents(source)
    if latex is not None:
        require_writable(latex)
        require_other_file(source, latex)
    explained = explanation(data)
    if latex is not None:
        write_files({latex: explained.to_latex().encode()})
    return explained
