"""The classes that a sum or a maximum runs over, from what is written under and above its sign."""

import re
from dataclasses import dataclass

LETTER = r"[a-zℓ][0-9]?'{0,2}(?![A-Za-z0-9])"
INDEX = rf"(?:{LETTER}|[0-9]{{1,9}}(?![0-9]))"
UNEQUAL = r"(?:!=|≠|\\neq?(?![a-z]))"

_SIGNS = [
    (r"\\substack|\\(?:left|right)|\\[,;! ](?<!\\\\.)", " "),
    (r"\\\\|\\atop|\\mid|\\colon|\\land|\\wedge|\band\b|[:;|]", ","),
    (UNEQUAL, "≠"),
    (r"\\notin|∉", "≠"),
    (r"\\leq?(?![a-z])|<=", "≤"),
    (r"\\in(?![a-z])|\bin\b", "∈"),
    (r"\\(?:small)?setminus|\\backslash|-(?=\s*\\\{)", "∖"),
    (r"\\[lc]?dots[cb]?|\.\.\.?", "…"),
    (r"\\?[{}]|\s", ""),
    (r",?…,?", "…"),
    (r"\[1[,…]K\]", "[K]"),
]
_NAME = r"(?P<index>[a-zℓ][0-9]?'{0,2})"
_SKIP = r"(?P<skip>[a-zℓ][0-9]?'{0,2}|[0-9]{1,9})"
# What may stand under the sign: the pattern, the first class, and what may stand above the sign.
_SPANS = [
    (rf"{_NAME}(?:∈Y)?", None, ("",)),
    (rf"{_NAME}(?:=1)?", 1, ("", "K")),
    (rf"{_NAME}=0", 0, ("K-1",)),
    (rf"{_NAME}(?:∈\[K\]|[∈=]1(?:,2)?…K|≤K)", 1, ("",)),
    (rf"1≤{_NAME}≤K", 1, ("",)),
    (rf"{_NAME}[∈=]0(?:,1)?…K-1", 0, ("",)),
    (rf"0≤{_NAME}(?:<K|≤K-1)", 0, ("",)),
]


@dataclass(frozen=True)
class Range:
    index: str
    skip: str  # the class left out, or ""
    from_one: bool
    condition: str = ""  # on the index, such as "< y"


def _compact(text: str) -> str:
    for pattern, sign in _SIGNS:
        text = re.sub(pattern, sign, text)
    return text


def _left_out(below: str) -> tuple[str, str]:
    """Splits k=1,k≠y into k=1 and y."""
    below = re.sub(rf"(^|,)y≠{_NAME}$", r"\1\g<index>≠y", below)
    for pattern in (
        rf"(?P<span>(?:[01]≤)?{_NAME}[^≠∖]*?)(?:,(?P=index)≠|,?≠|∖){_SKIP}",
        rf"{_NAME}≠{_SKIP},(?P<span>(?:[01]≤)?(?P=index)[=∈≤<].*)",
    ):
        if match := re.fullmatch(pattern, below):
            return match["span"], match["skip"]
    return below, ""


def read_range(below: str, above: str) -> Range | None:
    """None unless the limits mean all classes, or all but one."""
    span, skip = _left_out(_compact(below))
    for pattern, first, tops in _SPANS:
        if (match := re.fullmatch(pattern, span)) and _compact(above) in tops:
            return Range(match["index"], skip, first == 1)
    return None
