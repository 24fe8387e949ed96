"""Changes the trusted code in one place at a time, and lists the changes that no test notices.

Usage: mutants.py [PATTERN for the files]. The whole takes 20 minutes. A survivor needs a test if
it could accept a false statement. Many only reject more, or give the same result.
"""

import ast
import gc
import multiprocessing
import os
import pkgutil
import re
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from rigorous_calib import _trusted

ROOT = Path(__file__).parents[1]
TESTS = """intervals formulas pointwise cover rewrites calculus claims separable inequalities
theorems paper format checker"""
SLOW = ["checker/test_fuzz.py", "checker/test_soundness.py"]
NAMES = {"lo": "hi", "hi": "lo", "min": "max", "max": "min", "all": "any", "any": "all"}
OPERATORS = {
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Lt: ast.LtE,
    ast.Gt: ast.GtE,
}
Place = tuple[str, str]  # a file, and the qualified name of a function


class Mutant(NamedTuple):
    place: Place
    position: int  # of the node in a walk of the file


def change(node: ast.AST) -> bool:
    """Weaken the node in place, if it is of a kind that can be."""
    if isinstance(node, ast.Expr) and re.match(r"[\w.]*require\w*\(", ast.unparse(node)):
        node.value = ast.Constant(None)
    elif isinstance(node, ast.Attribute) and node.attr in NAMES and isinstance(node.ctx, ast.Load):
        node.attr = NAMES[node.attr]
    elif isinstance(node, ast.Call) and getattr(node.func, "id", None) in NAMES:
        node.func.id = NAMES[node.func.id]
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in OPERATORS:
        node.op = OPERATORS[type(node.op)]()
    elif isinstance(node, ast.Compare) and any(type(op) in OPERATORS for op in node.ops):
        node.ops = [OPERATORS.get(type(op), type(op))() for op in node.ops]
    else:
        return False
    return True


def mutants(file: Path) -> Iterator[Mutant]:
    tree = ast.parse(file.read_text("utf-8"))
    positions = {node: i for i, node in enumerate(ast.walk(tree))}
    for top in tree.body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(function, ast.FunctionDef):
                name = function.name if function is top else f"{top.name}.{function.name}"
                for node in list(ast.walk(function)):
                    if change(node):
                        yield Mutant((str(file), name), positions[node])


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def passes(item: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(item, log=False))


def coverage() -> dict[Place, list[int]]:
    """The tests that call each function, the quickest first."""
    found = defaultdict(list)
    for number, item in enumerate(ITEMS):
        called, start = set(), time.process_time()
        sys.settrace(lambda frame, *_, called=called: called.add(frame.f_code))
        if not passes(item):
            raise SystemExit(f"{item.nodeid} fails already")
        sys.settrace(None)
        for code in called:
            found[code.co_filename, code.co_qualname].append((time.process_time() - start, number))
    return {place: [number for _, number in sorted(tests)] for place, tests in found.items()}


def survives(mutant: Mutant) -> bool:
    tree = ast.parse(Path(mutant.place[0]).read_text("utf-8"))
    node = list(ast.walk(tree))[mutant.position]
    before = ast.unparse(node)
    change(node)
    if child := os.fork():
        if survived := os.waitpid(child, 0)[1] == 0:
            file = Path(mutant.place[0]).relative_to(ROOT)
            print(f"{file}:{node.lineno}: {before[:90]}  ->  {ast.unparse(node)[:90]}", flush=True)
        return survived
    try:
        signal.alarm(60)
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
        module = compile(ast.fix_missing_locations(tree), mutant.place[0], "exec")
        changed = next(x for x in codes(module) if x.co_qualname == mutant.place[1])
        FUNCTIONS[mutant.place].__code__ = changed
        os._exit(not all(passes(ITEMS[n]) for n in COVERAGE.get(mutant.place, [])))
    finally:
        os._exit(1)


# Filled once and inherited by the forks, so that no mutant pays for imports or collection.
ITEMS: list[pytest.Item] = []
FUNCTIONS: dict[Place, FunctionType] = {}
COVERAGE: dict[Place, list[int]] = {}


class Plugin:
    def pytest_runtestloop(self, session: Any) -> bool:
        ITEMS.extend(session.items)
        for module in pkgutil.walk_packages(_trusted.__path__, f"{_trusted.__name__}."):
            import_module(module.name)
        functions = (x for x in gc.get_objects() if isinstance(x, FunctionType))
        FUNCTIONS.update({(x.__code__.co_filename, x.__code__.co_qualname): x for x in functions})
        fork = multiprocessing.get_context("fork")
        with fork.Pool(1) as pool:
            COVERAGE.update(pool.apply(coverage))
        files = sorted(Path(_trusted.__path__[0]).rglob("*.py"))
        chosen = [m for f in files if re.search("".join(sys.argv[1:]), str(f)) for m in mutants(f)]
        with fork.Pool() as pool:
            print(f"{sum(pool.imap(survives, chosen))} of {len(chosen)} mutants survived")
        return True


if __name__ == "__main__":
    tests = [str(ROOT / "tests" / folder) for folder in TESTS.split()]
    tests += [f"--ignore={ROOT / 'tests' / file}" for file in SLOW]
    pytest.main([*tests, "-q", "-s", "--tb=no", "-p", "no:cacheprovider"], [Plugin()])
