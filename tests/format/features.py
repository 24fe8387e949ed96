"""What a certificate of format 2 uses, as a set of names such as "gain.near.mean"."""

import re

FORMULAS = {"loss", "bound", "shape", "given", "score", "origin", "stretch", "constant"}
BOXES = {"least", "domain", "wrong", "right", "subgradient", "cases"}
# Under these keys, the file's author chooses the keys.
NAMED = {"slopes", "levels", "parameters", "holds_on"}


def in_formula(formula):
    if type(formula) is list:
        yield f"formula={formula[0]}"
        for part in formula[1:]:
            yield from in_formula(part) if type(part) is list else ()


def in_boxes(value):
    """The keys of cuts, leaves and cases, whichever rule holds the tree."""
    for entry in value if type(value) is list else ():
        yield from in_boxes(entry)
    if type(value) is dict:
        yield from (f"boxes.{key}" for key in value)
        yield from in_boxes(value.get("cases"))


def in_value(path, value):
    """The paths of keys, and the words and nulls at their ends."""
    if type(value) is dict:
        for key, inner in value.items():
            yield from in_key(path, key, inner)
    elif type(value) is list:
        for entry in value:
            yield from in_value(path, entry)
    elif value is None or (type(value) is str and not re.fullmatch(r"[-0-9/]+", value)):
        yield f"{path}={value or 'null'}"


def in_key(path, key, value):
    rule = path.split(".")[0]
    yield f"{path}.{key}"
    if key in FORMULAS and rule != "decoupled":
        yield from in_formula(value)
    elif key == "decoder":
        yield from (x for formula in value for x in in_formula(formula))
    elif key == "nodes":
        yield from (f"atom={node[0]}" for node in value)
    elif key == "rewrites":
        yield from (f"identity={entry[0]}" for entry in value)
    elif key == "view":
        yield f"view={value}"
    elif key == "read_as":
        yield from (f"reading={phrase}" for phrase in value.split("; "))
    elif key == "steps":
        yield from in_steps(value)
    elif key == "vertices":
        yield from in_boxes([proof for _, proof in value])
    elif key == "weights":
        yield from (f"fact={re.sub('[0-9]+', 'n', name)}" for named in value for name in named)
    elif key in ("proof", "proofs"):
        yield from (f"{path}.{key}.{name}" for name in value if type(value) is dict)
        yield from in_value("inequality", [*value.values()] if type(value) is dict else value)
    elif key in BOXES and not rule.startswith("separable") and f"{path}.{key}" != "at.right":
        yield from in_boxes(value)
    elif key not in NAMED and (key != "values" or rule == "conditions"):
        yield from in_value(f"{path}.{key}", value)


def in_steps(steps):
    for step in steps:
        yield f"rule={step['rule']}"
        yield from in_value(step["rule"], step)


def features(document):
    statement = document["statement"]
    kind = statement["kind"] + " family" * ("parameters" in statement)
    found = {f"kind={kind}", *in_value(kind, statement), *in_steps(document["proof"])}
    found |= {f"scores.{key}" for key in statement["scores"]}
    if "verdict" in statement:
        found.add(f"{kind}: {statement['claim']} {statement['verdict']}")
    return found
