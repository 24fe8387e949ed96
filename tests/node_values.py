"""Evaluates a node in mpmath, from the definitions of its atoms. A new atom adds one line."""

from functools import cache
from itertools import combinations

from mpmath import mp
from proofs import real


class Undefined(Exception):
    pass


def _log(t):
    if t <= 0:
        raise Undefined
    return mp.log(t)


def _power(t, p, left):
    if t == 0 and p < 0:
        raise Undefined
    return abs(t) ** p * (1 if t >= 0 else left)


def _sparsemax(*u):
    """On each face of the simplex the maximiser is u less a constant. One face holds the best."""
    found = []
    for face in (x for n in range(len(u)) for x in combinations(u, n + 1)):
        d = [x - (sum(face) - 1) / len(face) for x in face]
        if min(d) >= 0:
            found.append(mp.fdot(d, face) + (1 - mp.fdot(d, d)) / 2)
    return max(found)


@cache
def _entmax(u, a, _):
    """By duality, the least over a level of a convex function, whose slope is 1 - sum(d).

    Cached for each precision.
    """

    def shares(level):
        return [max((a - 1) * (x - level), 0) ** (1 / (a - 1)) for x in u]

    ends = max(u) - 2 / (a - 1), max(u)
    level = mp.findroot(lambda x: sum(shares(x)) - 1, ends, solver="anderson", maxsteps=200)
    return level + sum(d**a for d in shares(level)) / a + 1 / (a * (a - 1))


# Each takes the arguments, and then the parameters.
DEFINITIONS = {
    "entmax": lambda *u: _entmax(u[:-1], u[-1], mp.prec),
    "exp": mp.exp,
    "log": _log,
    "logsumexp": lambda *u: mp.log(sum(map(mp.exp, u))),
    "max": lambda *u: max(u),
    "norm": lambda *u: sum(abs(x) ** u[-1] for x in u[:-1]) ** (1 / u[-1]),
    "power": _power,
    "product": lambda *u: mp.fprod(u),
    "sigmoid": lambda t: 1 / (1 + mp.exp(-t)),
    "softplus": lambda t: mp.log1p(mp.exp(t)),
    "sparsemax": _sparsemax,
    "step": lambda t: mp.mpf(t >= 0),
    "xlogx": lambda t: t * _log(t),
}


def atom_value(atom, args):
    if atom.name == "curve":
        return node_value(atom.function, args)
    parameters = list(map(real, atom.parameters))
    if atom.name == "linear":
        return parameters[0] + mp.fdot(parameters[1:], args)
    return DEFINITIONS[atom.name](*args, *parameters)


def node_value(node, x):
    if node.is_variable:
        return x[node.number]
    return atom_value(node.atom, [node_value(u, x) for u in node.args])
