"""Decides which worker checks what of a long proof, and when. None of this needs trust.

A refinement whose leaves are known goes whole to one worker. Any other step of a cover is split:
its vertices go out in pieces, at any time, and then its cells in subtrees. Witnesses go out
a few at a time.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from .._format.long_proofs import LongProof, rule_of
from .._trusted.checker.checker import Checker, compact
from .._trusted.cover.cells import Cover
from .._trusted.cover.polytopes import roots
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from .._trusted.workers.subtrees import Listing, Part, Refinement, after_parts
from .._trusted.workers.witnesses import Witnesses
from .crew import Crew

_STEPS_AHEAD = 8  # for each worker
_WHOLE_STEPS = 8  # a step that goes whole is at most one such part of a worker's load
_SHARE_CUTS = 100  # a share has about this many cuts, if each worker has one
_LEAST_CUTS = 8  # in a share
_WITNESS_BYTES = 2**14  # in one job, unless one step has more
_SHARES = 4  # for each worker, at most


class _Trees(NamedTuple):
    """One root or refinement, as the outline shows it."""

    part: Json
    predicted: int
    kept: frozenset[int]


def _given(text: str, kept: Collection[int]) -> tuple[str, Collection[int], None]:
    return text, kept, None


class Splitting:
    def __init__(self, proof: LongProof, crew: Crew) -> None:
        self.proof = proof
        self.crew = crew
        self.checker = proof.start()
        self.index = 0
        self.trees: dict[int, list[_Trees]] = {}  # of each step of the present cover
        self.started: dict[int, Refinement | Witnesses | list[Part] | None] = {}

    def _predictions(self, cover: Json) -> list[int]:
        """The class that each root predicts."""
        problem = self.checker.facts.problem
        cases = problem.cases(int(problem.classes))
        if len(cases) != len(cover["roots"]):
            cases = [x for x, _ in roots(problem, int(problem.classes), mpq(cover["floor"][0][0]))]
        return [case.predicted for case in cases]

    def _survey(self) -> None:
        """Numbers the leaves of the cover that starts here, through all its refinements."""
        steps, refined = self.proof.steps, self.proof.refined[self.index]
        predicted: list[int] = []

        def trees(part: Json, tops: int, j: int) -> _Trees:
            first, count = len(predicted), tops + self.proof.outline.spans[part["cells"]].cuts
            predicted.extend([j] * count)
            return _Trees(part, j, frozenset(n for n in range(count) if first + n in refined))

        pairs = zip(steps[self.index]["roots"], self._predictions(steps[self.index]), strict=True)
        self.trees = {self.index: [trees(part, 1, j) for part, j in pairs]}
        for index in range(self.index + 1, len(steps)):
            if rule_of(steps[index]) == "cover":
                break
            if rule_of(steps[index]) == "refine":
                tops = steps[index]["leaves"]
                self.trees[index] = [trees(steps[index], len(tops), predicted[tops[0]])]

    def _size(self, index: int) -> int:
        names = (x.part[key] for x in self.trees[index] for key in ("cells", "vertices"))
        return sum(self.proof.outline.spans[name].size for name in names)

    def _may_go_whole(self, index: int) -> bool:
        step = self.proof.steps[index]
        if step["rule"] == "witness":
            return True
        if step["rule"] == "cover" or "shared" in step or rule_of(self._in_hand) == "cover":
            return False
        (cover,) = self.checker.facts.every(Cover)
        is_small = self._size(index) * _WHOLE_STEPS * self.crew.count <= self.proof.outline.size
        return is_small and max(step["leaves"]) < cover.count

    @property
    def _in_hand(self) -> Json:
        return self.proof.steps[self.index]

    def _witnesses(self, first: int) -> Witnesses:
        """With those that follow, which are then left with nothing to do."""
        texts, size = list[str](), 0
        for index in range(first, len(self.proof.steps)):
            if size > _WITNESS_BYTES or not self._is_witness(index) or index in self.started:
                break
            texts.append(self.proof.text(index))
            size += len(texts[-1])
            self.started[index] = None
        return Witnesses(self.crew, self.checker, texts)

    def _is_witness(self, index: int) -> bool:
        return index < len(self.proof.steps) and rule_of(self.proof.steps[index]) == "witness"

    def _whole(self, index: int) -> Refinement | Witnesses:
        if self._is_witness(index):
            return self._witnesses(index)
        step = self.proof.steps[index]
        propose = partial(_given, self.proof.text(index), self.trees[index][0].kept)
        return Refinement(self.crew, self.checker, step["view"], step["leaves"], propose)

    def _part(self, step: Json, trees: _Trees) -> Part:
        outline, workers = self.proof.outline, self.crew.count
        cells = outline.spans[trees.part["cells"]]
        listings = [
            Listing(self.crew, self.checker, step["view"], trees.predicted, write)
            for write in self.proof.writers(step, outline.spans[trees.part["vertices"]])
        ]
        most = min(max(cells.cuts // _SHARE_CUTS, workers), _SHARES * workers)
        return Part(
            listings, outline.whole(cells), trees.kept, min(most, cells.cuts // _LEAST_CUTS + 1)
        )

    def _split(self, index: int) -> list[Part]:
        return [self._part(self.proof.steps[index], trees) for trees in self.trees[index]]

    def _start(self, indices: list[int], start: Callable, most: int) -> None:
        for index in indices:
            if index not in self.started and self.crew.busy < most:
                self.started[index] = start(index)

    def _look_ahead(self) -> None:
        """Keeps the workers busy with the refinements and witnesses that follow at once."""
        workers, ahead = self.crew.count, list[int]()
        index, left = self.index, _STEPS_AHEAD * workers * (self.crew.busy < 2 * workers)
        while left and (index in self.trees or self._is_witness(index)):
            ahead += [index] * (index not in self.started)
            left -= self.started.get(index, True) is not None
            index += 1
        self._start(list(filter(self._may_go_whole, ahead)), self._whole, 2 * workers)
        self._start([x for x in ahead if x in self.trees], self._split, workers + 1)

    def _next(self) -> Checker:
        if rule_of(self._in_hand) == "cover":
            self._survey()
        if not (self.index in self.trees or self._is_witness(self.index)):
            return self.proof.after(self.checker, self.index)
        if self.index not in self.started:
            start = self._whole if self._may_go_whole(self.index) else self._split
            self.started[self.index] = start(self.index)
        work = self.started[self.index]
        if work is None:
            return self.checker
        if isinstance(work, Witnesses):
            return work.added_to(self.checker)
        if isinstance(work, Refinement):
            return work.added_to(self.checker)[0].without_texts()
        head = compact(self._in_hand)
        return after_parts(self.crew, self.checker, head, work, self._size(self.index))

    def checked(self) -> Checked:
        self.crew.meanwhile = self._look_ahead
        try:
            while self.index < len(self.proof.steps):
                self.checker = self._next()
                self.started.pop(self.index, None)
                self.trees.pop(self.index, None)
                self.index += 1
        finally:
            self.crew.meanwhile = lambda: None
        return self.proof.concluded(self.checker)
