"""Witnesses that a worker checks."""

from functools import reduce

import pytest
from proofs import Inline, example, problem, step

from rigorous_calib._trusted import limits
from rigorous_calib._trusted.calculus.prices import on_credit
from rigorous_calib._trusted.checker.checker import Checker, compact
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.pointwise.rules import witness
from rigorous_calib._trusted.work import spend
from rigorous_calib._trusted.workers.witnesses import Witnesses

GRAPH, ADMISSIBLE, COVER, WITNESS = map(compact, example()["proof"])


def after(*texts):
    return reduce(Checker.after, texts, Checker(problem("ww(hinge)")))


def test_witness_is_checked_while_a_cover_passes():
    job = Witnesses(Inline(), after(GRAPH, ADMISSIBLE), [WITNESS])
    checker, serial = (
        job.added_to(after(GRAPH, ADMISSIBLE, COVER)),
        after(GRAPH, ADMISSIBLE, COVER, WITNESS),
    )
    assert checker.facts.facts[-1] == serial.facts.facts[-1] and checker.rules == serial.rules
    assert not any(checker.steps)


def test_witness_needs_the_facts_that_its_worker_knew():
    job = Witnesses(Inline(), after(GRAPH, ADMISSIBLE), [WITNESS])
    for other in (after(GRAPH), Checker(problem("2*ww(hinge)"))):
        with pytest.raises(Rejected, match="other facts"):
            job.added_to(other)


@pytest.mark.parametrize(
    ("text", "reason"),
    [(GRAPH, "no witness"), (compact(step(example(), "witness") | {"predicted": 9}), "integer")],
)
def test_step_is_a_witness_that_passes(text, reason):
    checker = after(GRAPH, ADMISSIBLE)
    with pytest.raises(Rejected, match=reason):
        Witnesses(Inline(), checker, [text]).added_to(checker)


def test_work_on_witnesses_is_counted(monkeypatch):
    monkeypatch.setattr(limits, "WORK_PER_BYTE", 0)
    rich = after(GRAPH, ADMISSIBLE)
    monkeypatch.setattr(limits, "WORK", limits.WORK - rich.balance + 1)
    with pytest.raises(Rejected, match="more work"):
        Witnesses(Inline(), rich, [WITNESS]).added_to(after(GRAPH, ADMISSIBLE))


def test_witnesses_draw_on_the_one_credit_of_the_proof(monkeypatch):
    apply = witness.apply

    def costly(*arguments):
        with on_credit():
            spend(limits.CURVE_WORK)
        return apply(*arguments)

    monkeypatch.setattr(limits, "CURVE_WORK_PER_BYTE", 0)
    monkeypatch.setattr(witness, "apply", costly)
    checker = after(GRAPH, ADMISSIBLE)
    first, second = (Witnesses(Inline(), checker, [WITNESS]) for _ in range(2))
    checker = first.added_to(checker)
    assert checker.credit == 0
    with pytest.raises(Rejected, match="more work"):
        second.added_to(checker)
