"""Takes the typesetting out of text that was pasted from LaTeX, a PDF or a program."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

Replacement = str | Callable[[re.Match[str]], str]

_CHARACTERS = str.maketrans("−–‐‑·⋅∙×∗÷⁄∕“”‘’′∣ℯⅇ", "----*****///\"\"'''|ee")
_END = r"(?![A-Za-z])"
_WORD = r"\\?[A-Za-z][A-Za-z0-9_]*"
_FONT = (
    r"\\(?:math(?:rm|bf|it|sf|tt|cal|scr|op)|text(?:rm|bf|it|sf|tt|sc|normal)?"
    r"|mbox|bm|boldsymbol|operatorname\*?)"
)
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_ARGUMENT = rf"(?:[A-Za-z0-9ε]|\\(?:var)?epsilon{_END})"
_OPENER = r"(?:\s|\\[,;!]|\\left|\\[bB]igg?l?)*(?:[(\[{]|\\\{)"
_LOSS = r"(?:[Llℓ]|\\?(?:Psi|Phi)|loss|loss_fn|criterion|objective)"
_COMMANDS = {
    "ell": "ℓ",
    "lbrace": r"\{",
    "rbrace": r"\}",
    "lbrack": "[",
    "rbrack": "]",
    "llbracket": "𝟙[",
    "rrbracket": "]",
    "Sigma": r"\sum",
    "Vert": r"\|",
    "lVert": r"\|",
    "rVert": r"\|",
    "vert": "|",
    "lvert": r"\left|",
    "rvert": r"\right|",
    "mleft": r"\left",
    "mright": r"\right",
    "ast": "*",
    "div": "/",
    "lt": "<",
    "gt": ">",
    "leqslant": "≤",
    "geqslant": "≥",
    "coloneqq": "=",
    "triangleq": "=",
    "nicefrac": r"\frac",
    "sfrac": r"\frac",
    "cfrac": r"\frac",
}


def _apart(match: re.Match[str]) -> str:
    """The first group, with a space wherever it would run into a neighbour."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return " " * before.isalnum() + match[1] + " " * (after.isalnum() or after == "\\")


def _compatible(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


# Applied in order, each to the whole text.
_REWRITES: list[tuple[str, Replacement]] = [
    # Characters
    (r"[\u200b-\u200d\u2060-\u2062\ufeff]", " "),
    (r"(?!𝟙|𝕀)[\U0001d400-\U0001d7ff\uff01-\uff5e]", _compatible),
    (r"[¼-¾⅐-⅞]", lambda match: r"\frac{{{}}}{{{}}}".format(*_compatible(match).split("⁄"))),
    (r"=\u0338|\u0338=|\\not\s*=", "≠"),
    (rf"\\({'|'.join(_COMMANDS)}){_END}", lambda match: _COMMANDS[match[1]]),
    (r"\^\s*(?:\\prime|\{\s*\\prime\s*\})", "'"),
    # Layout
    (r"\\(?:begin|end)\{(?:equation|align|aligned|split|gather|multline|displaymath)\*?\}", " "),
    (rf"\\(?:label|tag|hspace)\{{[^{{}}]*\}}|\\(?:nonumber|notag|q?quad){_END}", " "),
    (r"^\s*\\[(\[]|\\[)\]](?=[\s.,]*$)", " "),
    # Elsewhere & and ~ may be Python's "and" and "not".
    (r"&(?=\s*(?::?=|[-+]))|(?<==)\s?&|~(?![\s~]*[(\[])|(?<=[0-9)}])~", " "),
    (rf"(?<!\\)\\[:>]|\\(?:display|text|script)style{_END}", " "),
    (rf"\s{{0,9}}\\(?:no)?limits{_END}\s*", ""),
    # Indicators and fonts
    (r"\\(?:math(?:bbm?|bf|ds)|bm|boldsymbol)\s*(?:\{\s*[1I]\s*\}|[1I])|𝕀|\{\\bf\s*1\}", "𝟙"),
    (rf"(?:𝟙|(?<![\w.^])1)\s*_(?={_OPENER})", "𝟙"),
    (rf"\\(?:rm|bf|it|sf|cal){_END}\s*", ""),
    (rf"{_FONT}\s*\{{\s*({_WORD})\s*\}}", _apart),
    (rf"{_FONT}\s*\{{\s*({_WORD})\s*\}}", _apart),  # one font inside another
    (rf"{_FONT}{_END}\s*", " "),
    (r"\\underset\s*(" + _BRACED + r")\s*\{\s*(\\?(?:max|min|sum))\s*\}", r" \2_\1"),
    (r"(?<![_^])\{\s*(\\?(?:max|min|sum|exp|log|ln)|[sq](?=\s*\}_))\s*\}", _apart),
    # Arguments and scripts that LaTeX takes in several forms
    (rf"(\\[dt]?frac){_END}\s*({_ARGUMENT})", r"\1{\2}"),
    (r"\\(sqrt|ln)([0-9])", r"\\\1 \2"),
    (r"(?<=[sq\]})])\s+(?=_)|(?<=_)\s+", ""),
    (rf"(?<![\w\\])([sq])(\^(?:[0-9]|{_BRACED}))(_(?:[a-z]|\{{[^{{}}]*\}}))", r"\1\3\2"),
    (r"(?:\\delta|δ)_\{\s*([a-z]'?)\s*,?\s*([a-z]'?)\s*\}", r" 𝟙[\1 == \2]"),
    (r"(?<![\w.])\\?[sS]oft[mM]ax\s*(?:\(\s*s\s*\)|\\left\(\s*s\s*\\right\))(?=[_\[])", " q"),
    (r"(?<![\w.])\\?[sS]oft[mM]ax(_(?:[a-z]|\{[a-z]\}))\s*\(\s*s\s*\)", r" q\1"),
    # Python
    (r"\bis\s+not\b", "!="),
    (r"\bis\b", "=="),
    (r"(?<=\))\.(?:to\([^()]*\)|(?:cuda|cpu|float|double)\(\))", ""),
    # The sentence around a formula
    (r"(?:\\(?:var)?|\b)(phi|psi)\(t\)\s*:?=(?!=)", r"\1="),
    (rf"^[\s$]*{_LOSS}(?:_(?:\w+|{_BRACED}))?\s*(?:\(\s*s\s*[,;]\s*y\s*\)\s*)?:?\s*=(?!=)", " "),
    (r"(?<![\\.0-9])[.,](?=[\s$]*$)|(?<=[0-9]),(?=[\s$]*$)", ""),
]
_PATTERNS = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]
_FRACTION = re.compile(r"\\[dt]?frac\s*\{")
_DENOMINATOR = re.compile(rf"\s*({_ARGUMENT})")


@dataclass(frozen=True)
class Plain:
    text: str
    origins: list[int]  # where each character, and the end, stood in the text as typed

    def rewritten(self, matches: list[re.Match[str]], replacement: Replacement) -> "Plain":
        text, origins, done = "", [], 0
        for match in matches:
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            text += self.text[done : match.start()] + new
            origins += self.origins[done : match.start()] + [self.origins[match.start()]] * len(new)
            done = match.end()
        return Plain(text + self.text[done:], origins + self.origins[done:])


def _bare_denominators(text: str) -> list[re.Match[str]]:
    r"""The 2 of \frac{1}2. A numerator may nest to any depth, so no pattern finds it."""
    numerators = {match.end() - 1 for match in _FRACTION.finditer(text)}
    opened, found = [], []
    for brace in re.finditer(r"[{}]", text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and opened.pop() in numerators:
            found.append(_DENOMINATOR.match(text, brace.end()))
    return [match for match in found if match]


@lru_cache(maxsize=512)  # the catalogue's formulas are read at every use
def plain(typed: str) -> Plain:
    result = Plain(typed.translate(_CHARACTERS), list(range(len(typed) + 1)))
    for pattern, replacement in _PATTERNS:
        if pattern.search(result.text):
            result = result.rewritten(list(pattern.finditer(result.text)), replacement)
    return result.rewritten(_bare_denominators(result.text), r"{\1}")
