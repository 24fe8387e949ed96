"""The mutants: small changes to the functions of the trusted part."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import NamedTuple

TRUSTED = Path(__file__).parents[2] / "rigorous_calib/_trusted"
FILES = sorted(TRUSTED.rglob("*.py"))
NAMES = {"lo": "hi", "hi": "lo", "min": "max", "max": "min", "all": "any", "any": "all"}
OPERATORS = {
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Lt: ast.LtE,
    ast.Gt: ast.GtE,
}


class Function(NamedTuple):
    file: Path
    name: str  # with its class
    lines: range
    version: str  # changes with its source, and with the place of a line in it

    @property
    def place(self) -> str:
        return f"{self.file.relative_to(TRUSTED).as_posix()}:{self.name}"


class Mutant(NamedTuple):
    function: Function
    name: str  # lasts for as long as the statement that it changes
    position: int  # of the node in a walk of the file
    lines: range  # of the node, counted from the start of the function
    text: str
    drops_check: bool


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def change(node: ast.AST) -> bool:
    """Weaken the node in place, if it is of a kind that can be."""
    if isinstance(node, ast.Expr) and re.match(r"[\w.]*require\w*\(", ast.unparse(node)):
        node.value = ast.Constant(None)
    elif isinstance(node, ast.Attribute) and node.attr in NAMES and isinstance(node.ctx, ast.Load):
        node.attr = NAMES[node.attr]
    elif isinstance(node, ast.Call) and getattr(node.func, "id", None) in NAMES:
        node.func = ast.Name(NAMES[node.func.id], ast.Load())
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in OPERATORS:
        node.op = OPERATORS[type(node.op)]()
    elif isinstance(node, ast.Compare) and any(type(op) in OPERATORS for op in node.ops):
        node.ops = [OPERATORS.get(type(op), type(op))() for op in node.ops]
    else:
        return False
    return True


def _functions(file: Path, tree: ast.Module) -> Iterator[tuple[Function, ast.FunctionDef]]:
    source = file.read_text("utf-8").splitlines()
    for top in tree.body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef):
                name = node.name if node is top else f"{top.name}.{node.name}"
                version = digest(name, source[node.lineno - 1 : node.end_lineno])
                yield Function(file, name, range(node.lineno, node.end_lineno + 1), version), node


def functions(file: Path) -> list[Function]:
    return [function for function, _ in _functions(file, ast.parse(file.read_text("utf-8")))]


def _in_context(node: ast.AST, context: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node, with the largest expression around it that is a part of one statement."""
    yield node, context
    for child in ast.iter_child_nodes(node):
        is_top = isinstance(child, ast.stmt) or isinstance(node, ast.stmt)
        yield from _in_context(child, child if is_top else context)


def mutants(file: Path) -> Iterator[Mutant]:
    tree = ast.parse(file.read_text("utf-8"))
    positions = {node: i for i, node in enumerate(ast.walk(tree))}
    for function, definition in _functions(file, tree):
        seen = Counter[str]()
        for node, context in _in_context(definition, definition):
            changed = type(node)(**vars(node))
            if not change(changed):
                continue
            drops_check = isinstance(node, ast.Expr)
            before, after = ast.unparse(node), ast.unparse(changed)
            text = f"without {before}" if drops_check else f"{before}  ->  {after}"
            name = digest(function.place, ast.unparse(context), text)
            seen[name] += 1
            start = function.lines.start
            lines = range(node.lineno - start, node.end_lineno + 1 - start)
            name = digest(name, seen[name])
            yield Mutant(function, name, positions[node], lines, text, drops_check)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def compiled(mutant: Mutant) -> list[CodeType]:
    """The code of the changed function, and of the named functions inside it."""
    file = mutant.function.file
    tree = ast.parse(file.read_text("utf-8"))
    change(list(ast.walk(tree))[mutant.position])
    module = compile(ast.fix_missing_locations(tree), str(file), "exec")
    outer = next(code for code in _codes(module) if code.co_qualname == mutant.function.name)
    return [code for code in _codes(outer) if code.co_name.isidentifier()]
