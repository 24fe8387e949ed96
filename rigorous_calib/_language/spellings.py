"""Splits plain text into words, and gives each spelling its one equivalent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .ranges import INDEX, LETTER, UNEQUAL, read_range
from .refusals import Misread, either


@dataclass
class Word:
    kind: str
    value: str
    start: int
    end: int


_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_END = r"(?![A-Za-z])"
_SIZE = r"\\(?:left|right|middle|[bB]igg?[lrm]?)"
_DELTA = r"(?:δ|\\?delta)_(?:X|\\X|\{\s*\\?X\s*\})(?![A-Za-z0-9])"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ABOVE = rf"\s*\^\s*(?:[A-Za-z0-9]|{_BRACED})"
_ALL_CLASSES = r"(?:range\(\s*(?:0\s*,\s*)?(?:K|len\([sq]\))\s*\))"
_RANGE_END = rf"(?:K|{INDEX})(?:\s*[-+]\s*[0-9]{{1,9}})?"
_ARRAY_LIBRARY = r"(?:torch|tf|tensorflow|F|jnp|jax|scipy)(?:\.(?:nn|functional|math|special))*"
_ARRAY_FUNCTION = (
    "exp|expm1|log|log1p|log2|log10|sqrt|abs|relu|softplus|sigmoid|tanh|maximum|minimum|logsumexp"
)

# (kind, pattern, value). The first match wins. A value of None stands for the groups that matched.
_SPELLINGS: list[tuple[str, str, str | None]] = [
    ("BAR", rf"((?:{_SIZE}\s*){{0,2}}\|)", None),
    ("", rf"\s+|\$|\\[,;! \\]|{_SIZE}{_END}", ""),
    ("", r"lambda\s+(?:t|s\s*,\s*y(?:\s*,\s*K)?)\s*:", ""),
    ("NUMBER", r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)", None),
    ("SCORE", rf"([sq])(?:\[\s*({INDEX})\s*\]|_\{{\s*({INDEX})\s*\}}|_({INDEX}))", None),
    ("NAME", r"([sq])(?=\[)|(c)(?=\[[^\[\]()]*,)", None),  # s[K - 1] and c[k,y] are read as calls
    ("FOR", rf"for\s+({LETTER})\s*(<=|>=|<|>|≤|≥)\s*({_RANGE_END})", None),
    (
        "FOR",
        rf"for\s+({LETTER})(?:\s+in\s+{_ALL_CLASSES})?"
        rf"(?:(?:\s+if\s+\1)?\s*{UNEQUAL}\s*({INDEX})|\s+if\s+({INDEX})\s*{UNEQUAL}\s*\1"
        rf"|\s+if\s+not\s+\1\s*==\s*({INDEX}))?",
        None,
    ),
    ("FOR", rf"(?::|\\mid)\s*({LETTER})\s*{UNEQUAL}\s*({INDEX})(?=\s*(?:{_SIZE})?\\\}})", None),
    ("_IF", rf"if{_END}", "if"),
    ("_ELSE", rf"else{_END}", "else"),
    ("_FRACTION", rf"\\[dt]?frac{_END}", "frac"),
    ("_INDICATOR", "𝟙", "𝟙"),
    ("_POSITIVE", r"_\+|[_^]\s*\{\s*\+\s*\}|[₊⁺]|(?<!e)\^\+(?![A-Za-z0-9.(])", "_+"),
    ("_CARET", r"\^|\*\*", "^"),
    ("SUPERSCRIPT", r"(⁻?[⁰¹²³⁴-⁹]+)", None),
    ("COMPARE", rf">=|≥|⩾|\\geq?{_END}", ">="),
    ("COMPARE", rf"<=|≤|⩽|\\leq?{_END}", "<="),
    ("COMPARE", UNEQUAL, "!="),
    ("COMPARE", r"(==|<|>)", None),
    ("_EQUALS", "=", "="),
    ("PLUS", r"\+", "+"),
    ("MINUS", "-", "-"),
    ("TIMES", rf"\*|\\(?:cdot|times){_END}", "*"),
    ("OVER", "/", "/"),
    ("_COMMA", ",", ","),
    ("_COLON", ":", ":"),
    ("_OPEN", r"([(\[{])|\\(\{)", None),
    ("_CLOSE", r"([)\]}])|\\(\})", None),
    ("LETTER", rf"[εϵ]|\\?(?:varepsilon|epsilon|eps){_END}", "eps"),
    ("NAME", r"([a-z][0-9]?(?:_[a-z]{2,})+|multi:[a-z]+)", None),  # n_jobs, multi:softprob
    ("LETTER", rf"({LETTER}|K(?![A-Za-z0-9]))", None),
    ("NAME", _DELTA.replace("X", "max"), "delta_max"),
    ("NAME", _DELTA.replace("X", "binary"), "delta_binary"),
    ("NAME", r"√", "sqrt"),
    ("NAME", r"\\?log(?:_2(?![0-9])|_\{2\}|₂)", "log2"),
    ("NAME", r"\\?log_(?:10(?![0-9])|\{10\})", "log10"),
    ("NAME", rf"\\?log_(?:e{_END}|\{{e\}})", "log"),
    ("NAME", r"""["']([^"']+)["']""", None),
    ("NAME", rf"{_ARRAY_LIBRARY}\.({_ARRAY_FUNCTION})(?![\w.])", None),
    (
        "NAME",
        r"(?:\\|np\.|numpy\.|math\.)?([A-Za-z][A-Za-z0-9]*(?:[._][A-Za-z][A-Za-z0-9]*)*)",
        None,
    ),
]
_PATTERNS = [(kind, re.compile(pattern), value) for kind, pattern, value in _SPELLINGS]
_REDUCTION = re.compile(
    rf"(?P<command>\\)?(?P<op>logsumexp|sum|max|min|Σ|∑)(?P<early>{_ABOVE})?\s*_"
    rf"(?P<below>{LETTER}|{_BRACED}|(?(command)[a-z]|(?!)))(?(early)|(?P<above>{_ABOVE})?)"
)
_RAISED_PLUS = re.compile(r"(?<![e0-9])\^\+([\w.]+|\()|(?<=[)\]])\^\{\+([^{}]*[^{}\s])\s*\}")
_OTHER_SCORE = re.compile(
    rf"(?:\\(?:hat|tilde)\s*\{{?)?([pPfghzv]|\\(?:pi|sigma|theta)|[πσ])\}}?"
    rf"(?:_\{{?({LETTER})|\[({LETTER})\])"
)
_RAISED_FUNCTION = re.compile(r"\\(log|ln|exp|cosh|sinh|tanh)\s*\^")
_LABEL = re.compile(rf"y(?:_\{{?|\[)({LETTER})")
_ADVICE = {
    "_": "a subscript is a class, as in s_y or sum_{k != y}, or a positive part, as in (1 + t)_+",
    "!": "write k != y to leave a class out; there are no factorials",
    "@": "write a dot product as sum(s[k]*q[k] for k)",
    "\\|": "write a squared norm as sum(s[k]^2 for k), and an absolute value as |t|",
}


def _reduction(match: re.Match[str]) -> Word:
    """Its value lists the operation, the first class, the index, and any class left out."""
    above = (match["early"] or match["above"] or "").strip().removeprefix("^")
    limits = read_range(match["below"], above)
    if limits is None:
        raise Misread(
            "the limits must cover all K classes or all but one, as in sum_{k=1}^K or sum_{k != y}",
            match.start("below"),
        )
    value = f"{match['op']} {int(limits.from_one)} {limits.index} {limits.skip}"
    return Word("REDUCTION", value, *match.span())


def _refuse_lookalikes(text: str, position: int) -> None:
    if match := _RAISED_PLUS.match(text, position):
        rest = (match[1] or match[2]).replace("(", "(...)")
        joined = f"_+*{rest}" if match[1] else f"_+^{rest}"
        raise Misread(either(f"(...){joined}", f"(...)^{rest}"), position)
    if match := _OTHER_SCORE.match(text, position):
        index = match[2] or match[3]
        raise Misread(
            f"'{match[1]}' has no meaning here: write q_{index} for the softmax probability of a "
            f"class, or s_{index} for its score",
            position,
        )
    if match := _LABEL.match(text, position):
        index = match[1]
        raise Misread(
            f"y is a class: write [{index} == y] for an entry of the one-hot label, or "
            f"(2[{index} == y] - 1) for a sign",
            position,
        )
    if match := _RAISED_FUNCTION.match(text, position):
        raise Misread(f"put the power after the argument, as in {match[1]}(t)^2", position)
    if text.startswith(r"\begin{cases}", position):
        raise Misread("write cases as a if t < 1 else b", position)


def _word(text: str, position: int) -> Word:
    _refuse_lookalikes(text, position)
    if match := _REDUCTION.match(text, position):
        return _reduction(match)
    for kind, pattern, value in _PATTERNS:
        if match := pattern.match(text, position):
            value = value or " ".join(filter(None, match.groups())).translate(_RAISED)
            return Word(kind, value, *match.span())
    sign = next((sign for sign in _ADVICE if text.startswith(sign, position)), text[position])
    advice = _ADVICE.get(sign, "formulas look like max(0, 1 + t)^2 + log(2)/3")
    shown = f"'{sign}'" if sign.isprintable() else repr(sign)
    raise Misread(f"{shown} has no meaning here: {advice}", position)


def words(text: str) -> Iterator[Word]:
    position = 0
    while position < len(text):
        word = _word(text, position)
        position = word.end
        if word.kind:
            yield word
