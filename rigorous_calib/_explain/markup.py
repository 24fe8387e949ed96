"""Words are written once, and set as plain text, LaTeX or HTML.

Mathematics stands between $ or $$, and is spelled as on the command line: `delta_max(eps) >= x^2`.
Brackets after _ or ^ only group. An empty line parts two paragraphs.
"""

import re
from collections.abc import Sequence
from html import escape
from textwrap import fill

GREEK = re.compile(
    "alpha|beta|gamma|delta|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi"
    "|omega|Gamma|Delta|Theta|Lambda|Sigma|Phi|Psi|Omega"
)
_EITHER = re.compile("\x01([^\x02]*)\x02([^\x03]*)\x03")
_MATH = re.compile(r"(\$\$?)(.+?)\1", re.S)
_TOKEN = re.compile(
    _EITHER.pattern + r"|delta_max|delta_binary|[A-Za-z]{2,}|[<>!]=|->|\.\.\.|\*|[_^]\d\d+"
)
_SYMBOLS = {
    "delta_max": r"\delta_{\max}",
    "delta_binary": r"\delta_{\mathrm{binary}}",
    "eps": r"\varepsilon ",
    "infinity": r"\infty ",
    ">=": r"\geq ",
    "<=": r"\leq ",
    "!=": r"\neq ",
    "->": r"\to ",
    "...": r"\ldots ",
    "*": r"\cdot ",
} | {x: f"\\{x} " for x in ("sum", "int", "in", "max", "min", "inf", "sup", "log", "exp")}
_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
} | {symbol: f"\\{symbol}" for symbol in "#$%&_{}"}
_ACCENTS = str.maketrans({"Á": r"\'A", "á": r"\'a"})
_WIDTH = 100


def either(text: str, latex: str) -> str:
    """A piece that has its own spelling in each."""
    return f"\x01{text}\x02{latex}\x03"


def escaped(text: str) -> str:
    """LaTeX that prints just this text."""
    return "".join(_ESCAPES.get(c, c) for c in text)


def literal(text: str) -> str:
    """Text from elsewhere, which must not be read as markup."""
    text = " ".join(re.sub("[$\x01-\x03]", " ", text).split())
    return either(text, escaped(text))


def once(words: str) -> str:
    """A paragraph that several steps may start with. A repeated one is left out."""
    return f"\n\n{words}\n\n"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _grouped(math: str) -> str:
    return re.sub(r"([_^])\(([^()\x01]*)\)", r"\1{\2}", math)


def _token(match: re.Match[str]) -> str:
    word = match[0]
    if match[2] is not None:
        return match[2]
    if word[0] in "_^":
        return f"{word[0]}{{{word[1:]}}}"
    return _SYMBOLS.get(word) or (f"\\{word} " if GREEK.fullmatch(word) else rf"\mathrm{{{word}}}")


def math_as_latex(math: str) -> str:
    return re.sub(r" +(?=[ _^(),'}]|$)", "", _TOKEN.sub(_token, _grouped(math)))


def _paragraphs(words: str) -> list[str]:
    return list(dict.fromkeys(" ".join(x.split()) for x in words.split("\n\n") if x.strip()))


def _text(words: str) -> str:
    return _EITHER.sub(r"\1", words)


def _wrapped(words: str) -> str:
    return fill(words.strip(), _WIDTH, break_long_words=False, break_on_hyphens=False)


def as_text(words: str) -> str:
    def unbroken(match: re.Match[str]) -> str:
        math = _text(_grouped(match[2])).replace(" ", "\0")
        return f"\n\0\0\0\0{math}\n" if match[1] == "$$" else math

    lines = (_text(_MATH.sub(unbroken, x)).split("\n") for x in _paragraphs(words))
    blocks = ("\n".join(_wrapped(line) for line in block if line.strip()) for block in lines)
    return "\n\n".join(blocks).replace("\0", " ")


def as_latex(words: str) -> str:
    def typeset(match: re.Match[str]) -> str:
        math = math_as_latex(match[2])
        return f"\n\\[ {math} \\]\n" if match[1] == "$$" else f"${math}$"

    lines = (_EITHER.sub(r"\2", _MATH.sub(typeset, x)).split("\n") for x in _paragraphs(words))
    blocks = ("\n".join(_wrapped(line) for line in block if line.strip()) for block in lines)
    return "\n\n".join(blocks).translate(_ACCENTS)


def as_html(words: str) -> str:
    """With the delimiters that notebooks typeset."""

    def typeset(match: re.Match[str]) -> str:
        return f"{match[1]}{math_as_latex(match[2])}{match[1]}"

    texts = (_text(_MATH.sub(typeset, x)) for x in _paragraphs(words))
    return "".join(f"<p>{escape(x, quote=False)}</p>" for x in texts)
