"""Splits text into tokens, and gives each pasted or LaTeX spelling its plain equivalent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


class Misread(Exception):
    """Text that cannot be read, and the place to point at."""

    def __init__(self, reason: str, position: int) -> None:
        self.reason, self.position = reason, position


@dataclass
class Word:
    kind: str
    value: str
    start: int
    end: int


# One character for one, so that positions stay those of the text as typed.
_PLAIN = str.maketrans("−–‐·⋅×∗÷⁄∕“”‘’", "---****///\"\"''")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LETTER = r"[a-z][0-9]?(?![A-Za-z0-9])"
_INDEX = rf"(?:{_LETTER}|[0-9]{{1,9}}(?![0-9]))"
_UNEQUAL = r"(?:!=|≠|\\neq?(?![a-z]))"
_END = r"(?![A-Za-z])"
_DELTA = r"(?:δ|\\?delta)_(?:X|\\X|\{(?:\\rm |\\)?X\}|\{\\(?:mathrm|text)\{X\}\})(?![A-Za-z0-9])"

# (kind, pattern, value). The first match wins. A value of None stands for the groups that matched.
_SPELLINGS: list[tuple[str, str, str | None]] = [
    ("", rf"\s+|\$|\\[,;! ]|\\(?:left|right|[bB]igg?[lr]?){_END}", ""),
    ("", r"lambda\s+(?:t|s\s*,\s*y(?:\s*,\s*K)?)\s*:", ""),
    ("NUMBER", r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)", None),
    ("SCORE", rf"([sq])(?:\[\s*({_INDEX})\s*\]|_\{{\s*({_INDEX})\s*\}}|_({_INDEX}))", None),
    (
        "REDUCTION",
        rf"\\?(sum|max|min|Σ|∑)_(?:({_LETTER})|\{{\s*({_LETTER})\s*(?:{_UNEQUAL}\s*({_INDEX})\s*)?\}})",
        None,
    ),
    ("REDUCTION", rf"\\?(sum|Σ|∑)_\{{({_LETTER})\s*=\s*1\}}\^(?:K|\{{K\}})", None),
    (
        "FOR",
        rf"for\s+({_LETTER})(?:\s+in\s+range\(K\))?(?:(?:\s+if\s+\1)?\s*{_UNEQUAL}\s*({_INDEX}))?",
        None,
    ),
    ("_IF", rf"if{_END}", "if"),
    ("_ELSE", rf"else{_END}", "else"),
    ("_FRACTION", rf"\\[dt]?frac{_END}", "frac"),
    ("_POSITIVE", r"_\+|_\{\+\}|₊", "_+"),
    ("_CARET", r"\^|\*\*", "^"),
    ("SUPERSCRIPT", r"(⁻?[⁰¹²³⁴-⁹]+)", None),
    ("COMPARE", rf">=|≥|⩾|\\geq?{_END}", ">="),
    ("COMPARE", rf"<=|≤|⩽|\\leq?{_END}", "<="),
    ("COMPARE", _UNEQUAL, "!="),
    ("COMPARE", r"(==|<|>)", None),
    ("_EQUALS", "=", "="),
    ("PLUS", r"\+", "+"),
    ("MINUS", "-", "-"),
    ("TIMES", rf"\*|\\(?:cdot|times){_END}", "*"),
    ("OVER", "/", "/"),
    ("_COMMA", ",", ","),
    ("_OPEN", r"([(\[{])|\\(\{)", None),
    ("_CLOSE", r"([)\]}])|\\(\})", None),
    ("BAR", r"\|", "|"),
    ("LETTER", rf"[εϵ]|\\?(?:varepsilon|epsilon|eps){_END}", "eps"),
    ("LETTER", rf"({_LETTER}|K(?![A-Za-z0-9]))", None),
    ("NAME", _DELTA.replace("X", "max"), "delta_max"),
    ("NAME", _DELTA.replace("X", "binary"), "delta_binary"),
    ("NAME", r"√", "sqrt"),
    ("NAME", r"\\?log(?:_2(?![0-9])|_\{2\}|₂)", "log2"),
    ("NAME", r"\\?log_(?:10(?![0-9])|\{10\})", "log10"),
    ("NAME", r"""["']([A-Za-z_]+)["']""", None),
    (
        "NAME",
        r"(?:\\|np\.|numpy\.|math\.)?([A-Za-z][A-Za-z0-9]*(?:[._][A-Za-z][A-Za-z0-9]*)*)",
        None,
    ),
]
_PATTERNS = [(kind, re.compile(pattern), value) for kind, pattern, value in _SPELLINGS]
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ENDS_OPERAND = ("NUMBER", "LETTER", "SCORE", "SUPERSCRIPT", "_POSITIVE", "_CLOSE", "_CLOSE_BAR")
_ADVICE = {
    "_": "a subscript is a class, as in s_y or sum_{k != y}, or a positive part, as in (1 + t)_+",
    "!": "write k != y to leave a class out; there are no factorials",
    "@": "write a dot product as sum(s[k]*q[k] for k)",
}


def _words(text: str) -> Iterator[Word]:
    position = 0
    while position < len(text):
        for kind, pattern, value in _PATTERNS:
            if match := pattern.match(text, position):
                if kind:
                    value = value or " ".join(filter(None, match.groups())).translate(_RAISED)
                    yield Word(kind, value, position, match.end())
                position = match.end()
                break
        else:
            advice = _ADVICE.get(text[position], "formulas look like max(0, 1 + t)^2 + log(2)/3")
            raise Misread(f"{text[position]!r} has no meaning here: {advice}", position)


def _check_pair(before: Word, word: Word) -> None:
    """Refuses neighbours that would otherwise be read as a product."""
    if before.kind == "LETTER" and before.value in "sq" and word.value == "[":
        raise Misread("an index is y, a class number or a letter, as in s[y] or s[0]", word.end)
    if before.value == "sqrt" and word.value == "[":
        raise Misread("write a root as a power, as in t^(1/3)", word.start)
    if word.value == "for" or (before.kind == "FOR" and word.kind != "_CLOSE"):
        advice = "sum(s[k] for k) or sum(s[k] for k != y)"
        raise Misread(f"'for' runs over all classes or all but one: write {advice}", word.start)


def tokens(text: str) -> list[Word]:
    words = list(_words(text.translate(_PLAIN)))
    opened: list[Word] = []
    for before, word in zip([Word("", "", 0, 0), *words], words, strict=False):
        _check_pair(before, word)
        if word.kind == "BAR":
            closes = opened and opened[-1].value == "|" and before.kind in _ENDS_OPERAND
            word.kind = "_CLOSE_BAR" if closes else "_OPEN_BAR"
        elif word.kind == "_OPEN" and before.kind == "NAME":
            before.kind = "CALL"
        elif word.kind == "_EQUALS" and opened and opened[-1].value in "[{":
            word.kind, word.value = "COMPARE", "=="
        if word.kind.startswith("_OPEN"):
            opened.append(word)
        elif word.kind.startswith("_CLOSE"):
            if not opened:
                raise Misread(f"this '{word.value}' closes nothing; remove it", word.start)
            if (closer := _CLOSERS[opened.pop().value]) != word.value:
                raise Misread(f"'{closer}' is expected before this '{word.value}'", word.start)
    if opened:
        last = opened[-1]
        raise Misread(f"this '{last.value}' needs a closing '{_CLOSERS[last.value]}'", last.start)
    return words
