"""A formula in mathematical notation. The LaTeX is also within matplotlib's mathtext."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .markup import GREEK, either, math_as_latex
from .numerals import exact

# How tightly a piece binds. A big operator takes all the factors after it.
_SUM, _OPERATOR, _PRODUCT, _POWER, _ATOM = range(5)
_LONGEST_EXPONENT = 14


class _Piece(NamedTuple):
    text: str
    binding: int


def _is_divisor(formula: Formula) -> bool:
    op, *rest = tree.unpacked(formula)
    return op == "^" and type(rest[1]) is mpq and rest[1] < 0


class _Printer:
    def __init__(self, is_latex: bool) -> None:
        self.is_latex = is_latex

    def symbols(self, math: str) -> str:
        return math_as_latex(math) if self.is_latex else math

    def brackets(self, text: str, left: str = "(", right: str = ")") -> str:
        is_tall = self.is_latex and re.search(r"\\(frac|sum|sqrt|left)", text)
        return rf"\left{left}{text}\right{right}" if is_tall else f"{left}{text}{right}"

    def operand(self, formula: Formula, least: int) -> str:
        text, binding = self.piece(formula)
        return text if binding >= least else self.brackets(text)

    def each(self, formulas: Sequence[Formula]) -> str:
        return ", ".join(self.piece(x).text for x in formulas)

    def index(self, name: str | int) -> str:
        is_numbered = self.is_latex and isinstance(name, str) and len(name) == 2
        return "_".join(str(name)) if is_numbered else str(name)

    def under(self, base: str, script: str) -> str:
        return f"{base}_{script}" if len(script) == 1 else f"{base}_{{{script}}}"

    def piece(self, formula: Formula) -> _Piece:
        if isinstance(formula, str):
            return _Piece(self.symbols(formula), _ATOM)
        if not isinstance(formula, tuple):
            return self.product([formula])
        op, *rest = tree.unpacked(formula)
        if op in ("+", "*", "max", "min") and len(rest) == 1:
            return self.piece(rest[0])
        if op == "+":
            return self.sum(rest)
        if op == "*" or _is_divisor(formula):
            return self.product(rest if op == "*" else [formula])
        if op == "^":
            return self.power(*rest)
        if op in tree.REDUCTIONS:
            return self.reduction(op, *rest)
        if op == "exp" and self.is_latex:
            exponent = self.piece(rest[0]).text
            if len(exponent) <= _LONGEST_EXPONENT and "\\" not in exponent:
                return _Piece(f"e^{{{exponent}}}", _POWER)
        return _Piece(self.atom(op, rest), _POWER if op == "log" else _ATOM)

    def atom(self, op: str, rest: list[Any]) -> str:
        if op in ("s", "q"):
            return self.under(op, self.index(rest[0]))
        if op == "parameter":
            return self.name(rest[0])
        if op == "abs":
            return self.brackets(self.each(rest), "|", "|")
        if op in ("same", "step"):
            same = op == "same"
            test = " = ".join(map(self.index, rest)) if same else self.each(rest)
            test += "" if same else self.symbols(" >= 0")
            return (r"\mathbf{1}" if self.is_latex else "1") + self.brackets(test, "[", "]")
        if op == "entry":
            return self.under(self.brackets(self.each(rest[1:])), self.index(rest[0]))
        return self.symbols(op) + self.brackets(self.each(rest))

    def name(self, name: str) -> str:
        if not self.is_latex or len(name) == 1:
            return name
        if GREEK.fullmatch(name):
            return f"\\{name}"
        return r"\mathit{" + re.sub("[^A-Za-z0-9]", r"\\_", name) + "}"

    def sum(self, terms: Sequence[Formula]) -> _Piece:
        first, *rest = (self.piece(term).text for term in terms)
        signed = (f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in rest)
        return _Piece(first + "".join(signed), _SUM)

    def power(self, base: Formula, exponent: Formula) -> _Piece:
        if type(exponent) is mpq and exponent == mpq(1, 2):
            inside = self.piece(base).text
            if self.is_latex:
                return _Piece(rf"\sqrt{{{inside}}}", _POWER)
            return _Piece(f"sqrt({inside})", _ATOM)
        if self.is_latex:
            top = f"{{{exponent if type(exponent) is mpq else self.piece(exponent).text}}}"
        else:
            top = self.operand(exponent, _ATOM)
        return _Piece(f"{self.operand(base, _ATOM)}^{top}", _POWER)

    def side(self, factors: Sequence[Formula]) -> _Piece:
        """Factors side by side. Only the last may be a big operator without brackets."""
        if len(factors) == 1:
            return self.piece(factors[0])
        if not factors:
            return _Piece("1", _ATOM)
        last = self.piece(factors[-1])
        texts = [self.operand(x, _POWER) for x in factors[:-1]]
        is_bare = last.binding == _OPERATOR or last.binding >= _POWER
        texts.append(last.text if is_bare else self.brackets(last.text))
        text = texts[0]
        for x in texts[1:]:
            text += (f" {self.symbols('*')} " if x[0].isdigit() else self.space()) + x
        return _Piece(text, _OPERATOR if last.binding == _OPERATOR else _PRODUCT)

    def space(self) -> str:
        return r"\," if self.is_latex else " "

    def product(self, factors: Sequence[Formula]) -> _Piece:
        weight = mpq(1)
        above = list[Formula]()
        below = list[Formula]()
        pending = list(factors)
        while pending:
            factor = pending.pop(0)
            op, *rest = tree.unpacked(factor)
            if type(factor) is mpq:
                weight *= factor
            elif op == "^" and rest[0] == 1:
                continue
            elif op == "*" or (op == "+" and len(rest) == 1):
                pending[:0] = rest
            elif _is_divisor(factor):
                below.append(rest[0] if rest[1] == -1 else ("^", rest[0], -rest[1]))
            else:
                above.append(factor)
        size = exact(abs(weight)).split("/")
        above[:0] = [x for x in size[:1] if x != "1"]
        below[:0] = size[1:]
        piece = self.quotient(above, below) if below else self.side(above)
        if weight >= 0:
            return piece
        return _Piece(
            "-" + (piece.text if piece.binding > _SUM else self.brackets(piece.text)), _SUM
        )

    def quotient(self, above: list[Formula], below: list[Formula]) -> _Piece:
        if above and tree.unpacked(above[-1])[0] == "sum":
            share = self.quotient(above[:-1], below).text
            share = share if self.is_latex else f"({share})"
            return _Piece(f"{share} {self.piece(above[-1]).text}", _OPERATOR)
        top, bottom = self.side(above), self.side(below)
        if self.is_latex:
            return _Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", _PRODUCT)
        over = top.text if top.binding >= _PRODUCT else f"({top.text})"
        under = bottom.text if bottom.binding >= _POWER else f"({bottom.text})"
        return _Piece(f"{over}/{under}", _PRODUCT)

    def reduction(self, op: str, name: str, skip: str | int | None, *rest: Formula) -> _Piece:
        body, *order = rest
        skipped = "" if skip is None else f" {self.symbols('!=')} {self.index(skip)}"
        over = self.index(name) + skipped
        if op == "logsumexp":
            inside = self.reduction("sum", name, skip, ("exp", body)).text
            return _Piece(f"{self.symbols('log')} {inside}", _OPERATOR)
        if op in ("sum", "largest"):
            head = self.under(self.symbols("sum" if op == "sum" else "max"), over)
            return _Piece(f"{head} {self.operand(body, _OPERATOR)}", _OPERATOR)
        head = self.under(self.symbols(op), str(order[0])) if order else self.symbols(op)
        return _Piece(head + self.brackets(f"{self.piece(body).text} : {over}"), _ATOM)


def in_latex(formula: Formula) -> str:
    return _Printer(True).piece(formula).text


def math(formula: Formula) -> str:
    """For use between dollars. A variable may be any markup, such as "s_0" or "eps"."""
    return either(_Printer(False).piece(formula).text, f"{in_latex(formula)} ")
