"""Turns a syntax tree into a formula. Each method reads the grammar rule of its name."""

from collections.abc import Mapping
from dataclasses import replace

from gmpy2 import mpq
from lark import Token

from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ZERO
from . import ambiguity, arguments, build, calls, numbered
from .ranges import Range
from .refusals import Misread, Withdrawn
from .scope import Scope
from .syntax import COMMA, Syntax, parse_expression, readable, start

_REDUCTIONS = ("sum", "max", "min", "logsumexp", "sparsemax")
_WITHOUT_BRACKETS = ("exp", "log", "ln", "log2", "log10", "sqrt", "cosh", "sinh", "tanh")
# The calls that numbered.py writes out, each with an example.
_NUMBERED = {
    "s": "s[K - 1]",
    "q": "q[K - 1]",
    "c": "c[k,y]",
    "bit": "bit(y, k)",
    "kth": "kth(2, s)",
    "topsum": "topsum(2, s)",
}
_TWO_COUNTS = (
    "this is ambiguous: the sum counts the classes from 1, and a class number counts them from 0. "
    "Write sum_k or sum_{k=0}^{K-1}, with s[0] for the first class"
)


class Reader:
    def __init__(self, text: str, parameters: Mapping[str, Formula] | None = None) -> None:
        self.typed = text
        self.parameters = parameters or {}
        self.needs: list[tuple[str, Formula]] = []  # of the catalogue, where a parameter decides
        self.text = readable(text)
        self.counts_from: set[int] = set()  # 1 after a sum from 1 to K, 0 after a class number
        self.uses: list[calls.Use] = []
        self.sums_to_k = False

    def whole(self, scope: Scope) -> Formula:
        return self.read(parse_expression(self.typed), scope)

    def of(self, text: str) -> "Reader":
        """A reader for the catalogue's own text."""
        reader = Reader(text)
        reader.needs = self.needs
        return reader

    def read(self, node: Syntax, scope: Scope) -> Formula:
        try:
            ambiguity.refuse(node, self.text)
            return build.limited(getattr(self, f"_{node.data}")(scope, *node.children))
        except InputError as error:
            raise Misread(str(error), start(node), type(error)) from None

    def _count_from(self, first: int) -> None:
        self.counts_from.add(first)
        if len(self.counts_from) > 1:
            raise Withdrawn(_TWO_COUNTS)

    def _number(self, scope: Scope, digits: str) -> Formula:
        return build.decimal(digits)

    def _letter(self, scope: Scope, name: Token) -> Formula:
        if name in scope.from_one:
            raise InputError(f"{name} is a class in a sum from 1 to K, and cannot be a number too")
        if name in scope.indices:
            return numbered.number_of(scope.indices[name])
        if name in scope.values:
            return scope.values[name]
        if name in self.parameters:
            return self.parameters[name]
        if name in ("s", "q") and scope.element:
            return (str(name), scope.element)
        raise InputError(scope.unknown(name))

    def _name(self, scope: Scope, name: Token) -> Formula:
        if name in scope.values:
            return scope.values[name]
        if name in self.parameters:
            return self.parameters[name]
        if name.lower() == "delta_binary" and scope.kind == "bound":
            return ("delta_binary", "eps")
        entry = calls.find(scope, name, ())
        if entry and entry.is_loss:
            return calls.expand(self, scope, entry, ())
        if entry and entry.kind == "phi" and scope.kind == "loss":
            raise InputError(f"{name} is a phi, and needs a family, as in ww({entry.usage})")
        if entry or name.lower() in tree.FUNCTIONS:
            example = arguments.example(entry) if entry else f"{name}(t)"
            raise InputError(f"{name} needs arguments in brackets, as in {example}")
        if name.lower() in _REDUCTIONS:
            raise InputError(f"write {name}(s), or {name}(s[k] for k != y)")
        raise InputError(scope.unknown(name))

    def _index(self, scope: Scope, name: str) -> build.Index:
        if scope.kind != "loss":
            raise InputError(scope.refusal(name))
        if name.isdigit():
            self._count_from(0)
            return build.class_number(int(name))
        if name not in scope.indices:
            example = f"sum((1 + s[{name}])^2 for {name} != y)"
            raise InputError(f"the index {name} is outside any sum over it, such as {example}")
        return scope.indices[name]

    def _score(self, scope: Scope, token: Token) -> Formula:
        vector, index = token.split()
        if scope.kind != "loss":
            raise InputError(scope.refusal(f"{vector}[{index}]"))
        return (vector, self._index(scope, index))

    def _class(self, scope: Scope, node: Syntax) -> build.Index:
        if node.data not in ("letter", "number") or not node.children[0].rstrip("'").isalnum():
            raise Misread("a class is y, an index or a number from 0, as in [k == y]", start(node))
        return self._index(scope, str(node.children[0]))

    def _sum(self, scope: Scope, first: Syntax, *rest: Syntax) -> Formula:
        terms = [self.read(first, scope)]
        for sign, node in zip(rest[::2], rest[1::2], strict=True):
            term = self.read(node, scope)
            terms.append(term if sign == "+" else build.negate(term))
        return build.add(*terms)

    def _product(self, scope: Scope, *parts: Syntax) -> Formula:
        factors = []
        for before, node in zip(("*", *parts), parts, strict=False):
            if not isinstance(node, Token):
                factor = self.read(node, scope)
                factors.append(build.power(factor, mpq(-1)) if before == "/" else factor)
        return build.multiply(*factors)

    def _negation(self, scope: Scope, _: Token, node: Syntax) -> Formula:
        return build.negate(self.read(node, scope))

    def _fraction(self, scope: Scope, above: Syntax, below: Syntax) -> Formula:
        return build.divide(self.read(above, scope), self.read(below, scope))

    def _power(self, scope: Scope, base: Syntax, exponent: Syntax) -> Formula:
        if exponent.data == "positive":  # LaTeX sets (1 + t)^2_+ and (1 + t)_+^2 alike
            return build.power(self._positive(scope, base), self.read(exponent.children[0], scope))
        return build.power(self.read(base, scope), self.read(exponent, scope))

    def _superscript(self, scope: Scope, base: Syntax, digits: str) -> Formula:
        return build.power(self.read(base, scope), build.decimal(digits))

    def _positive(self, scope: Scope, node: Syntax) -> Formula:
        return build.extreme("max", ZERO, self.read(node, scope))

    def _absolute(self, scope: Scope, node: Syntax) -> Formula:
        return build.apply("abs", self.read(node, scope))

    def _group(self, scope: Scope, node: Syntax) -> Formula:
        return self.read(node, scope)

    def _indicator(self, scope: Scope, node: Syntax) -> Formula:
        return self._test(scope, node, "an indicator needs a comparison, as in [k != y]")

    def _test(self, scope: Scope, node: Syntax, advice: str) -> Formula:
        while node.data == "group":
            node = node.children[0]
        if node.data != "comparison":
            raise Misread(advice, start(node))
        return self.read(node, scope)

    def _listing(self, scope: Scope, *nodes: Syntax) -> Formula:
        raise Misread(COMMA, nodes[0].meta.end_pos)

    def _mapping(self, scope: Scope, *nodes: Syntax) -> Formula:
        raise Misread("a colon has no meaning here: divide with /", nodes[0].meta.end_pos)

    def _comparison(self, scope: Scope, *parts: Syntax) -> Formula:
        links = zip(parts[:-1:2], parts[1::2], parts[2::2], strict=True)
        return build.multiply(*(self._link(scope, *link) for link in links))

    def _link(self, scope: Scope, a: Syntax, relation: Token, b: Syntax) -> Formula:
        names_class = any(x.data == "letter" and x.children[0] in scope.indices for x in (a, b))
        are_classes = all(x.data in ("letter", "number") and x.children != ["K"] for x in (a, b))
        if not (names_class and are_classes and relation in ("==", "!=")):
            return build.compare(self.read(a, scope), relation, self.read(b, scope))
        same = ("same", self._class(scope, a), self._class(scope, b))
        return same if relation == "==" else build.complement(same)

    def _conditional(self, scope: Scope, a: Syntax, test: Syntax, b: Syntax) -> Formula:
        holds = self._test(scope, test, "'if' needs a comparison, as in a if t < 1 else b")
        return build.choose(holds, self.read(a, scope), self.read(b, scope))

    def _over(self, scope: Scope, op: str, body: Syntax, limits: Range) -> Formula:
        name = limits.index
        if scope.kind != "loss":
            raise InputError(scope.refusal(f"{op} over {name}"))
        if name == "y":
            raise InputError("y is the true class: choose another index, as in sum(s[k] for k)")
        index = build.new_index()
        if limits.from_one:
            self._count_from(1)
        skipped = self._index(scope, limits.skip) if limits.skip else None
        inner = scope.with_index(name, index, limits.from_one)
        term = self.read(body, inner)
        if not limits.condition:
            return build.reduce(op, index, skipped, term)
        test = self.of(f"[{name} {limits.condition}]")
        condition = test.whole(inner)
        if op == "min":
            return build.negate(("largest", index, None, ("when", condition, build.negate(term))))
        return build.reduce(op, index, None, ("when", condition, term))

    def _note_limits(self, limits: Token) -> None:
        self.sums_to_k |= "K" in self.text[limits.start_pos : limits.end_pos]

    def _reduction(self, scope: Scope, head: Token, body: Syntax) -> Formula:
        op, first, index, skip = head.split(" ")
        limits = Range(index, skip, from_one=first == "1")
        self._note_limits(head)
        return self._over(scope, op if op in _REDUCTIONS else "sum", body, limits)

    def _generator(self, scope: Scope, name: Token, body: Syntax, clause: Token) -> Formula:
        if name.lower() not in _REDUCTIONS:
            raise InputError(f"'for' belongs in one of {', '.join(_REDUCTIONS)}, not in {name}")
        index, _, rest = str(clause).partition(" ")
        if " " in rest:
            return self._over(scope, name.lower(), body, Range(index, "", False, condition=rest))
        self._note_limits(clause)
        return self._over(scope, name.lower(), body, Range(index, rest, from_one=False))

    def _numbered(self, scope: Scope, op: str, nodes: tuple[Syntax, ...]) -> Formula:
        if scope.kind != "loss":
            raise InputError(scope.refusal(op))
        if len(nodes) != _NUMBERED[op].count(",") + 1:
            raise InputError(f"write {_NUMBERED[op]}")
        if op in numbered.RANKS:
            return (op, self.read(nodes[0], scope), self._over_vector(scope, "max", nodes[1]))
        if op == "c":
            return ("cost", *(self._class_or_number(scope, node) for node in nodes))
        if op == "bit":
            return (op, *(self.read(node, scope) for node in nodes))
        self._count_from(0)
        return numbered.pick(op, self.read(nodes[0], scope))

    def _class_or_number(self, scope: Scope, node: Syntax) -> Formula:
        if node.data == "letter" and node.children[0] in scope.indices:
            return numbered.number_of(scope.indices[node.children[0]])
        self._count_from(0)
        return self.read(node, scope)

    def _generator_with_number(
        self, scope: Scope, name: Token, number: Syntax, body: Syntax, clause: Token
    ) -> Formula:
        if name.lower() in numbered.RANKS:
            terms = self._generator(scope, name.update(value="max"), body, clause)
            return (name.lower(), self.read(number, scope), terms)
        if name.lower() != "entmax":
            raise InputError(f"with 'for', {name} takes one term, as in sum(s[k] for k != y)")
        reduction = self._generator(scope, name.update(value="sparsemax"), body, clause)
        return build.entmax(self.read(number, scope), reduction)

    def _over_vector(self, scope: Scope, op: str, node: Syntax) -> Formula:
        index = build.new_index()
        body = self.read(node, replace(scope, element=index if scope.kind == "loss" else None))
        if not build.uses(body, index):
            example = f"{op}(0, 1 + t)" if op in ("max", "min") else f"{op}(s)"
            raise InputError(f"{op} of one number: write {example} or {op}(s[k] for k != y)")
        return build.reduce(op, index, None, body)

    def _prefix(self, scope: Scope, name: Token, node: Syntax) -> Formula:
        if name.lower() in _WITHOUT_BRACKETS:
            return self._call(scope, name, node)
        self._name(scope, name)
        raise Misread(f"write * or brackets after {name}", start(node))

    def _keyword(self, scope: Scope, name: Token, _: Syntax) -> Formula:
        raise InputError(f"this function has no keywords: leave out '{name}='")

    def _call(self, scope: Scope, name: Token, *nodes: Syntax) -> Formula:
        op = {"maximum": "max", "minimum": "min"}.get(name.lower(), name.lower())
        if op in _REDUCTIONS and len(nodes) == 1:
            return self._over_vector(scope, op, nodes[0])
        if op == "entmax" and len(nodes) == 2 and "keyword" not in (x.data for x in nodes):
            if nodes[0].data in ("letter", "name") and nodes[0].children[0] in ("s", "q"):
                raise InputError("the number comes first, as in entmax(3/2, s)")
            reduction = self._over_vector(scope, "sparsemax", nodes[1])
            return build.entmax(self.read(nodes[0], scope), reduction)
        if op in ("max", "min") and nodes:
            return build.extreme(op, *(self.read(node, scope) for node in nodes))
        if op == "logsumexp" and nodes:
            terms = (build.apply("exp", self.read(node, scope)) for node in nodes)
            return build.apply("log", build.add(*terms))
        if op in _NUMBERED:
            return self._numbered(scope, op, nodes)
        if op == "entry":
            if len(nodes) < 2:
                raise InputError("write entry(y, 1, 2, 3), with one value for each class")
            values = [self.read(node, scope) for node in nodes[1:]]
            return ("entry", self._class(scope, nodes[0]), *values)
        is_bound = op == "delta_binary" and scope.kind == "bound"
        if op in tree.FUNCTIONS or name in scope.functions or is_bound:
            if len(nodes) != 1:
                raise InputError(f"{name} takes one argument, as in {name}(1/2)")
            argument = self.read(nodes[0], scope)
            if name in scope.functions:
                return build.compose(scope.functions[name], argument)
            return build.apply(op, argument)
        if entry := calls.find(scope, name, nodes):
            return calls.expand(self, scope, entry, nodes)
        self._name(scope, name)
        raise InputError(f"{name} is not a function: write {name}*(...)")
