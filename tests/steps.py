"""Steps that the tests of several folders share."""

from proofs import bound

SOFTMAX = "zhang(-t, exp(t))"
LINE = [None, None]
POWER = {"rule": "power"}
MARGIN = {"rule": "margin"}


def decoupled(core=LINE, shape="falling", **more):
    return {"rule": "decoupled", "core": core, "shape": shape, **more}


def harmonic(start=None):
    return {"rule": "harmonic", "from": start}


def closed_form(text="eps^2/2", **changes):
    head = {"rule": "closed_form", "form": "decoupled", "core": LINE, "score": ["log", "t"]}
    return (
        head
        | {"given": bound("delta_binary"), "bound": bound(text), "eps": ["0", "1"], "cuts": []}
        | changes
    )


def admissible(**changes):
    return {
        "rule": "admissible",
        "classes": 2,
        "view": "scores",
        "domain": [{}],
        "least": [[{}]],
    } | changes


def refine(leaves, cells, vertices=()):
    keys = {"leaves": leaves, "cells": cells, "vertices": list(vertices)}
    return {"rule": "refine", "view": "scores"} | keys
