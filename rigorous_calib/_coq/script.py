"""A Coq file under construction. It keeps only what its theorem needs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from gmpy2 import mpq

from .._trusted.formulas.tree import Formula

_IMPORTS = """\
From Coq Require Import Reals Lra Lia Psatz List Permutation.
Set Warnings "-ambiguous-paths,-abstract-large-number".
From Coquelicot Require Import Coquelicot.
From Interval Require Import Tactic.
Import ListNotations.
Open Scope R_scope."""
_LIBRARY = (
    *("infima", "atoms", "identities", "cells", "symmetry", "move", "limits", "condition"),
    *("shifts", "groups", "pooling", "sharp", "termwise", "corners"),
    *("calculus", "separable", "decoupled", "harmonic", "gain", "witnesses"),
    *("entmax", "differences"),
)
_NAME = re.compile(r"^(?:Definition|Fixpoint|Inductive|Lemma|Theorem|Ltac) (\w+)", re.M)
_COMMENT = re.compile(r"\(\*.*?\*\)", re.S)

Blocks = dict[str, str]  # definitions and lemmas by name, each after those that it uses


def real(x: mpq | int) -> str:
    x = mpq(x)
    return str(x) if x >= 0 and x.denominator == 1 else f"({x})"


def reals(values: Iterable[mpq | int]) -> str:
    return listed(map(str, values))


def listed(entries: Iterable[str]) -> str:
    return f"[{'; '.join(entries)}]"


def vector(values: Iterable[mpq | int]) -> str:
    return f"(vector {reals(values)})"


def conjunction(parts: Iterable[str]) -> str:
    return " /\\ ".join(parts) or "True"


def cases(count: int) -> str:
    """The pattern that takes a hypothesis `In a` of so many actions apart."""
    return "[<- | " * count + "[]" + "]" * count


def comment(text: str) -> str:
    """Coq's comments nest, and hold strings. So no bracket or quote of the text may count."""
    plain = "".join(c if c == "\n" or " " <= c <= "~" else "?" for c in text).replace('"', "''")
    safe = plain.replace("(*", "( *").replace("*)", "* )")
    return "(* " + safe.replace("\n", "\n   ") + " *)"


def blocks(texts: Iterable[str]) -> Blocks:
    return {found[1]: text.strip() for text in texts if (found := _NAME.search(text))}


@cache
def _library(name: str) -> Blocks:
    """An empty line parts the blocks of a file."""
    file = Path(__file__).with_name("library") / f"{name}.v"
    return blocks(file.read_text("utf-8").split("\n\n"))


def _needed(available: Blocks, text: str) -> set[str]:
    found: set[str] = set()
    pending = [text]
    while pending:
        names = set(re.findall(r"\w+", _COMMENT.sub("", pending.pop()))) & available.keys()
        pending += [available[name] for name in names - found]
        found |= names
    return found


@dataclass(frozen=True, eq=False)
class Fact:
    """A line of a proof, which adds a hypothesis once those that it needs are there."""

    name: str
    line: str
    needs: tuple["Fact", ...] = ()


def lines(facts: Iterable[Fact]) -> list[str]:
    seen: dict[Fact, None] = {}

    def visit(fact: Fact) -> None:
        if fact not in seen:
            for need in fact.needs:
                visit(need)
            seen[fact] = None

    for fact in facts:
        visit(fact)
    return [fact.line for fact in seen]


def _proved(heading: str, proof: str | Sequence[str]) -> str:
    if isinstance(proof, str):
        return f"{heading}.\nProof. {proof} Qed."
    return "\n  ".join([f"{heading}.\nProof.", *proof]) + "\nQed."


class Script:
    def __init__(self, bits: int) -> None:
        self.bits = bits  # to which irrational numbers are rounded
        self._blocks: Blocks = {}
        self._names: dict[str, str] = {}
        self._numbers = count(1)
        self.spelling: Formula | None = None  # another formula of the loss
        self.unfolding = "unfold loss"  # the tactic that writes the loss out, in that spelling

    def _add(self, kind: str, key: str, keyword: str, rest: str) -> str:
        if key not in self._names:
            name = self._names[key] = f"{kind}_{next(self._numbers)}"
            self._blocks[name] = f"{keyword} {name} {rest}"
        return self._names[key]

    def define(self, kind: str, text: str) -> str:
        """The name of a definition. `text` is what follows the name."""
        return self._add(kind, text, "Definition", f"{text}.")

    def lemma(self, kind: str, statement: str, proof: str | Sequence[str]) -> str:
        """The name of a lemma. `statement` is what follows the name."""
        return self._add(kind, statement, "Lemma", _proved(statement, proof))

    def fact(self, claim: str, tactic: str, needs: Iterable[Fact] = ()) -> Fact:
        name = f"F{next(self._numbers)}"
        return Fact(name, f"assert ({name} : {claim}) by ({tactic}).", tuple(needs))

    def cited(self, proof: str, needs: Iterable[Fact] = ()) -> Fact:
        name = f"F{next(self._numbers)}"
        return Fact(name, f"pose proof ({proof}) as {name}.", tuple(needs))

    def long_fact(self, claim: str, proof: Sequence[str]) -> Fact:
        name = f"F{next(self._numbers)}"
        return Fact(name, "\n  ".join([f"assert ({name} : {claim}).", "{", *proof, "}"]))

    def text(
        self,
        about: str,
        problem: Blocks,
        theorem: str,
        proof: Sequence[str],
        parameters: Sequence[str] = (),
    ) -> str:
        """The definitions that the theorem mentions come first. They alone must be read."""
        notions, meaning = _library("notions"), _library("definitions")
        late = {name: text for name, text in problem.items() if name == "bound"}
        early = {name: text for name, text in problem.items() if name not in late}
        available = notions | early | meaning | late
        for name in _LIBRARY:
            available |= _library(name)
        available |= self._blocks
        last = _proved(f"Theorem certified :\n  {theorem}", proof)
        read, used = _needed(available, theorem), _needed(available, last)
        family = f"\nSection Family. Context ({' '.join(parameters)} : R).  (* any reals *)"
        parts = [
            f"{comment(about)}\n{_IMPORTS}{family * bool(parameters)}",
            "\n".join(text for name, text in available.items() if name in read),
            comment("The definitions end here. The theorem `certified` is at the end of the file."),
            "Unset Lia Cache. Unset Nra Cache.  (* so that coqc leaves no hidden files *)",
            *(text for name, text in available.items() if name in used - read),
            last + "\nEnd Family." * bool(parameters),
        ]
        return "\n\n".join(parts) + "\n"
