"""The door for facts from workers: each thing that it tests before it takes an answer."""

import json
from functools import partial, reduce

import pytest
from gmpy2 import mpq
from proofs import Inline, example, problem, step

from rigorous_calib._trusted import limits
from rigorous_calib._trusted.calculus.prices import on_credit
from rigorous_calib._trusted.checker.checker import Checker, compact
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.arithmetic import current, using
from rigorous_calib._trusted.work import spend
from rigorous_calib._trusted.workers import jobs, subtrees
from rigorous_calib._trusted.workers.delegated import Delegated
from rigorous_calib._trusted.workers.jobs import Job, OtherVersion
from rigorous_calib._trusted.workers.subtrees import Listing, Part, Refinement, after_parts

COVER = step(example(), "cover")
(ROOT,) = COVER["roots"]
CUTS, WITNESSES = ROOT["cells"][:2], ROOT["cells"][2:]
WEAK = COVER | {"roots": [ROOT | {"cells": [*CUTS, {}, {}, {}]}]}
TRUE = mpq(1, 10)


def after(*steps):
    start = example()["proof"][:2]
    return reduce(Checker.after, map(compact, [*start, *steps]), Checker(problem("ww(hinge)")))


def cover_of(checker):
    return checker.facts.every(Cover)[0]


def test_job_runs_in_the_arithmetic_of_its_caller():
    with using("mpfr"):
        job = Job(Inline(), current)
        assert job.result() == "mpfr"
    with pytest.raises(Rejected, match="another arithmetic"):
        job.result()


def test_answer_to_another_question_is_refused():
    other = Job(Inline(), int, 1).future.result()
    with pytest.raises(Rejected, match="another question"):
        Job(Inline(lambda _: other), int, 1).result()


def test_worker_with_another_version_is_refused_on_both_sides(monkeypatch):
    class Other(Inline):
        def submit(self, call, wanted, question):
            with monkeypatch.context() as patch:
                patch.setattr(jobs, "VERSION", "other")
                return super().submit(call, "other" if self.tamper is bytes else wanted, question)

    with pytest.raises(OtherVersion):
        Job(Other(), int, 1).result()
    with pytest.raises(Rejected, match="another question"):
        Job(Other(bytes), int, 1).result()


def proposal(step, kept=()):
    return compact(step), kept, "note"


def refine(leaves, cells):
    return {"rule": "refine", "view": "scores", "leaves": leaves, "cells": cells, "vertices": []}


def sent(checker, leaves, step=None, kept=()):
    step = step or refine(leaves, [WITNESSES[n] for n in leaves])
    return Refinement(Inline(), checker, "scores", leaves, partial(proposal, step, kept))


def test_refinements_join_in_any_order_and_make_a_file_that_passes():
    checker = after(WEAK)
    first, second = sent(checker, [0, 2], kept=[1]), sent(checker, [1])
    checker, note = second.added_to(checker)
    assert note == "note" and checker.facts.lower(mpq(1)) == 0
    checker = first.added_to(checker)[0]
    serial = after(*map(json.loads, checker.steps[2:]))
    assert checker.facts.lower(mpq(1)) == serial.facts.lower(mpq(1)) == TRUE
    assert dict(cover_of(checker).leaves) == {5: cover_of(serial).leaves[5]}
    assert checker.balance <= serial.balance
    assert checker.facts.every(Delegated) == [Delegated(is_local=False)]


def test_leaves_that_a_worker_forgets_still_count():
    checker = after(WEAK)
    checker = sent(checker, [0, 1, 2], refine([0, 1, 2], [{}, *WITNESSES[1:]])).added_to(checker)[0]
    assert not cover_of(checker).leaves and checker.facts.lower(mpq(1)) == 0


def test_refinement_is_taken_once():
    checker = after(WEAK)
    job = sent(checker, [0])
    with pytest.raises(Rejected, match="distinct leaves"):
        job.added_to(job.added_to(checker)[0])


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"leaves": [1]}, "other leaves"),
        ({"rule": "cover"}, "no refinement"),
        ({"shared": True}, "unknown"),
        ({"cells": []}, "not covered"),
    ],
)
def test_step_is_the_one_that_the_worker_was_asked_for(changes, reason):
    checker = after(WEAK)
    with pytest.raises(Rejected, match=reason):
        sent(checker, [0], refine([0], WITNESSES[:1]) | changes).added_to(checker)


@pytest.mark.parametrize(
    "later",
    [
        WEAK | {"floor": [["1/4", "0"], ["1", "1"]]},
        WEAK | {"roots": [{"cells": [*CUTS, {}, {}, {}], "vertices": []}]},
    ],
    ids=["another floor", "other bounds"],
)
def test_refinement_serves_no_other_cover(later):
    with pytest.raises(Rejected, match="other leaves"):
        sent(after(WEAK), [0]).added_to(after(later))


def test_refinement_serves_no_other_loss_with_the_same_leaves():
    from rigorous_calib._search.draft import Draft

    bare = COVER | {"roots": [{"cells": [{}], "vertices": []}]}
    other = Draft.of(problem("2*ww(hinge)"))
    other.add([step(example(), "admissible") | {"least": [[{}]]}, bare])
    checker = after(bare)
    assert cover_of(checker).leaves == cover_of(other.checker).leaves
    job = sent(other.checker, [0], refine([0], [{}]))
    assert job.added_to(other.checker)
    with pytest.raises(Rejected, match="other leaves"):
        job.added_to(checker)


def split(cells=ROOT["cells"], shares=1, j=1, kept=(), checker=None, head=COVER):
    checker, workers = checker or after(), Inline()
    pieces = (compact(ROOT["vertices"][:2]), compact(ROOT["vertices"][2:]))
    listings = [Listing(workers, checker, "scores", j, partial(str, x)) for x in pieces]
    part = Part(listings, compact(cells), kept, shares)
    return after_parts(workers, checker, compact(head), [part], 0)


@pytest.mark.parametrize("shares", range(1, 6))
def test_shares_give_the_leaves_of_the_whole(shares):
    whole, parted = cover_of(after(COVER)), cover_of(split(shares=shares, kept=range(3)))
    assert dict(parted.leaves) == dict(whole.leaves) and parted.count == 3


@pytest.mark.parametrize("shares", range(1, 6))
@pytest.mark.parametrize("weak", range(3))
def test_no_share_hides_a_weak_leaf(shares, weak):
    cells = CUTS + [{} if n == weak else x for n, x in enumerate(WITNESSES)]
    assert split(cells, shares).facts.lower(mpq(1)) == 0
    assert split(shares=shares).facts.lower(mpq(1)) == TRUE


@pytest.mark.parametrize("shares", [1, 2, 4])
@pytest.mark.parametrize(
    "cells",
    [
        ROOT["cells"][:-1],
        [*ROOT["cells"], {}],
        [CUTS[0], CUTS[1] | {"at": "5"}, *WITNESSES],
        [*CUTS, *WITNESSES[:2], None],
    ],
)
def test_no_share_hides_a_damaged_tree(cells, shares):
    with pytest.raises(Rejected):
        split(cells, shares)


def split_refinement(cells, shares):
    """Over the three leaves of a weak cover, so that a share may meet only some of the trees."""
    head = compact(refine([0, 1, 2], None))
    return after_parts(Inline(), after(WEAK), head, [Part([], compact(cells), range(9), shares)], 0)


HALVING = {"cut": ["0", "0", "1"], "at": "1/1000"}


@pytest.mark.parametrize("shares", range(1, 6))
def test_shares_of_several_trees_give_the_leaves_of_the_whole(shares):
    cells = [WITNESSES[0], HALVING, WITNESSES[1], {}, WITNESSES[2]]
    whole = cover_of(after(WEAK, refine([0, 1, 2], cells)))
    parted = cover_of(split_refinement(cells, shares))
    assert dict(parted.leaves) == dict(whole.leaves) and parted.count == whole.count == 7


@pytest.mark.parametrize("shares", [1, 2])
@pytest.mark.parametrize("cells", [WITNESSES[:2], [*WITNESSES, {}]], ids=["fewer", "more"])
def test_shares_need_one_tree_over_each_leaf(cells, shares):
    with pytest.raises(Rejected, match="one tree over each"):
        split_refinement(cells, shares)


def test_split_needs_a_share():
    with pytest.raises(Rejected, match="integer"):
        split(shares=0)


def test_bounds_for_one_prediction_serve_no_other():
    with pytest.raises(Rejected, match="another loss or prediction"):
        split(j=0)


def test_bounds_for_one_loss_serve_no_other():
    from rigorous_calib._search.draft import Draft

    other = Draft.of(problem("2*ww(hinge)"))
    other.prepared_for(COVER)
    listing = Listing(Inline(), other.checker, "scores", 1, partial(str, "[]"))
    with pytest.raises(Rejected, match="another loss or prediction"):
        after_parts(Inline(), after(), compact(COVER), [Part([listing], "[{}]", (), 1)], 0)


def test_split_step_writes_no_file():
    with pytest.raises(Rejected, match="not kept"):
        split().certify("{}")


def test_work_of_the_workers_is_counted(monkeypatch):
    checker, serial = after(), after()
    monkeypatch.setattr(limits, "WORK_PER_BYTE", 0)
    assert split(checker=checker).balance <= serial.after(compact(COVER)).balance < serial.balance


@pytest.mark.parametrize("is_split", [False, True])
def test_workers_draw_on_the_one_credit_of_the_proof(monkeypatch, is_split):
    def costly(function):
        def call(*arguments):
            with on_credit():
                spend(limits.CURVE_WORK)
            return function(*arguments)

        return call

    monkeypatch.setattr(subtrees, "bounds_listed", costly(subtrees.bounds_listed))
    monkeypatch.setattr(subtrees, "grown", costly(subtrees.grown))
    checker = after(WEAK)
    with pytest.raises(Rejected, match="more work"):
        if is_split:
            split()
        else:
            for job in [sent(checker, [0]), sent(checker, [1])]:
                checker = job.added_to(checker)[0]


def test_version_is_the_same_each_time_that_it_is_worked_out():
    assert jobs._digest() == jobs.version()
