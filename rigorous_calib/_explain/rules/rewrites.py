"""Identities between graphs."""

from ..markup import listed, literal
from ..numerals import exact
from ..steps import Step


def rewrite(step: Step) -> str:
    names = list(dict.fromkeys(name.replace("_", " ") for name, *_ in step["rewrites"]))
    which = f" ({literal(listed(names))})" if names else ""
    return f"The loss is first simplified by exact identities{which}."


def simplex(step: Step) -> str:
    wall = ""
    if "wall" in step:
        ratio, price = map(exact, step["wall"])
        wall = f"""The loss may first gain ${price} max(0, max_k t_k - {ratio} min_k t_k)$, which is
        0 at all allowed scores."""
    return f"""The loss sees the scores only through $t = softmax(s)$, which keeps their order. So a
    lower bound over the simplex is one over the scores. {wall}"""
