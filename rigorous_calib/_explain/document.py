"""The whole explanation: notation, theorem and proof."""

from dataclasses import dataclass, field

from .._trusted.checker.conclusion import kind_of, problem_of
from .._trusted.checker.steps import STATEMENTS
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from . import markup, setting
from .proof import paragraphs, words_for
from .steps import Proof, checked_proof

_SECTIONS = ("notation", "theorem", "proof", "undecided")
# So the same file compiles alone, and serves in \input.
_OPENING = r"""% Needs amsmath, amsthm and \newtheorem{theorem}{Theorem}.
\expandafter\ifx\csname @nodocument\endcsname\relax\else % outside a document, make one
  \documentclass{article}\usepackage{amsmath,amsthm}\newtheorem{theorem}{Theorem}
  \def\endexplanation{\end{document}}\begin{document}\sloppy
\fi"""
_CLOSING = r"\csname endexplanation\endcsname"


def _words(checked: Checked, suffix: str = "") -> str:
    words = words_for(STATEMENTS[kind_of(checked.statement)], suffix)
    if words is None:
        return markup.literal(checked.conclusion)
    return words(checked.statement, problem_of(checked.statement))


def _undecided(checked: Checked) -> str:
    if checked.verdict != "undecided":
        return ""
    return f"It is left undecided whether {_words(checked, '_asked')}."


def summary(checked: Checked) -> str:
    """What is assumed, what is proved and what stays open, with no headings."""
    return f"{setting.assumptions(checked)}\n\n{_words(checked)} {_undecided(checked)}"


def _section_as_latex(name: str, words: str) -> str:
    body = markup.as_latex(words)
    if name in ("theorem", "proof"):
        return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"
    return f"\\noindent\\textbf{{{name.title()}.}}\n{body}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """A theorem and its proof. `str()` gives plain text, and a notebook typesets it.

    An undecided claim stands apart from them. If nothing is proved, there is no theorem.
    """

    checked: Checked
    _sections: dict[str, str] = field(hash=False)  # those of _SECTIONS that it has

    def to_latex(self) -> str:
        """A `theorem` and a `proof` environment."""
        parts = (_section_as_latex(name, words) for name, words in self._sections.items())
        return "\n\n".join([_OPENING, *parts, _CLOSING]) + "\n"

    def to_json(self) -> dict[str, Json]:
        texts = {name: markup.as_text(words) for name, words in self._sections.items()}
        rest = {"latex": self.to_latex(), "verdict": self.checked.verdict}
        return dict.fromkeys(_SECTIONS) | texts | rest

    def __repr__(self) -> str:
        return "\n\n".join(
            markup.as_text(f"{name.title()}. {words.strip()}")
            for name, words in self._sections.items()
        )

    def _repr_html_(self) -> str:
        return "".join(
            markup.as_html(words).replace("<p>", f"<p><strong>{name.title()}.</strong> ", 1)
            for name, words in self._sections.items()
        )


def _argument(checked: Checked, proof: Proof) -> str:
    statement = checked.statement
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
    if proof.known.problem.is_zero_one and any(x in argument for x in ("$i$", "$j$", "_i", "$g$")):
        roles = """Where no numbers are given, $i$ is a most probable class, $j$ is the predicted
        one, $g = p_i - p_j$ is their gap and $m = (p_i + p_j)/2$ their mean."""
        return f"{roles}\n\n{argument}"
    return argument


def explanation(data: bytes) -> Explanation:
    checked, proof = checked_proof(data)
    assumed = setting.assumptions(checked)
    if proved := _words(checked):
        sections = {"theorem": f"{assumed}\n\n{proved}", "proof": _argument(checked, proof)}
        if undecided := _undecided(checked):
            sections["undecided"] = undecided
    else:
        sections = {"undecided": f"{assumed}\n\n{_undecided(checked)} No part of that is proved."}
    uses_binary = any("delta_binary" in words for words in sections.values())
    notation = setting.definitions(problem_of(checked.statement), uses_binary)
    return Explanation(checked, {"notation": notation} | sections)
