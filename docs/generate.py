"""Rewrites the parts of the manual that come from the certificates and the source.

Each lies between two comment lines in its page. A test fails if one is out of date.
"""

import ast
import json
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from gmpy2 import mpq

from rigorous_calib._api.claims_file import Entry, read_claims
from rigorous_calib._api.enclosure import Witness
from rigorous_calib._api.numbers import vector
from rigorous_calib._search.draft import Draft
from rigorous_calib._trusted import certificate
from rigorous_calib._trusted.claims.bound import read_range
from rigorous_calib._trusted.paper.statements.conditions import PROPERTIES
from rigorous_calib._trusted.pointwise.boxes import leaves
from rigorous_calib._trusted.pointwise.model import expected

ROOT = Path(__file__).parents[1]
# Each file counts towards the first part that matches it.
PARTS = {
    "signs, and the exact rules": r"signs/|exact/|conditions|rules/(?!sep|adm|at|bi|co[mv]|re|wi)",
    "separable losses": "separable",
    "claims, curves and risk bounds": r"claims/|rules/compare|statements/(claim|curve|risk)",
    "boxes, cells and enclosures": "checker/",
    "formulas": "formulas/",
    "intervals": "intervals/",
    "reading the file and the problem": "",
}


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def _witness(draft: Draft, eps: str) -> str:
    found = Witness.best(draft, mpq(eps))
    if found is None:
        return ""
    ray = f" + r {vector(found.direction, found.counts)}" if found.direction else ""
    return f"p = {vector(found.p, found.counts)}, s = {vector(found.scores, found.counts)}{ray}"


def _result(entry: Entry) -> tuple[str, str, str]:
    """The statement, the verdict and the witness, from a certificate that has just been checked."""
    data = (ROOT / "certificates" / f"{entry.name}.json").read_bytes()
    checked, known = certificate.examine(data)
    stated, draft = checked.statement, Draft(known, json.loads(data)["proof"])
    classes = "every K" if stated["classes"] == "all" else f"K = {stated['classes']}"
    steps = {step["rule"]: step for step in draft.steps}
    if entry.kind == "conditions":
        (name,) = entry.expect
        shown = [line for line in checked.conclusion.splitlines()[1:] if line.startswith("Conj")]
        witness = "Conjecture 5.15 is false" if shown and name == "condition7" else ""
        if witness:
            tie = steps["against_condition7"]
            witness += f": p = ({tie['p']}, 0), a tie at {tie['level']}"
        elif name in ("condition3", "condition4"):
            wanted = "3.9" if name == "condition3" else "zeta"
            witness = next(x for x in checked.conclusion.splitlines() if wanted in x).rstrip(".")
        return PROPERTIES[name], stated["verdicts"][name], witness
    if entry.kind != "prove":
        witness = _witness(draft, stated["eps"]) if entry.kind == "delta_max" else ""
        return f"`{checked.conclusion}`, {classes}", "proved", witness
    words = f"`{entry.arguments['claim']}`"
    if "eps" in stated and (ends := read_range(stated["eps"])) != (0, 1):
        words += f" on [{ends[0]}, {ends[1]}]"
    if not stated["claim"].startswith("condition"):
        words += f", {classes}"
    witness = ""
    if "failure" in stated:
        sides = checked.conclusion.splitlines()[1].removesuffix(" <= the claimed bound.")
        witness = f"{sides.rstrip('.')}; {_witness(draft, stated['failure']['eps'])}"
    return words, checked.verdict, witness


def results() -> Iterator[str]:
    for source, group in groupby(
        read_claims(ROOT / "certificates/claims.toml"), lambda e: e.source
    ):
        yield from (
            f"## {source}",
            "",
            _row("loss", "statement", "verdict", "witness", "note", "file"),
        )
        yield "|---" * 6 + "|"
        for entry in group:
            scores = f" on `{entry.arguments['scores']}`" if "scores" in entry.arguments else ""
            link = f"[json](../certificates/{entry.name}.json)"
            yield _row(f"`{entry.arguments['loss']}`{scores}", *_result(entry), entry.note, link)
        yield ""


def _code_lines(file: Path) -> int:
    text = file.read_text("utf-8")
    skipped = {
        line
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for line in range(node.lineno, node.end_lineno + 1)
    }
    lines = (x.strip() for n, x in enumerate(text.splitlines(), 1) if n not in skipped)
    return sum(bool(x) and not x.startswith("#") for x in lines)


def trusted_lines() -> Iterator[str]:
    folder, counts = ROOT / "rigorous_calib/_trusted", dict.fromkeys(reversed(PARTS), 0)
    for file in folder.rglob("*.py"):
        name = file.relative_to(folder).as_posix()
        counts[next(part for part in PARTS if re.search(PARTS[part], name))] += _code_lines(file)
    yield from (_row("part of `_trusted`", "lines, to the nearest 50"), "|---|---|")
    for part, count in [*counts.items(), ("**all**", sum(counts.values()))]:
        yield _row(part, round(count / 50) * 50)


def example() -> Iterator[str]:
    data = (ROOT / "docs/example.json").read_bytes()
    cover = certificate.examine(data)[1].cover[0]
    (root,) = json.loads(data)["proof"][1]["roots"]
    model, wrong = cover.model, cover.wrong[1]
    yield from ("## The cells", "", _row("leaf", "costs c", "vertex v", "g(v)", "g(v) − v·c"))
    yield "|---" * 5 + "|"
    witnesses = [entry for entry in root["cells"] if "cut" not in entry]
    for (number, leaf), entry in zip(cover.leaves.items(), witnesses, strict=True):
        costs = model.costs(model.witness(entry))
        for i, v in enumerate(leaf.cell.vertices):
            head = (number, vector(costs)) if i == 0 else ("", "")
            yield _row(*head, vector(v), wrong[v], wrong[v] - expected(costs, v))
    yield from ("", "## The boxes", "", _row("vertex", "box", "bound on G₁"), "|---" * 3 + "|")
    for coordinates, tree in root["vertices"]:
        p = model.distribution(coordinates)
        for box, numbers in leaves(model.box(1), tree):
            sides = (f"x{a} − x{b} in {box.difference(a, b)}" for a, b in box.pairs)
            bound = model.risk.on_box(p, box, list(map(mpq, numbers)))
            yield _row(vector(p), ", ".join(sides), bound)


GENERATED: dict[str, Callable[[], Iterator[str]]] = {
    "paper.md": results,
    "rules/README.md": trusted_lines,
    "certificate-example.md": example,
}


def rewritten(name: str) -> str:
    start, end = "<!-- docs/generate.py writes from here -->", "<!-- to here -->"
    before, rest = (ROOT / "docs" / name).read_text("utf-8").split(start)
    body = "\n".join(GENERATED[name]()).strip()
    return f"{before}{start}\n\n{body}\n\n{end}{rest.split(end)[1]}"


if __name__ == "__main__":
    for name in GENERATED:
        (ROOT / "docs" / name).write_text(rewritten(name), "utf-8")
