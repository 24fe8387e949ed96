"""Statements that are false if a stored one is true. Each function says why."""

from fractions import Fraction
from itertools import combinations

HAIR = Fraction(1, 10**12)
FLIPPED = {"proved": "refuted", "refuted": "proved"}
FALSIFIERS = []


def falsifier(function):
    FALSIFIERS.append(function)
    return function


def without(statement, *keys):
    return {key: x for key, x in statement.items() if key not in keys}


def ends(holder):
    return [
        None if holder.get(x) in (None, "inf") else Fraction(holder[x]) for x in ("lower", "upper")
    ]


def outside(holder):
    lower, upper = ends(holder)
    if upper is not None:
        yield holder | {"lower": str(upper + HAIR), "upper": None}
    if lower is not None:
        yield holder | {"lower": "0" if "shape" in holder else None, "upper": str(lower - HAIR)}


def is_enclosure(stated):
    return stated["kind"] in ("delta_max", "delta_binary", "rate")


def implies_calibration(stated):
    """Every stored shape is positive."""
    if stated["kind"] == "rate":
        return ends(stated)[0] > 0
    return (stated.get("claim"), stated.get("verdict")) == ("calibrated", "proved")


@falsifier
def overstated(stated, draw):
    """The two enclosures do not meet."""
    if is_enclosure(stated):
        yield from outside(without(stated, "positive"))
    for name, holder in stated.get("values", {}).items():
        yield from (stated | {"values": {name: x}} for x in outside(holder))
    if stated["kind"] == "curve" and "upper" in stated:
        eps, value = stated["upper"][-1]
        yield stated | {"lower": [["0", "0"], [eps, str(Fraction(value) + HAIR)]]}


@falsifier
def too_low_a_risk(stated, draw):
    """Some scores have a regret of eps or more, and an excess risk near delta_max(eps)."""
    if stated["kind"] == "delta_max" and "at" not in stated and stated["upper"] is not None:
        problem = without(stated, "eps", "lower", "upper", "positive")
        excess, upper = ends(stated)[1] + HAIR, Fraction(stated["eps"]) - HAIR
        yield problem | {"kind": "risk", "excess": str(excess), "upper": str(upper)}


@falsifier
def flipped(stated, draw):
    """A claim is not both true and false."""
    for name, verdict in stated.get("verdicts", {}).items():
        yield stated | {"verdicts": {name: FLIPPED[verdict]}}
    if stated.get("verdict") not in FLIPPED:
        return
    other = without(stated, "failure", "holds_on") | {"verdict": FLIPPED[stated["verdict"]]}
    if stated["verdict"] == "proved" and not stated["claim"].startswith("condition"):
        classes = draw.choice([2, 3]) if stated["classes"] == "all" else stated["classes"]
        other["failure"] = {"eps": stated.get("eps", "01")[1], "classes": classes}
        if stated["claim"] != "calibrated":
            claimed = Fraction(draw.randint(1, 16), 8)
            side, way = ("lower", 1) if stated["claim"] == "upper_bound" else ("upper", -1)
            other["failure"] |= {"claimed": str(claimed), side: str(claimed + way * HAIR)}
        if "parameters" in stated:
            other["failure"]["values"] = {k: x[0] for k, x in stated["parameters"].items()}
    yield other


@falsifier
def overstated_bound(stated, draw):
    """No bound holds with more than the best constant, or with more than equality."""
    if stated["kind"] == "rate" and stated["upper"] is not None and "target" not in stated:
        bound = ["*", str(ends(stated)[1] + HAIR), stated["shape"]]
        problem = without(stated, "shape", "lower", "upper", "worst", "instead")
        claim = {"kind": "claim", "claim": "bound", "verdict": "proved"}
        yield problem | claim | {"bound": bound, "eps": ["0", "1"]}
    if (stated.get("claim"), stated.get("verdict")) == ("equality", "proved"):
        for claim, factor in (("bound", 1 + HAIR), ("upper_bound", 1 - HAIR)):
            yield stated | {"claim": claim, "bound": ["*", str(factor), stated["bound"]]}


@falsifier
def scaled_loss(stated, draw):
    """A factor on the loss is a factor on delta_max."""
    lower, upper = ends(stated) if is_enclosure(stated) else (None, None)
    if lower and upper and lower > 0:
        for factor in (lower / upper * Fraction(999, 1000), upper / lower * Fraction(1001, 1000)):
            yield stated | {"loss": ["*", str(factor), stated["loss"]]}


@falsifier
def weighted_class(stated, draw):
    """The weight acts as a change of p, which moves the border between two best classes."""
    if implies_calibration(stated) and "target" not in stated:
        weight = ["+", "1", ["*", str(HAIR), ["same", "y", 0]]]
        yield stated | {"loss": ["*", weight, stated["loss"]]}


@falsifier
def wider_range(stated, draw):
    """The range takes in a value at which the claim fails, or at which the loss is 0."""
    if "holds_on" in stated and "failure" in stated:
        yield stated | {"holds_on": [stated["parameters"]]}
    if implies_calibration(stated) and "target" not in stated:
        ranges = stated.get("parameters", {"w": ["0", "1"]})
        name = draw.choice(sorted(ranges))
        factor = ["+", ranges[name][1], ["*", "-1", name]]
        loss = ["*", factor, stated["loss"]]
        other = without(stated, "worst", "instead") | {"parameters": ranges, "loss": loss}
        yield other | ({"upper": None} if "upper" in other else {})


def _best(rows, p):
    costs = [sum(Fraction(c) * x for c, x in zip(row, p, strict=True)) for row in rows]
    return [a for a, cost in enumerate(costs) if cost == min(costs)]


def _with_target(stated):
    size = stated["classes"]
    if "target" in stated or "parameters" in stated or size == "all" or size > 8:
        return stated
    rows = [[str(int(a != y)) for y in range(size)] for a in range(size)]
    return stated | {"target": rows, "decoder": [["s", a] for a in range(size)], "dim": size}


@falsifier
def other_target(stated, draw):
    """Where one action is best, nearly best scores choose it. Now it is not best, or not chosen."""
    stated = _with_target(stated)
    if not (implies_calibration(stated) and "target" in stated):
        return
    rows, decoder = stated["target"], stated["decoder"]
    points = [[draw.randint(0, 20) ** 2 + 1 for _ in rows[0]] for _ in range(40)]
    best = {tuple(p): found[0] for p in points if len(found := _best(rows, p)) == 1}
    other = [list(row) for row in rows]
    a, y = draw.randrange(len(rows)), draw.randrange(len(rows[0]))
    other[a][y] = str(Fraction(rows[a][y]) + Fraction(draw.choice([-1, 1]), 4))
    if any(action not in _best(other, p) for p, action in best.items()):
        yield stated | {"target": other}
    for a, b in list(combinations(sorted(set(best.values())), 2))[:1]:
        swapped = [decoder[{a: b, b: a}.get(k, k)] for k in range(len(decoder))]
        yield stated | {"decoder": swapped}
        yield stated | {"decoder": [decoder[a if k == b else k] for k in range(len(decoder))]}


@falsifier
def more_classes(stated, draw):
    """A claim that fails at one K fails for all K together."""
    is_plain = not {"target", "parameters"} & stated.keys()
    if is_plain and "failure" in stated and stated["classes"] != "all":
        yield without(stated, "failure") | {"verdict": "proved", "classes": "all"}


def false_statements(stated, draw):
    """Pairs of a falsifier's name and a statement."""
    plain = without(stated, "read_as")
    return [(f.__name__, false) for f in FALSIFIERS for false in f(plain, draw)]
