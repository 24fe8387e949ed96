"""Short files that ask for as much work as they can. Each function gives a statement and steps.

Every one ends in a false statement or a step that fails. Its steps repeat until the file is full.
"""

import json
from functools import reduce

from gmpy2 import next_prime

CRAFTED = {}
Y, TERMWISE = ["s", "y"], {"rule": "termwise"}
HINGE = ["sum", "k", "y", ["max", "0", ["+", "1", ["s", "k"]]]]
SQUARE = ["^", Y, "2"]


def crafted(function):
    CRAFTED[function.__name__.replace("_", " ")] = function
    return function


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def file(name, size):
    """The bytes of that file. Only a part that cannot be shortened takes it over the size."""
    changes, steps = CRAFTED[name](size)
    stated = {"kind": "delta_max", "scores": {}, "classes": 3, "eps": "1/2"}
    stated |= {"lower": "9" * 30, "upper": None} | changes
    document = {"format": stated.pop("format", "rigorous-calib/2")}
    document["statement"] = {key: x for key, x in stated.items() if x is not ...}
    document["proof"] = steps
    spare = size - len(compact(document))
    steps += steps[-1:] * (spare // (1 + len(compact(steps[-1]))))
    return compact(document).encode()


def primes(start, n):
    return [start := next_prime(start) for _ in range(n)]


def nest(depth, wrap, inner):
    return reduce(lambda formula, _: wrap(formula), range(depth), inner)


def sums(depth, body):
    return reduce(lambda x, k: ["sum", k, None, x], "abcdefghijklm"[:depth], body)


def graph(loss, classes, **problem):
    """The honest step for the graph in the scores."""
    from rigorous_calib._format.graphs import Recorder, written
    from rigorous_calib._trusted.problem.problem import Problem

    class Plain(Recorder):
        def rewritten(self, node, args):
            return node

    read = Problem.from_json({"loss": loss, "scores": {}, "classes": classes} | problem)
    return written(read, (1,) * classes, "scores", Plain).step


def admissible(classes, least, leaves=1):
    step = {"rule": "admissible", "classes": classes, "view": "scores"}
    return step | {"domain": [{}], "least": [least] * leaves}


def cuts_of_a_box(n, at=lambda k: str(k)):
    return [x for k in range(n) for x in ({"cut": [0, 1], "at": at(k)}, {})] + [{}]


def sign_of(function):
    """A step that has the exact prover decide the sign of a function of s_y."""
    step = {"rule": "respell_pieces", "at": [], "loss": "1", "along": [], "cuts": []}
    return {"loss": ["step", function]}, [step]


def polynomial(degree, digits, x=Y):
    """Of even degree and positive, though its coefficients have both signs."""
    numbers = (pow(3, 7919 * k + 5000, 10**digits) for k in range(degree))
    terms = [["*", str((-1) ** k * a), ["^", x, str(k)]] for k, a in enumerate(numbers)]
    return ["+", *terms, ["*", "9" * (digits + 3), ["+", "1", ["^", x, str(degree)]]]]


@crafted
def deep_listing(size):
    nodes = [["variable", [str(k)], []] for k in range(2)]
    nodes += [["exp", [], [k]] for k in range(380)]
    wide = ["max", [], [380 + k % 2 for k in range(size // 8)]]
    step = graph(Y, 2)
    return {"loss": Y, "classes": 2}, [step | {"nodes": [*nodes, wide]}]


@crafted
def many_steps(size):
    return {"loss": HINGE}, [TERMWISE]


@crafted
def many_steps_on_a_long_loss(size):
    return {"loss": ["+", *(["exp", ["*", str(k), Y]] for k in range(240))]}, [TERMWISE]


@crafted
def long_polynomial(size):
    return sign_of(polynomial(100, min(900, size // 120)))


@crafted
def close_roots(size):
    """Two roots off the real line, which take thousands of cuts to tell from real ones."""
    dip = ["^", ["+", "-1", ["*", "3" * 60, Y]], "2"]
    return sign_of(["+", ["^", Y, "100"], dip])


def exponentials(n):
    return [["exp", ["^", Y, str(k)]] for k in range(1, n + 1)]


@crafted
def dense_quotient(size):
    above = (["+", "1", ["^", x, "11"]] for x in exponentials(8))
    below = (["+", "1", x] for x in exponentials(8))
    return sign_of(["*", ["+", "1", ["*", *above]], ["^", ["*", *below], "-1"]])


@crafted
def factors_that_recombine(size):
    """For each small value of one variable, this splits into linear factors in the other."""
    x, y = exponentials(2)
    rows = (["*", *(["+", u, str(start - k)] for k in range(24))] for u, start in ((x, 0), (y, 3)))
    return sign_of(["+", *rows, ["*", x, *(["+", y, str(3 - k)] for k in range(7))]])


@crafted
def many_signs(size):
    ratio = ["*", ["+", "2", ["sigmoid", Y]], ["^", polynomial(20, 30, ["exp", Y]), "-1"]]
    step = {"rule": "respell_pieces", "at": [], "loss": ratio, "along": []}
    return {"loss": ratio}, [step | {"cuts": list(map(str, range(64)))}]


@crafted
def long_products(size):
    terms = (["^", ["+", f"1/{p}", ["q", "y"]], "900"] for p in primes(10**4, 190))
    return {"loss": ["*", *terms]}, [TERMWISE]


@crafted
def long_sums(size):
    terms = (["^", f"1/{p}", "1000"] for p in primes(10**8, 300))
    return {"loss": ["+", SQUARE, *terms]}, [TERMWISE]


@crafted
def long_numbers_on_boxes(size):
    terms = (["^", ["+", f"1/{p}", Y], "800"] for p in primes(10**4, 12))
    problem = {"loss": ["exp", ["*", *terms]], "scores": {"min": "0", "max": "1"}, "classes": 2}
    tree = cuts_of_a_box(40, lambda k: f"{k}/100")
    return problem, [graph(**problem), admissible(2, tree)]


@crafted
def long_numbers_that_cancel(size):
    powers = [["^", ["+", f"1/{p}", Y], "800"] for p in primes(10**4, 4)]
    u, v = ["*", *powers], ["*", ["*", *powers[:3]], ["max", "-1", powers[3]]]
    gap = ["+", u, ["*", "-1", v]]
    loss = ["+", *(["max", str(-k), gap] for k in range(18))]
    problem = {"loss": loss, "classes": 2}
    witness = {"rule": "witness", "classes": 2, "view": "scores", "best": 0, "predicted": 1}
    witness |= {"scores": ["0", "1/3"], "points": [{"p": ["1", "0"], "least": [{}]}]}
    return problem, [TERMWISE, graph(**problem), witness]


@crafted
def nested_sums(size):
    loss = ["+", SQUARE, ["*", "0", sums(9, ["s", "a"])]]
    return {"loss": loss}, [graph(SQUARE, 3)]


@crafted
def nested_sums_for_every_count(size):
    return {"loss": sums(13, ["exp", ["s", "a"]])}, [{"rule": "relative", "classes": "all"}]


@crafted
def many_nodes(size):
    small = ["+", ["exp", ["s", "a"]], ["exp", ["s", "b"]], ["q", "y"]]
    loss = sums(2, nest(5, lambda x: ["exp", x], small))
    return {"loss": loss, "classes": 100}, [graph(Y, 100)]


@crafted
def upgraded_graphs(size):
    loss = sums(1, nest(16, lambda x: ["softplus", x], ["+", ["s", "a"], ["*", "2", Y]]))
    step = {"rule": "admissible", "classes": 100, "view": "scores", "domain": [[]], "least": [[[]]]}
    return {"loss": loss, "format": "rigorous-calib/1"}, [step]


@crafted
def merged_factors(size):
    factors = [["+", str(k), Y] for k in range(160)]
    step = {"rule": "separable", "classes": "all", "least": {"multiplier": "0", "points": [[], []]}}
    return {"loss": ["*", *factors, *factors]}, [step]


def dominated(bound, proof):
    step = {"rule": "dominated", "given": "0", "bound": bound, "eps": ["0", "1"], "proof": proof}
    return [TERMWISE, {"rule": "compare", "bound": "0", "eps": ["0", "1"], "cuts": []}, step]


@crafted
def derivatives(size):
    bound = ["*", "-1", nest(12, lambda x: ["sigmoid", ["*", "eps", x]], "eps")]
    return {"loss": HINGE}, dominated(bound, [["rises", 0]] * 300)


@crafted
def bisections(size):
    bound = ["*", "-1", ["+", *(["softplus", ["*", str(k), "eps"]] for k in range(1, 240))]]
    proof = [x for k in range(1, 300) for x in (["cut", 0, f"{k}/300"], 0)]
    return {"loss": HINGE}, dominated(bound, [*proof[: size // 40 * 2], 0])


@crafted
def comparisons(size):
    bound = ["*", "-1", ["+", *(["sigmoid", ["*", str(k), "eps"]] for k in range(1, 240))]]
    n = min(5000, size // 20)
    step = {"rule": "compare", "bound": bound, "eps": ["0", "1"]}
    return {"loss": HINGE}, [TERMWISE, step | {"cuts": [f"{k}/{n}" for k in range(1, n)]}]


def floors(loss, size):
    least = [[f"1/{k}", "0", []] for k in range(2, size // 20)]
    step = {"rule": "separable_floor", "eps": ["1/2", "1/2"], "least": least, "strips": []}
    return {"loss": loss}, [TERMWISE, step]


@crafted
def arcs(size):
    waves = (["*", str((-1) ** k), ["sigmoid", ["+", Y, str(3 * k)]]] for k in range(12))
    return floors(["+", *waves], size)


@crafted
def arcs_with_long_ends(size):
    """Each probability moves the bends, and so the cuts, which lie where exp has long values."""
    waves = (["sigmoid", ["+", ["*", str(k), Y], str(4000 - k)]] for k in range(1, 9))
    return floors(["+", *waves, ["sum", "k", None, ["sigmoid", ["s", "k"]]]], size)


@crafted
def hidden_bends(size):
    own = ["log", ["+", "1", SQUARE]]
    return floors(["+", own, ["sum", "k", None, ["exp", ["^", ["s", "k"], "2"]]]], size)


def family(**keys):
    stated = {"kind": "claim", "claim": "calibrated", "eps": ..., "lower": ..., "upper": ...}
    return stated | {"parameters": {"a": ["0", "1000"]}, "verdict": "proved"} | keys


@crafted
def nested_parts(size):
    loss = ["+", *(nest(30, lambda x: ["exp", x], ["*", "a", Y]) for _ in range(28))]
    part = {"rule": "part", "parameters": {"a": ["0", "1"]}, "steps": []}
    return family(loss=loss), [nest(45, lambda x: part | {"steps": [x]}, part)]


@crafted
def many_parts(size):
    n = min(900, size // 100)
    ranges = [{"a": [str(k), str(k + 1)]} for k in range(n)]
    parts = [{"rule": "part", "parameters": x, "steps": []} for x in ranges]
    holds_on = [{"a": ["0", str(n)]}] * min(1000, size // 16)
    idle = {"rule": "part", "parameters": {"a": ["0" * 900, "0"]}, "steps": []}
    return family(loss=["*", "a", Y], verdict="undecided", holds_on=holds_on), [*parts, idle]


@crafted
def rescalings(size):
    terms = (nest(30, lambda x: ["abs", x], ["*", "a", Y]) for _ in range(28))
    step = {"rule": "rescaled", "stretch": "1", "steps": [TERMWISE]}
    return family(loss=["+", *terms], parameters={"a": ["1", "2"]}), [step]


@crafted
def shared_monomials(size):
    q = ["q", "y"]
    sums = (["+", str(k), ["^", q, f"1/{k + 2}"], ["exp", ["*", str(k), q]]] for k in range(1, 5))
    proofs = {name: [0] for name in ("defined", "prior", "smooth", "falls", "convex", "link")}
    step = {"rule": "share", "sharpness": "1", "constant": "0", "proofs": proofs}
    return {"loss": ["*", "-1", *sums]}, [TERMWISE, step]


@crafted
def respelled_sums(size):
    inner = ["sum", "k", None, ["exp", ["*", "2", ["s", "k"]]]]
    loss = reduce(lambda x, j: ["logsumexp", j, None, ["+", ["s", j], x]], "abcdefg", inner)
    return {"loss": loss}, [{"rule": "respell_sums", "at": [], "loss": loss, "sharpness": "1"}]


@crafted
def exact_signs(size):
    bound = ["*", "-1", ["^", ["+", ["exp", "eps"], ["log", ["+", "2", "eps"]], "eps"], "9"]]
    proof = [x for k in range(1, 100) for x in (["cut", 0, f"{k}/100"], ["exact"])]
    return {"loss": HINGE}, dominated(bound, [*proof, ["exact"]])


def target(size=8):
    rows = [[str((a * y * y + a // 3) % 7) for y in range(size)] for a in range(32)]
    decoder = [["+", ["s", a % 12], ["*", str(a // 12), ["s", 0]]] for a in range(32)]
    return {"classes": size, "target": rows, "decoder": decoder, "dim": 12}


@crafted
def cases_of_a_target(size):
    problem = target() | {"loss": SQUARE}
    cover = {"rule": "cover", "view": "scores", "floor": [["1/100", "0"]], "roots": []}
    return problem, [graph(**problem), admissible(8, [{}], 8), cover]


@crafted
def regions_of_a_target(size):
    terms = (["exp", ["+", ["s", "k"], ["*", str(k), Y]]] for k in range(1, 4))
    problem = target() | {"loss": ["sum", "k", None, ["+", *terms]]}
    shift = {"rule": "shift", "eps": "1", "moves": []}
    return problem, [graph(**problem), admissible(8, [{}], 8), shift]


@crafted
def long_costs(size):
    problem = target() | {"loss": SQUARE}
    long = iter(primes(10 ** min(size // 400, 250), 256))
    problem["target"] = [[f"{x}/{next(long)}" for x in row] for row in problem["target"]]
    cover = {"rule": "cover", "view": "scores", "floor": [["0", "0"]], "roots": []}
    return problem, [graph(**problem), admissible(8, [{}], 8), cover]


@crafted
def terms_of_a_target(size):
    def terms(k):
        u = ["+", ["s", "a"], ["*", str(k), ["s", "b"]]]
        return ["exp", u], ["^", u, "2"]

    loss = sums(2, ["+", *(x for k in range(1 + size // 50_000) for x in terms(k + 2))])
    problem = target() | {"loss": loss}
    shift = {"rule": "shift", "eps": "1", "moves": []}
    return problem, [graph(**problem), admissible(8, [{}], 8), shift]


def cover(classes, cells, floor=(("1/100", "0"),)):
    step = {"rule": "cover", "view": "scores", "floor": floor}
    step["roots"] = [{"cells": cells, "vertices": []}]
    return {"loss": SQUARE, "classes": classes}, [TERMWISE, graph(SQUARE, classes), step]


@crafted
def polytopes(size):
    """Slabs of one cell with hundreds of vertices, all of which stay in memory."""
    unit = [[str(int(i == k)) for i in range(12)] for k in range(12)]
    corner = [{"cut": unit[k], "at": f"1/{10 + 2 * k}"} for k in range(1, 12)]
    n = min(360, size // 100)
    slabs = [{"cut": unit[1], "at": f"{n - k}/{13 * n}"} for k in range(n)]
    return cover(12, corner + slabs + [{}] * (n + 12))


@crafted
def hulls(size):
    knots, n = min(5000, size // 40), min(390, size // 100)
    cuts = [{"cut": ["0", "0", "1"], "at": f"{n - k}/{5 * n}"} for k in range(n)]
    return cover(3, cuts + [{}] * (n + 1), [[f"{k}/{knots}", "0"] for k in range(knots)])


@crafted
def boxes_of_a_hundred_scores(size):
    problem = {"loss": SQUARE, "scores": {"min": "-1", "max": "1", "sum": "0"}, "classes": 100}
    return problem, [graph(**problem), admissible(100, [{}])]


@crafted
def entmax_on_boxes(size):
    entmax = (["entmax", "k", None, ["*", str(k), ["s", "k"]], "1000/999"] for k in range(1, 9))
    problem = {"loss": ["+", *entmax], "scores": {"min": "0", "max": "1"}}
    tree = cuts_of_a_box(50, lambda k: f"{k}/100")
    return problem, [graph(**problem, classes=3), admissible(3, tree)]


@crafted
def roots_on_boxes(size):
    roots = (["^", ["+", str(k), Y], "1/7"] for k in range(1, 40))
    problem = {"loss": ["+", *roots], "scores": {"min": "0", "max": "1"}, "classes": 2}
    tree = [x for k in range(1, 60) for x in ({"cut": [0, 2], "at": f"{k}/61"}, {})] + [{}]
    return problem, [graph(**problem), admissible(2, tree)]


@crafted
def long_corners(size):
    factors = (["^", ["+", f"1/{p}", Y], "300"] for p in primes(10**4, 8))
    problem = {"loss": ["*", *factors], "scores": {"min": "0", "max": "1"}, "classes": 2}
    step = graph(**problem)
    return problem, [step, admissible(2, [{"slopes": {str(step["losses"][0]): ["1"] * 8}}])]


@crafted
def corners(size):
    product_of = ["*", *(["+", str(k), Y] for k in range(1, 9))]
    problem = {"loss": product_of, "scores": {"min": "0", "max": "1"}, "classes": 2}
    step = graph(**problem)
    leaf = {"slopes": {str(step["losses"][0]): ["1"] * 8}}
    return problem, [step, admissible(2, [leaf])]


@crafted
def a_billion_classes(size):
    loss = ["+", SQUARE, ["*", "0", ["sparsemax", "k", None, ["s", "k"]]]]
    step = graph(SQUARE, 2) | {"rule": "rewrite", "rewrites": []}
    steps = [step | {"classes": n + 1, "counts": [1, n]} for n in (90_000, 10**9 - 1)]
    return {"loss": loss, "classes": 10**9}, steps[:1] * (size // 200) + steps[1:]
