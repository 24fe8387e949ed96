"""Subtrees of a cover are checked by workers. The rules themselves still run here.

`cover` and `refine` call a function that checks the trees over some leaves. Here that function
takes its answer from jobs, once it has seen that they were asked about those leaves.
"""

import pickle
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from .. import limits, reading
from ..checker.checker import Checker, _after, _with, compact
from ..checker.knots import Knots
from ..cover.cells import Growth, Site, bounds_listed, grown, leaves_of
from ..cover.clearance import Leaf
from ..errors import require
from ..intervals.ends import INF, End
from ..pointwise.graphs import one_each
from ..pointwise.model import Model, model_for, new_model
from ..reading import Json
from ..refinement.rules.refine import site_of
from ..refinement.tables import Table, joined, merged, name, written
from ..work import METER, Meter, metered, spend
from .delegated import Delegated
from .jobs import Job, pickled

# Runs in the worker, and needs no trust. It gives the text of a step, which of its leaves may be
# refined later, and anything else that its caller wants to know.
Propose = Callable[[], tuple[str, Collection[int], Any]]


@lru_cache(maxsize=4)
def _packed(*sources: object) -> bytes:
    return pickled(sources)


@lru_cache(maxsize=4)
def _unpacked(sources: bytes) -> Any:
    return pickle.loads(sources)


def _sent(model: Model) -> bytes:
    return _packed(model.problem, model.in_scores, model.graph)


def _received(model: bytes) -> Model:
    return new_model(*_unpacked(model))


def _bill(meter: Meter) -> tuple[int, int]:
    """The work of a job that began with a full credit, and what it took from that."""
    return meter.used, limits.CURVE_WORK - meter.credit


def _pay(work: int, on_credit: int) -> None:
    """As `on_credit` would, which is in a tier that a plain cover does not load."""
    meter = METER.get()
    covered = min(on_credit, meter.credit)
    meter.credit -= covered
    spend(work + on_credit - covered)


def _sorted_out(
    leaves: Iterable[tuple[int, Leaf]], kept: Collection[int]
) -> tuple[dict[int, Leaf], End]:
    """The leaves that are kept, and the least clearance of the others."""
    held, forgotten = {}, INF
    for number, leaf in leaves:
        if number in kept:
            held[number] = leaf
        else:
            forgotten = min(forgotten, leaf.clearance)
    return held, forgotten


def _check_step(model: bytes, floor: Knots, tops: list[Leaf], propose: Propose, work: int) -> Any:
    text, kept, note = propose()
    step = reading.parse(text)
    with metered(work + limits.WORK_PER_BYTE * len(text)) as meter:
        meter.credit = limits.CURVE_WORK
        growth = grown(Site(_received(model), floor, tops, ()), step)
    leaves, forgotten = _sorted_out(growth.leaves.items(), kept)
    head = compact(step | {"cells": None, "vertices": None})
    return text, head, Growth(leaves, growth.count, Table(()), forgotten), _bill(meter), note


class Refinement:
    """A whole `refine` step, which one worker obtains and checks."""

    def __init__(
        self, executor: Executor, checker: Checker, view: str, numbers: list[int], propose: Propose
    ) -> None:
        head = {"rule": "refine", "view": view, "leaves": numbers, "cells": None, "vertices": None}
        site = site_of(head, checker.facts)
        self._subject = _sent(site.model), site.floor, site.tops
        self._mark = Delegated(getattr(executor, "is_local", False) is True)
        self.job = Job(executor, _check_step, *self._subject, propose, checker.balance)

    def added_to(self, checker: Checker) -> tuple[Checker, Any]:
        """The checker with that step, and the note. Other steps may have passed meanwhile."""
        text, head, growth, bill, note = self.job.result()

        def grow(site: Site, _: Json) -> Growth:
            is_same = self._subject == (_sent(site.model), site.floor, site.tops)
            require(is_same, "a worker was asked about other leaves")
            _pay(*bill)
            return growth  # type: ignore[no-any-return]

        step = reading.record(reading.parse(head), "rule view leaves cells vertices")
        require(step["rule"] == "refine", "a worker's step is no refinement")
        checker = _after(checker, text, head, grow)
        if self._mark not in checker.facts.every(Delegated):
            checker = _with(checker, facts=checker.facts.adding([self._mark]))
        return checker, note


def _check_vertices(model: bytes, j: int, write: Callable[[], str], work: int) -> Any:
    text = write()
    with metered(work + limits.WORK_PER_BYTE * len(text)) as meter:
        meter.credit = limits.CURVE_WORK
        listed = bounds_listed(_received(model), j, reading.parse(text))
    return written(listed), _bill(meter)


class Listing:
    """Some entries of `vertices`, which one worker checks. `write` needs no trust."""

    def __init__(
        self, executor: Executor, checker: Checker, view: str, j: int, write: Callable[[], str]
    ) -> None:
        known = checker.facts
        self._subject = _sent(model_for(known, one_each(known.problem.classes), view)), j
        self._job = Job(executor, _check_vertices, *self._subject, write, checker.balance)

    def bounds_for(self, site: Site) -> dict[str, str]:
        is_same = self._subject == (_sent(site.model), site.tops[0].predicted)
        require(is_same, "a worker was asked about another loss or prediction")
        listed, bill = self._job.result()
        _pay(*bill)
        return listed  # type: ignore[no-any-return]


class Part(NamedTuple):
    """The `vertices` and `cells` of one root or refinement."""

    listings: Sequence[Listing]
    cells: str
    kept: Collection[int]  # the leaves that may be refined later
    shares: int


def _is_cut(entry: Json) -> bool:
    return type(entry) is dict and "cut" in entry


def _ends(cells: list[Json]) -> list[int]:
    """For each entry, where the subtree that it starts ends."""
    ends = [0] * len(cells)
    for i in reversed(range(len(cells))):
        ends[i] = ends[ends[i + 1]] if _is_cut(cells[i]) else i + 1
    return ends


class _Share(NamedTuple):
    """The trees that meet one stretch of entries, with `{}` for each subtree outside it."""

    tops: Sequence[Leaf]
    cells: list[Json]
    numbers: list[int | None]  # of its leaves in the whole, or None for those outside the stretch


def _shares(tops: Sequence[Leaf], cells: list[Json], count: int) -> Iterator[_Share]:
    """Each leaf is in just one stretch."""
    ends = _ends(cells)
    starts = [0]  # of the tree over each top
    while starts[-1] < len(cells):
        starts.append(ends[starts[-1]])
    require(len(starts) == len(tops) + 1, "there is not one tree over each leaf")
    numbers = [0, *accumulate(not _is_cut(entry) for entry in cells)]
    for first, last in pairwise(len(cells) * k // count for k in range(count + 1)):
        met = slice(bisect_right(starts, first) - 1, bisect_left(starts, last))
        share = _Share(tops[met], [], [])
        i = starts[met.start]
        while i < starts[met.stop]:
            is_outside = ends[i] <= first or i >= last
            share.cells.append({} if is_outside else cells[i])
            if not _is_cut(share.cells[-1]):
                share.numbers.append(None if is_outside else numbers[i])
            i = ends[i] if is_outside else i + 1
        yield share


def _check_share(common: bytes, share: _Share) -> Any:
    model, floor, bounds, kept, work = pickle.loads(common)
    with metered(work) as meter:
        site = Site(_received(model), floor, share.tops, ())
        leaves = zip(share.numbers, leaves_of(site, share.cells, Table((bounds,))), strict=True)
        return *_sorted_out(((n, leaf) for n, leaf in leaves if n is not None), kept), meter.used


def _grown_in_shares(executor: Executor, site: Site, part: Part, work: int) -> Growth:
    bounds = listed = merged(listing.bounds_for(site) for listing in part.listings)
    if site.earlier:  # to leave some of them out can only lose something
        wanted = {*listed, *(name(v) for top in site.tops for v in top.cell.vertices)}
        layers = joined(site.earlier).layers
        bounds = merged([*({key: x[key] for key in wanted if key in x} for x in layers), listed])
    cells = reading.array(reading.parse(part.cells))
    common = pickled((_sent(site.model), site.floor, bounds, part.kept, work))
    shares = _shares(site.tops, cells, reading.integer(part.shares, 1, len(cells)))
    leaves: dict[int, Leaf] = {}
    forgotten = INF
    for job in [Job(executor, _check_share, common, share) for share in shares]:
        held, least, used = job.result()
        spend(used)
        leaves |= held
        forgotten = min(forgotten, least)
    count = sum(not _is_cut(entry) for entry in cells)
    return Growth(leaves, count, joined([Table((listed,))]), forgotten)


def after_parts(
    executor: Executor, checker: Checker, head: str, parts: Sequence[Part], size: int
) -> Checker:
    """A `cover` or `refine` step with these parts, of `size` bytes, in the place of its own."""
    reading.choice(reading.parse(head)["rule"], ("cover", "refine"))
    waiting = iter(parts)
    work = checker.balance + limits.WORK_PER_BYTE * size

    def grow(site: Site, _: Json) -> Growth:
        return _grown_in_shares(executor, site, next(waiting), work)

    credit = checker.credit + limits.CURVE_WORK_PER_BYTE * size
    return _after(_with(checker, balance=work, credit=credit), head, head, grow).without_texts()
