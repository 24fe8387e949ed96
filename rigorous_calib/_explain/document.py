"""The whole explanation: notation, theorem and proof."""

from dataclasses import dataclass

from .._trusted.checker.conclusion import kind_of, problem_of
from .._trusted.checker.steps import STATEMENTS
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from . import markup, setting
from .proof import paragraphs, words_for
from .steps import checked_proof

# So the same file compiles alone, and serves in \input.
_OPENING = r"""% Needs amsmath, amsthm and \newtheorem{theorem}{Theorem}.
\expandafter\ifx\csname @nodocument\endcsname\relax\else % outside a document, make one
  \documentclass{article}\usepackage{amsmath,amsthm}\newtheorem{theorem}{Theorem}
  \def\endexplanation{\end{document}}\begin{document}\sloppy
\fi"""
_CLOSING = r"\csname endexplanation\endcsname"


def theorem(checked: Checked) -> str:
    words = words_for(STATEMENTS[kind_of(checked.statement)])
    problem = problem_of(checked.statement)
    claim = words(checked.statement, problem) if words else markup.literal(checked.conclusion)
    return f"{setting.assumptions(checked)}\n\n{claim}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """A theorem and its proof. `str()` gives plain text, and a notebook typesets it."""

    checked: Checked
    _notation: str
    _theorem: str
    _proof: str

    def _sections(self) -> dict[str, str]:
        return {"Notation": self._notation, "Theorem": self._theorem, "Proof": self._proof}

    def to_latex(self) -> str:
        """A `theorem` and a `proof` environment."""
        notation, theorem, proof = map(markup.as_latex, self._sections().values())
        parts = [
            _OPENING,
            f"\\noindent\\textbf{{Notation.}}\n{notation}",
            f"\\begin{{theorem}}\n{theorem}\n\\end{{theorem}}",
            f"\\begin{{proof}}\n{proof}\n\\end{{proof}}",
            _CLOSING,
        ]
        return "\n\n".join(parts) + "\n"

    def to_json(self) -> dict[str, Json]:
        texts = {name.lower(): markup.as_text(x) for name, x in self._sections().items()}
        return texts | {"latex": self.to_latex(), "verdict": self.checked.verdict}

    def __repr__(self) -> str:
        return "\n\n".join(
            markup.as_text(f"{name}. {x.strip()}") for name, x in self._sections().items()
        )

    def _repr_html_(self) -> str:
        return "".join(
            markup.as_html(words).replace("<p>", f"<p><strong>{name}.</strong> ", 1)
            for name, words in self._sections().items()
        )


def explanation(data: bytes) -> Explanation:
    checked, proof = checked_proof(data)
    statement, problem = checked.statement, problem_of(checked.statement)
    ending = words_for(STATEMENTS[kind_of(statement)], "_follows")
    rules = markup.literal(markup.listed(checked.rules))
    admissible = "It also showed that the loss is defined and bounded below there."
    admissible *= "failure" in statement
    argument = f"""{paragraphs(proof)}

    {ending(statement, proof.known) if ending else ""}

    The checker is that of rigorous-calib, and works in exact and interval arithmetic. {admissible}
    Its manual proves in full the {"rules" if len(checked.rules) > 1 else "rule"} used here,
    {rules}. The certificate holds the numbers that are not printed, and printed decimals are
    rounded to the safe side."""
    words = theorem(checked)
    if problem.is_zero_one and any(x in argument for x in ("$i$", "$j$", "_i", "$g$")):
        roles = """Where no numbers are given, $i$ is a most probable class, $j$ is the predicted
        one, $g = p_i - p_j$ is their gap and $m = (p_i + p_j)/2$ their mean."""
        argument = f"{roles}\n\n{argument}"
    notation = setting.definitions(problem, "delta_binary" in words + argument)
    return Explanation(checked, notation, words, argument)
