"""Settles the words whose part depends on their neighbours, and matches the brackets."""

from itertools import pairwise

from .bars import pair_bars
from .refusals import Misread
from .spellings import Word, words

_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_NOTHING = Word("", "", 0, 0)
_BEFORE_OPERAND = (
    *("", "_OPEN", "_OPEN_BAR", "_COMMA", "_COLON", "_EQUALS", "COMPARE", "_IF", "_ELSE"),
    *("PLUS", "MINUS", "TIMES", "OVER", "_CARET"),
)


def _check_pair(before: Word, word: Word) -> None:
    """Refuses neighbours that would otherwise be read as a product."""
    if before.kind == "LETTER" and before.value in "sq" and word.value == "[":
        raise Misread("an index is y, a class number or a letter, as in s[y] or s[0]", word.end)
    if before.value == "sqrt" and word.value == "[":
        raise Misread("write a root as a power, as in t^(1/3)", word.start)
    if word.value == "for" or (before.kind == "FOR" and word.kind != "_CLOSE"):
        advice = "sum(s[k] for k), sum(s[k] for k != y) or sum(s[k] for k < y)"
        raise Misread(
            f"'for' runs over all classes, all but one, or a range: write {advice}", word.start
        )


def _without_idle_signs(found: list[Word]) -> list[Word]:
    """Drops a unary plus, and a comma before a closing bracket."""
    kept = [_NOTHING, _NOTHING]
    for word in found:
        # In t^- + 1 the writer means a negative part, and not t^-1.
        raised_sign = kept[-2].kind == "_CARET" and kept[-1].kind == "MINUS"
        if word.kind == "PLUS" and kept[-1].kind in _BEFORE_OPERAND and not raised_sign:
            continue
        if word.kind == "_CLOSE" and kept[-1].kind == "_COMMA":
            kept.pop()
        kept.append(word)
    return kept[2:]


def tokens(text: str) -> list[Word]:
    found = list(words(text))
    pair_bars(found, text)
    found = _without_idle_signs(found)
    opened: list[tuple[Word, bool]] = []  # each bracket, and whether keywords may stand in it
    for before, word in pairwise([_NOTHING, *found]):
        _check_pair(before, word)
        if word.kind == "_OPEN" and before.kind == "NAME":
            before.kind = "CALL"
        elif word.kind == "_EQUALS" and opened and not opened[-1][1]:
            word.kind, word.value = "COMPARE", "=="
        if word.kind.startswith("_OPEN"):
            opened.append((word, before.kind == "CALL" and word.value == "("))
        elif word.kind.startswith("_CLOSE"):
            if not opened:
                raise Misread(f"this '{word.value}' closes nothing; remove it", word.start)
            if (closer := _CLOSERS[opened.pop()[0].value]) != word.value:
                raise Misread(f"'{closer}' is expected before this '{word.value}'", word.start)
    if opened:
        last = opened[-1][0]
        raise Misread(f"this '{last.value}' needs a closing '{_CLOSERS[last.value]}'", last.start)
    return found
