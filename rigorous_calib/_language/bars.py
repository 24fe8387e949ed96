"""Decides which bars open an absolute value and which close one."""

import re
from collections import defaultdict
from collections.abc import Iterable

from .._trusted import limits
from .refusals import Misread, Withdrawn, either
from .spellings import Word

_ENDS_OPERAND = ("NUMBER", "LETTER", "SCORE", "SUPERSCRIPT", "_POSITIVE", "_CLOSE", "_CLOSE_BAR")
_STARTS_OPERAND = (
    *("NUMBER", "LETTER", "SCORE", "NAME", "REDUCTION"),
    *("_FRACTION", "_INDICATOR", "_OPEN", "_OPEN_BAR"),
)
_SIGNS = ("PLUS", "MINUS")
_NOTHING = Word("", "", 0, 0)

Reading = int  # bit n is set if the nth bar opens


def _mark_sided(words: list[Word]) -> None:
    r"""\left| and \bigr| say their side, unless the text leaves one without a partner."""
    bars = [word for word in words if word.kind == "BAR"]
    left = [bar for bar in bars if re.search(r"left|gl", bar.value)]
    right = [bar for bar in bars if re.search(r"right|gr", bar.value)]
    if len(left) == len(right):
        for opener, closer in zip(left, right, strict=True):
            opener.kind = "_OPEN_BAR"
            closer.kind = "_CLOSE_BAR"


def _runs(words: list[Word]) -> Iterable[list[int]]:
    """The places of bars that may pair up: those of one size in one bracket."""
    in_bracket: dict[int, list[int]] = defaultdict(list)
    opened = [-1]
    for place, word in enumerate(words):
        if word.kind.startswith("_OPEN"):
            opened.append(place)
        elif word.kind.startswith("_CLOSE") and len(opened) > 1:
            opened.pop()
        elif word.kind == "BAR":
            in_bracket[opened[-1]].append(place)
    for places in in_bracket.values():
        of_size: dict[str, list[int]] = defaultdict(list)
        for place in places:
            of_size[words[place].value].append(place)
        yield from [places] if any(len(x) % 2 for x in of_size.values()) else of_size.values()


def _neighbours(words: list[Word], place: int) -> tuple[Word, Word]:
    before = words[place - 1] if place else _NOTHING
    return before, words[place + 1] if place + 1 < len(words) else _NOTHING


def _looks_closing(words: list[Word], place: int, next_bar: int) -> bool:
    """As the second bar does in |t| - 2|t|, in |1 + t| t + 2|t| and in |t|t + 2|t|."""
    before, after = _neighbours(words, place)
    if before.kind not in _ENDS_OPERAND:
        return False
    encloses_one_word = words[place - 2].value.endswith("|")
    if encloses_one_word and before.kind == "NUMBER":
        return False  # nobody writes |2|
    bar = words[place]
    if after.kind in _SIGNS or (before.end == bar.start and bar.end < after.start):
        return True
    return encloses_one_word and _neighbours(words, next_bar)[1].kind not in _SIGNS


def _readings(words: list[Word], run: list[int], by_looks: bool) -> list[Reading]:
    """Up to two ways to pair the bars so that each pair encloses a formula."""
    # The key is the number of open bars, and whether the last bar opened.
    partial: dict[tuple[int, bool], list[Reading]] = {(0, False): [0]}
    for n, place in enumerate(run):
        before, after = _neighbours(words, place)
        follows_own = n > 0 and run[n - 1] == place - 1
        may_open = after.kind in (*_STARTS_OPERAND, *_SIGNS, "BAR")
        must_close = by_looks and _looks_closing(words, place, run[min(n + 1, len(run) - 1)])
        extended: dict[tuple[int, bool], list[Reading]] = defaultdict(list)
        for (depth, opened), readings in partial.items():
            may_close = not opened if follows_own else before.kind in (*_ENDS_OPERAND, "BAR")
            if depth and may_close:
                extended[depth - 1, False] += readings
            if may_open and depth < limits.FORMULA_DEPTH and not (depth and must_close):
                extended[depth + 1, True] += [reading | 1 << n for reading in readings]
        partial = {state: readings[:2] for state, readings in extended.items()}
    return partial.get((0, False), [])


def _spelled(text: str, bars: list[Word], reading: Reading) -> str:
    ends = [bar.start for bar in bars[1:]] + [bars[-1].end]
    pieces = (
        (" abs(" if reading >> n & 1 else ")") + text[bar.end : end]
        for n, (bar, end) in enumerate(zip(bars, ends, strict=True))
    )
    return " ".join("".join(pieces).split())


def pair_bars(words: list[Word], text: str) -> None:
    """Makes each BAR an _OPEN_BAR or a _CLOSE_BAR. Unmatched ones are left for the caller."""
    _mark_sided(words)
    for run in list(_runs(words)):
        bars = [words[place] for place in run]
        readings = _readings(words, run, by_looks=True) or _readings(words, run, by_looks=False)
        if len(readings) > 1:
            first, second = (_spelled(text, bars, reading) for reading in readings)
            raise Misread(either(first, second), bars[0].start, Withdrawn)
        for n, bar in enumerate(bars):
            opens = readings[0] >> n & 1 if readings else n % 2 == 0
            bar.kind = "_OPEN_BAR" if opens else "_CLOSE_BAR"
    for word in words:
        if word.kind.endswith("_BAR"):
            word.value = "|"
