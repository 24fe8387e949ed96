"""The one object that holds facts, and the one that writes a certificate."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from .. import limits, reading
from ..errors import Rejected, require
from ..problem.problem import Problem
from ..reading import Json
from ..work import Exhausted, metered, spend
from .conclusion import Concluded, conclude
from .facts import Facts
from .steps import after

FORMAT = "rigorous-calib/2"


@contextmanager
def rejecting() -> Iterator[None]:
    """Whatever goes wrong is a rejection."""
    try:
        yield
    except Rejected:
        raise
    except Exhausted as reason:
        raise Rejected(str(reason)) from reason
    except Exception as error:
        raise Rejected(f"checking stopped at {ascii(error)[:200]}") from error


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def _rules_in(step: Json) -> list[str]:
    return [step["rule"], *(name for inner in step.get("steps", ()) for name in _rules_in(inner))]


class Checker:
    """Steps, as text, with the facts that follow from them. It is a value, and never changes."""

    __slots__ = ("facts", "steps", "rules", "balance", "credit", "paid")
    facts: Facts
    steps: tuple[str, ...]
    rules: tuple[str, ...]  # in order of first use
    balance: int  # the work that the steps have left over
    credit: int  # likewise, of that for curves
    paid: dict[object, object]

    def __new__(cls, problem: Problem, spare: int = 0) -> "Checker":
        """With no step yet. The problem is read back from its text, as a file's would be."""
        facts = Facts(Problem.from_json(reading.parse(compact(problem.to_json()))))
        return _checker(facts, (), (), limits.WORK + spare, limits.CURVE_WORK, {})

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("only a step that passes can add to a checker")

    def after(self, text: str) -> "Checker":
        """The checker with one more step. Raises Rejected unless the step passes."""
        return _after(self, text, text)

    def without_texts(self) -> "Checker":
        """It can go on and conclude, but never write a file."""
        return _with(self, steps=("",))

    def with_balance(self, balance: int) -> "Checker":
        """The balance can only stop a check, so anyone may set it."""
        return _with(self, balance=balance)

    def conclude(self, statement: Json) -> Concluded:
        more = limits.WORK // 4 + limits.WORK_PER_BYTE * len(compact(statement))
        with rejecting(), metered(self.balance + more):
            return conclude(statement, self.facts, self.rules)

    def certify(self, text: str) -> tuple[bytes, Concluded]:
        """The file for a statement that follows from the facts, and what that file proves."""
        require(all(self.steps), "the texts of the steps were not kept")
        checked = self.conclude(reading.parse(text))
        if checked.read_as:
            checked.statement["read_as"] = checked.read_as
        keys = ",\n".join(f"{compact(key)}:{compact(x)}" for key, x in checked.statement.items())
        steps = ",\n".join(self.steps)
        data = f'{{\n"format":"{FORMAT}",\n"statement":{{\n{keys}\n}},\n"proof":[\n{steps}\n]\n}}\n'
        require(len(data) <= limits.FILE_BYTES and bool(steps), "the proof is too long, or empty")
        return data.encode(), checked


def _after(checker: Checker, text: str, read: str, *grow: object) -> Checker:
    """Only the tier `workers` reads less than the whole text, and has `grow` check the rest."""
    with rejecting(), metered(checker.balance + limits.WORK_PER_BYTE * len(text)) as meter:
        meter.credit = checker.credit + limits.CURVE_WORK_PER_BYTE * len(text)
        meter.paid |= checker.paid
        spend(len(checker.facts.facts) // 16)
        step = reading.parse(read)
        facts = after(checker.facts, step, *grow)
    steps, rules = (*checker.steps, text), tuple(dict.fromkeys([*checker.rules, *_rules_in(step)]))
    return _checker(facts, steps, rules, meter.most - meter.used, meter.credit, meter.paid)


def _with(checker: Checker, **changes: object) -> Checker:
    return _checker(*(changes.get(name, getattr(checker, name)) for name in Checker.__slots__))


def _checker(*values: object) -> Checker:
    checker = object.__new__(Checker)
    for name, value in zip(Checker.__slots__, values, strict=True):
        object.__setattr__(checker, name, value)
    return checker
