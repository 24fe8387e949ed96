"""What a run has to show so far: its best statement, the proof of it, and the work beyond that.

A search writes here as it goes, and whoever saves the run reads. A resumed run starts with the
journal of its file. A checker refines only its last cover, so a new one goes on top of the rest.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._trusted.problem.problem import Problem
from .._trusted.reading import Json

if TYPE_CHECKING:
    from .budget import Budget
    from .draft import Draft

Details = dict[str, Json]  # the keys of a statement that are its answer, and not its question


def ignore(*_: object) -> None:
    pass


def merged(first: "Draft", second: "Draft") -> "Draft":
    """A draft with the facts of both. If each has a cover of its own, the second's comes last."""
    mine = first.checker.steps
    theirs = second.checker.steps
    shared = next(
        (n for n, (a, b) in enumerate(zip(mine, theirs, strict=False)) if a != b),
        min(len(mine), len(theirs)),
    )

    def holds_cover(steps: tuple[str, ...]) -> bool:
        return any(text.startswith(('{"rule":"cover"', '{"rule":"refine"')) for text in steps)

    mine = mine[shared:]
    theirs = theirs[shared:]
    if not mine or (holds_cover(theirs) and not holds_cover(mine)):  # so that none is checked twice
        first, theirs = second, mine
    return first.fork().add(list(map(json.loads, theirs)))


@dataclass
class Journal:
    problem: Problem | None = None  # drafts about any other are passed over
    details: Details | None = None  # of the best statement
    proof: "Draft | None" = None  # of that statement
    earlier: "Draft | None" = None  # the file that is resumed
    base: "Draft | None" = None  # what every floor is built on
    work: "Draft | None" = None  # the latest floor, which may be unfinished
    # Keeps a better statement if the search, or that work, has one. It may be slow.
    read: Callable[["Draft | None"], object] = ignore
    # Secures a weaker statement, for a cover that looks too long for the time that is left.
    fallback: Callable[["Budget"], object] | None = None
    changed: Callable[[], object] = ignore

    @staticmethod
    def resuming(details: Details, draft: "Draft") -> "Journal":
        return Journal(draft.problem, details, draft, draft, draft, draft)

    def keep(self, details: Details, draft: "Draft") -> None:
        """The statement must be no worse than the last."""
        if draft.problem == self.problem:
            self.details, self.proof = details, draft.fork()
            if draft.cover:
                self.base = self.proof
            self.changed()

    def settle(self, details: Details, draft: "Draft") -> None:
        """The last word, after which no other work matters. It may be about one K of all."""
        self.details = details
        self.proof = draft
        self.work = None
        self.read = ignore

    def begin(self, draft: "Draft") -> None:
        """With admissibility, which even a statement that says nothing needs."""
        if self.work is None:
            self.advance(draft)

    def advance(self, draft: "Draft") -> None:
        if draft.problem == self.problem:
            self.work = draft.fork()
            self.changed()

    def continued(self, draft: "Draft") -> "Draft":
        """A fork to put a floor on."""
        if self.base and draft.problem == self.problem:
            return merged(self.base, draft)
        return draft.fork()

    def latest(self, with_work: bool = True) -> "tuple[Details, Draft] | None":
        """The best statement, and a proof that also holds the work, for a later run to resume."""
        work = self.work if with_work else None
        self.read(work and work.fork())
        if self.details is None or self.proof is None:
            return None
        return self.details, merged(work, self.proof) if work else self.proof
