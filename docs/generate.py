"""Rewrites the parts of the manual that come from the certificates and the source.

Each lies between two comment lines in its page. A test fails if one is out of date.
"""

import ast
import json
import runpy
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from gmpy2 import mpq

from rigorous_calib._api.claims_file import Entry, read_claims
from rigorous_calib._api.numbers import vector
from rigorous_calib._api.witnesses import Witness
from rigorous_calib._coq.export import RULES as COQ_RULES
from rigorous_calib._format.files import examine
from rigorous_calib._trusted.checker.facts import Facts
from rigorous_calib._trusted.claims.bound import read_range
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.paper.statements.conditions import PROPERTIES
from rigorous_calib._trusted.pointwise.boxes import leaves
from rigorous_calib._trusted.pointwise.model import expected, model_for

ROOT = Path(__file__).parents[1]
ATLAS = runpy.run_path(str(ROOT / "docs/atlas.py"))
TRUSTED = ROOT / "rigorous_calib/_trusted"
# Each tier after the core is the folder of its name.
TIERS = {
    "core": "reads the file, and checks a cover or a witness on the graph that it holds",
    "expansion": "shows that this graph is the loss, which is defined and bounded below",
    "words": "prints the loss and the statement that were checked",
    "refinement": "refines a cover step by step, and forgets what no later step needs",
    "workers": "takes facts from other processes; only with `--jobs` or a cluster",
    "rewrites": "identities that lead from the loss to another graph of it",
    "calculus": "derivatives, kinks and convexity in one variable",
    "claims": "bounds on a range of eps, delta_binary, curves and risk bounds",
    "separable": "bounds whose cost is free of K",
    "inequalities": "signs and inequalities in a few variables",
    "spelling": "another formula of the same function, in the place of the loss",
    "theorems": "reductions to those, for claims with no slack",
    "targets": "other costs, decoders and numbers of scores; moves of the scores",
    "families": "claims for every value of a parameter",
    "paper": "the paper's conditions",
}


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def _witness(known: Facts, eps: str) -> str:
    found = Witness.best(known, mpq(eps))
    if found is None:
        return ""
    ray = f" + r {vector(found.direction, found.counts)}" if found.direction else ""
    return f"p = {vector(found.p, found.counts)}, s = {vector(found.scores, found.counts)}{ray}"


def _result(entry: Entry) -> tuple[str, str, str]:
    """The statement, the verdict and the witness, from a certificate that has just been checked."""
    data = (ROOT / "certificates" / f"{entry.name}.json").read_bytes()
    checked, checker = examine(data)
    stated, known = checked.statement, checker.facts
    classes = "every K" if stated["classes"] == "all" else f"K = {stated['classes']}"
    steps = {step["rule"]: step for step in json.loads(data)["proof"]}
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
        witness = _witness(known, stated["eps"]) if entry.kind == "delta_max" else ""
        return f"`{checked.conclusion}`, {classes}", "proved", witness
    words = f"`{entry.arguments['claim']}`"
    if "eps" in stated and (ends := read_range(stated["eps"])) != (0, 1):
        words += f" on [{ends[0]}, {ends[1]}]"
    if not stated["claim"].startswith("condition"):
        words += f", {classes}"
    witness = ""
    if "failure" in stated:
        sides = checked.conclusion.splitlines()[1].removesuffix(" <= the claimed bound.")
        witness = f"{sides.rstrip('.')}; {_witness(known, stated['failure']['eps'])}"
    return words, checked.verdict, witness


def results() -> Iterator[str]:
    entries = read_claims(ROOT / "certificates/claims.toml")
    of_paper = (entry for entry in entries if not entry.source.startswith(ATLAS["PREFIX"]))
    for source, group in groupby(of_paper, lambda entry: entry.source):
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


def _tier(file: Path) -> str:
    folder = file.relative_to(TRUSTED).parts[0]
    return folder if folder in TIERS else "core"


@cache
def _imported(file: Path) -> set[Path]:
    found = set()
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            home = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            paths = [home, *(home / alias.name for alias in node.names)]
            found |= {x.with_suffix(".py") for x in paths if x.with_suffix(".py").exists()}
    return found


def tiers_under(file: Path) -> list[str]:
    """Those of the file, and of all that it imports."""
    seen, pending = {file}, [file]
    while pending:
        new = _imported(pending.pop()) - seen
        seen |= new
        pending += new
    return [tier for tier in TIERS if tier in map(_tier, seen)]


def tier_lines() -> dict[str, int]:
    counts = dict.fromkeys(TIERS, 0)
    for file in TRUSTED.rglob("*.py"):
        counts[_tier(file)] += _code_lines(file)
    return counts


def _about(lines: int) -> int:
    return -(-lines // 50) * 50


def tiers_file() -> str:
    """What `verify` knows of the tiers."""
    table = {"lines": {tier: _about(n) for tier, n in tier_lines().items()}}
    for kind in ("rules", "statements"):
        files = sorted(TRUSTED.glob(f"*/{kind}/[a-z]*.py"), key=lambda file: file.stem)
        table[kind] = {file.stem: tiers_under(file) for file in files}
    parts = (
        f' "{name}": {{\n'
        + ",\n".join(f'  "{k}": {json.dumps(x)}' for k, x in part.items())
        + "\n }"
        for name, part in table.items()
    )
    targets = json.dumps(tiers_under(TRUSTED / "targets/model.py"))
    return "{\n" + ",\n".join([*parts, f' "targets": {targets}']) + "\n}\n"


def trusted_lines() -> Iterator[str]:
    yield from (_row("tier", "job", "its rules", "lines"), "|---" * 4 + "|")
    for tier, count in tier_lines().items():
        files = sorted(TRUSTED.glob("*/rules/[a-z]*.py"), key=lambda file: file.stem)
        rules = ", ".join(f"`{file.stem}`" for file in files if _tier(file) == tier)
        yield _row(tier, TIERS[tier], rules, _about(count))


def example() -> Iterator[str]:
    data = (ROOT / "docs/example.json").read_bytes()
    known = examine(data)[1].facts
    (cover,) = known.every(Cover)
    (root,) = next(step for step in json.loads(data)["proof"] if step["rule"] == "cover")["roots"]
    model, wrong = model_for(known, (1, 1, 1), "scores"), cover.listed[1][0]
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
        for box, leaf in leaves(model.box(1), tree):
            sides = (f"x{a} − x{b} in {box.difference(a, b)}" for a, b in box.pairs)
            bound = model.risk.on_box(p, box, model.risk.numbers(leaf, box))
            yield _row(vector(p), ", ".join(sides), bound)


def exports() -> Iterator[str]:
    """From the last run of benchmarks/exports.py, which is too slow for a test."""
    outcomes = json.loads((ROOT / "benchmarks/exports.json").read_bytes())
    sizes = {name: x for name, x in outcomes.items() if isinstance(x, int)}
    files = (ROOT / "certificates" / f"{name}.json" for name in sizes)
    proofs = (json.loads(file.read_bytes())["proof"] for file in files if file.exists())
    others = {step["rule"] for proof in proofs for step in proof} - set(COQ_RULES)
    groups = {"have a Coq proof": COQ_RULES, "are replaced or left out in some exports": others}
    for about, rules in groups.items():
        yield f"- These rules {about}: {', '.join(f'`{rule}`' for rule in sorted(rules))}."
    atlas = [sum(name.startswith("atlas-") for name in names) for names in (sizes, outcomes)]
    yield (
        f"- Of {len(outcomes)} stored certificates, {len(sizes)} export: {atlas[0]} of the "
        f"{atlas[1]} in [the atlas](../atlas.md), and {len(sizes) - atlas[0]} of the "
        f"{len(outcomes) - atlas[1]} on [the paper](../paper.md). "
        f"{sum(size > 500 for size in sizes.values())} of the files are over 500 kB."
    )


def what_is_trusted() -> Iterator[str]:
    yield from trusted_lines()
    yield "\n## What Coq checks\n"
    yield (
        "A certificate that [exports to Coq](../coq.md) needs none of the above, but only Coq's "
        "kernel and the definitions at the top of its file.\n"
    )
    yield from exports()


GENERATED: dict[str, Callable[[], Iterator[str]]] = {
    "paper.md": results,
    "atlas.md": ATLAS["tables"],
    "rules/README.md": what_is_trusted,
    "certificate-example.md": example,
}


def rewritten(name: str) -> str:
    start, end = "<!-- docs/generate.py writes from here -->", "<!-- to here -->"
    before, rest = (ROOT / "docs" / name).read_text("utf-8").split(start)
    body = "\n".join(GENERATED[name]()).strip()
    return f"{before}{start}\n\n{body}\n\n{end}{rest.split(end)[1]}"


if __name__ == "__main__":
    (ROOT / "rigorous_calib/_format/tiers.json").write_text(tiers_file(), "utf-8")
    ATLAS["refresh"]()
    for name in GENERATED:
        (ROOT / "docs" / name).write_text(rewritten(name), "utf-8")
