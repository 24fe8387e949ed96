"""Feeds a long file to the checker step by step, and has it forget what no later step needs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from .._trusted import reading
from .._trusted.checker import certificate
from .._trusted.checker.checker import FORMAT, Checker, compact, rejecting
from .._trusted.checker.conclusion import problem_of
from .._trusted.cover.cells import Cover
from .._trusted.errors import Rejected
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from .allowance import spare
from .files import FORMAT_1
from .outline import Outline, Span
from .tiers import with_tiers


def rule_of(step: Json) -> Json:
    return step.get("rule") if type(step) is dict else None


def _upgraded_vertices(problem: Problem, view: str, text: str) -> str:
    from . import format1

    return compact(format1.vertices(problem, view, reading.parse(text)))


@contextmanager
def reading_in_pieces() -> Iterator[None]:
    """The line and column of a fault in a piece are not those of the file."""
    try:
        with rejecting():
            yield
    except Rejected as reason:
        words = re.sub(r": line \d+ column \d+ \(char \d+\)", "", str(reason))
        raise Rejected(words) from reason.__cause__


class LongProof:
    """The steps of a file, in today's format, each with names in the place of its long lists."""

    def __init__(self, outline: Outline) -> None:
        document = certificate.parse(outline.text, [FORMAT, FORMAT_1])
        self.outline = outline
        parts = outline.parted(compact(document["statement"]))  # a parameter may be called cells
        texts = (x if isinstance(x, str) else outline.whole(x) for x in parts)
        self.statement = reading.parse("".join(texts))
        self.problem = problem_of(self.statement)
        self.steps: list[Json] = document["proof"]
        self._named: tuple[str, ...] = ()  # the rules of a file in format 1
        if document["format"] != FORMAT:
            from . import format1

            self.steps = list(format1.upgraded(self.problem, self.steps))
            self._named = tuple(dict.fromkeys(step["rule"] for step in document["proof"]))
        self.refined = self._refined()

    def _refined(self) -> list[set[int]]:
        """For each step, the leaves of its cover that any step refines."""
        numbers: set[int] = set()
        found = []
        for step in self.steps:
            if rule_of(step) == "cover":
                numbers = set()
            elif rule_of(step) == "refine" and type(step.get("leaves")) is list:
                numbers.update(n for n in step["leaves"] if type(n) is int)
            found.append(numbers)
        return found

    def writers(self, step: Json, vertices: Span) -> list[Callable[[], str]]:
        """Each gives a piece of the list in today's format, and can be sent to a worker."""
        write = partial(_upgraded_vertices, self.problem, step["view"]) if self._named else str
        return [partial(write, piece) for piece in self.outline.pieces(vertices)]

    def _filled(self, step: Json, span: Span) -> str:
        if span.key == "vertices" and self._named and rule_of(step) in ("cover", "refine"):
            return f"[{','.join(write()[1:-1] for write in self.writers(step, span))}]"
        return self.outline.whole(span)

    def text(self, index: int) -> str:
        step = self.steps[index]
        parts = self.outline.parted(compact(step))
        return "".join(x if isinstance(x, str) else self._filled(step, x) for x in parts)

    def start(self) -> Checker:
        return Checker(self.problem, spare(self.outline.size))

    def after(self, checker: Checker, index: int) -> Checker:
        """The checker with one more step, checked in this process."""
        rule, refined = rule_of(self.steps[index]), self.refined[index]
        first = sum(x.count for x in checker.facts.every(Cover)) if rule == "refine" else 0
        checker = checker.after(self.text(index)).without_texts()
        if rule in ("cover", "refine") and refined:
            from .._trusted.refinement.leaves import forgetting

            (cover,) = checker.facts.every(Cover)
            return forgetting(checker, (n for n in range(first, cover.count) if n not in refined))
        return checker

    def concluded(self, checker: Checker) -> Checked:
        checked = with_tiers(checker.conclude(self.statement))
        return replace(checked, rules=self._named or checked.rules)

    def checked(self) -> Checked:
        checker = self.start()
        for index in range(len(self.steps)):
            checker = self.after(checker, index)
        return self.concluded(checker)
