"""Tries to prove false statements with changed proofs, and to crash on odd proofs of true ones."""

import copy
import io
import json
import random
import re
import tempfile
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

import rigorous_calib as rc
from rigorous_calib._coq.errors import Unexportable
from rigorous_calib._coq.export import coq_text
from rigorous_calib._format.files import examine
from rigorous_calib._format.graphs import Recorder, counts_in, views_in, written
from rigorous_calib._format.long_proofs import LongProof, reading_in_pieces
from rigorous_calib._format.outline import Outline
from rigorous_calib._trusted.checker.checker import FORMAT, Checker, compact, rejecting
from rigorous_calib._trusted.checker.conclusion import problem_of
from rigorous_calib._trusted.errors import InputError, Rejected

from .false_statements import false_statements

ROOT = Path(__file__).parents[2]
FOLDERS = ("tests/explain/certificates", "certificates", "tests/released")
ODD = [None, True, 0, 1, 2, -1, 10**30, 0.5, [], {}, [[]], [{}], "", "all", "inf", "y", "1/0"]
ODD += ["9" * 900, "\ud800", "0", "1", "-1"]


@cache
def stored(most_bytes):
    files = sorted(file for folder in FOLDERS for file in (ROOT / folder).rglob("*.json"))
    return [json.loads(file.read_bytes()) for file in files if file.stat().st_size <= most_bytes]


def rules_of(steps):
    return {x for step in steps for x in (step["rule"], *rules_of(step.get("steps", ())))}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def _is_rational(value):
    return isinstance(value, str) and re.fullmatch(r"-?\d+(/[1-9]\d*)?", value)


def _change_steps(proof, other, draw):
    lists = [proof, *(x[key] for x, key in places(proof) if key == "steps")]
    steps = draw.choice([x for x in lists if isinstance(x, list)])
    move, i = draw.randrange(4), draw.randint(0, len(steps))
    if move == 0 or not steps:
        steps[i:i] = copy.deepcopy(other[draw.randrange(len(other)) :][: draw.randint(1, 9)])
    elif move == 1:
        steps.insert(i, copy.deepcopy(draw.choice(steps)))
    else:
        step = steps.pop(draw.randrange(len(steps)))
        steps[i:i] = [step] * (move == 2)


def mutate(proof, other, draw):
    """Changes the proof in one place, perhaps with a part of the other proof."""
    part = draw.choice(proof) if proof else None
    if draw.random() < 0.25 or not (part and isinstance(part, dict)):
        _change_steps(proof, other, draw)
    else:
        _change_value(part, [*other, *proof], draw)


def _change_value(part, other, draw):
    spots = list(places(part)) if draw.random() < 0.6 else [(part, key) for key in part]
    parent, key = draw.choice(spots)
    value, move = parent[key], draw.randrange(10)
    if move < 5 and _is_rational(value):
        x, hair = Fraction(value), Fraction(draw.choice([-1, 1]), draw.choice([4, 1000, 10**9]))
        parent[key] = str(draw.choice([-x, 2 * x, x / 2, 0, x + hair, x * (1 + hair)]))
    elif move < 5 and type(value) is int:
        parent[key] = value + draw.choice([-1, 1])
    elif move < 5 and isinstance(value, list) and value:
        i, j = draw.randrange(len(value)), draw.randrange(len(value))
        value[i : i + 1] = copy.deepcopy(draw.choice([[], [value[j]], [value[i], value[j]]]))
    elif move < 7:
        donors = [x[k] for x, k in places(other) if k == key and x is not parent]
        parent[key] = copy.deepcopy(draw.choice(donors or ODD))
    elif move == 7:
        del parent[key]
    elif move == 8 and isinstance(parent, dict):
        donor, name = draw.choice([(x, k) for x, k in places(other) if isinstance(x, dict)])
        parent[name] = copy.deepcopy(donor[name])
    else:
        parent[key] = copy.deepcopy(draw.choice(ODD))


def adapted(proof, old, new):
    """Where the proof repeats a part of its own statement, it now has the new one's."""

    def bound(stated):
        is_rate = stated["kind"] == "rate"
        return ["*", stated["lower"], stated["shape"]] if is_rate else stated.get("bound")

    keys = ("lower", "eps", "classes", "parameters")
    pairs = [(old.get(key), new.get(key), key) for key in keys] + [(bound(old), bound(new), None)]
    pairs += [(old.get("lower"), new.get("lower"), "constant")]
    proof = copy.deepcopy(proof)
    for parent, key in list(places(proof)):
        for before, after, name in pairs:
            if None not in (before, after) and parent[key] == before and name in (None, key):
                parent[key] = copy.deepcopy(after)
    return proof


def _graphs(problem, step):
    with suppress(Rejected), rejecting():
        return [
            written(problem, counts_in(step, problem), x, Recorder).step for x in views_in(step)
        ]
    return []


def passing_steps(stated, steps):
    """As a forger would, this writes the graphs of the new loss, and leaves out what is refused."""
    with rejecting():
        checker = Checker(problem_of(stated))
    for step in steps:
        graphs = map(compact, _graphs(checker.facts.problem, step))
        for text in (*(x for x in graphs if x not in checker.steps), compact(step)):
            with suppress(Rejected):
                checker = checker.after(text)
    return checker


class Failure(AssertionError):
    """Its arguments are what went wrong, and the input."""


def _refusal(call, error, document):
    try:
        call()
    except error as reason:
        return str(reason)
    except Exception as crash:
        raise Failure(f"a crash: {crash!r}", compact(document)) from crash
    raise Failure("A FALSE STATEMENT PASSED", compact(document))


def in_pieces(data):
    with reading_in_pieces():
        return LongProof(Outline(io.BytesIO(data), piece=200)).checked()


def require_rejected(document, folder, counts, everywhere):
    file, coq = folder / "file.json", folder / "file.v"
    file.write_text(compact(document))
    reason = _refusal(lambda: rc.verify(file), Rejected, document)
    counts["rejected by verify"] += 1
    counts["of those, by the catch-all for exceptions"] += "checking stopped" in reason
    if everywhere:
        _refusal(lambda: rc.explain(file), Rejected, document)
        _refusal(lambda: rc.export(file, coq), Rejected, document)
        _refusal(lambda: rc.delta_max("softmax", 3, "1/4", resume=file), InputError, document)
        _refusal(lambda: in_pieces(file.read_bytes()), Rejected, document)
        counts["also by explain, export, resume and the reader of long files"] += 1


def _neighbours(documents, document):
    loss = document["statement"]["loss"]
    return [x for x in documents if x["statement"]["loss"] == loss]


def false_round(document, documents, draw, folder, counts):
    candidates = false_statements(document["statement"], draw)
    if not candidates:
        return
    name, false = draw.choice(candidates)
    near = _neighbours(documents, document)
    source = draw.choice([document, document, draw.choice(near), draw.choice(documents)])
    proof = adapted(source["proof"], source["statement"], draw.choice([false, source["statement"]]))
    for _ in range(draw.randint(0, 3)):
        mutate(proof, draw.choice(draw.choice([near, documents]))["proof"], draw)
    counts[f"false statements: {name.replace('_', ' ')}"] += 1
    changed = {"format": source["format"], "statement": false, "proof": proof}
    require_rejected(changed, folder, counts, everywhere=draw.random() < 0.1)
    if source["format"] == FORMAT:
        with suppress(Rejected):
            checker = passing_steps(false, proof)
            forged = changed | {"proof": list(map(json.loads, checker.steps))}
            _refusal(lambda: checker.conclude(false), Rejected, forged)
            counts["rejected again with new graphs, and only the steps that pass"] += 1


def statement_round(document, documents, draw, folder, counts):
    """The statement itself is damaged. It may then be true, but must be read as it stands."""
    changed = copy.deepcopy(document)
    _change_value(changed["statement"], [x["statement"] for x in draw.sample(documents, 9)], draw)
    _shown_or_rejected(changed, folder, counts, "damaged statements")


def true_round(document, documents, draw, folder, counts):
    proof = copy.deepcopy(document["proof"])
    for _ in range(draw.randint(1, 3)):
        mutate(proof, draw.choice(_neighbours(documents, document))["proof"], draw)
    if document["format"] == FORMAT:
        steps = passing_steps(document["statement"], proof + document["proof"] * draw.randint(0, 1))
        proof = list(map(json.loads, steps.steps))
    _shown_or_rejected(document | {"proof": proof}, folder, counts, "odd proofs of true statements")


def bytes_round(document, documents, draw, folder, counts):
    """The reader of long files passes nothing that the plain one rejects."""
    data = compact(document).encode()
    marks = [x.start() for x in re.finditer(rb"[][{},]", data)]
    start = draw.choice(marks) + draw.randint(0, 1)
    noise = draw.choice([b"", b",", b"]", b"[", b" ", b"[]", b'"', b"\xff", b'"cells":[],'])
    data = data[:start] + noise + data[start + draw.choice([0, 0, 1]) :]
    counts["damaged bytes"] += 1
    with suppress(Rejected):
        checked = in_pieces(data)
        try:
            assert checked == examine(data)[0]
        except (Rejected, AssertionError) as reason:
            raise Failure("THE TWO READERS DIFFER", ascii(data)) from reason


def _shown_or_rejected(document, folder, counts, name):
    file = folder / "file.json"
    file.write_text(compact(document))
    counts[name] += 1
    try:
        with suppress(Rejected):
            checked, checker = examine(file.read_bytes())
            assert checked.statement == document["statement"] and repr(checked)
            counts[f"{name} that pass, and are explained and exported"] += 1
            try:
                explained = rc.explain(file)
                assert str(explained) and explained.to_latex()
                with suppress(Unexportable):
                    coq_text(checked, checker)
            except Rejected as late:
                raise AssertionError(f"verify passed it, but then: {late}") from late
    except Exception as crash:
        raise Failure(f"a crash: {crash!r}", compact(document)) from crash


def fuzz(seed, most_bytes, counts: Counter):
    """One round. A rare rule is drawn as often as a common one."""
    draw, documents = random.Random(seed), stored(most_bytes)
    rule = draw.choice(sorted(set().union(*(rules_of(x["proof"]) for x in documents))))
    document = draw.choice([x for x in documents if rule in rules_of(x["proof"])])
    document = draw.choice([document, draw.choice(documents)])
    (play,) = draw.choices([false_round, statement_round, true_round, bytes_round], [12, 4, 3, 1])
    with tempfile.TemporaryDirectory() as folder:
        play(document, documents, draw, Path(folder), counts)
