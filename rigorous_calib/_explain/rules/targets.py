"""Moves of the scores, for any target."""

from ..._trusted.targets.problem import Decreasing
from ..markup import counted, listed
from ..numerals import exact, vector
from ..steps import Step

_MOST_LISTED = 6
_LONGEST = 40  # characters of a vector


def _moves(step: Step) -> str:
    moves = [f"${vector(move['by'])}$" for move in step["moves"] if "by" in move]
    each = f"The certificate has {counted(len(moves), 'such vector')}."
    if 0 < len(moves) <= _MOST_LISTED and max(map(len, moves)) <= _LONGEST:
        each = f"In the order of the pairs $(a, b)$, these vectors are {listed(moves)}."
    is_ordered = isinstance(step.problem.scores, Decreasing)
    sorting = ", or can be sorted without raising any loss" * is_ordered
    return f"""Let the scores $s$ predict $a$, where $b$ is best, and let $r_y$ be how much more $a$
    costs than $b$ for the outcome $y$. So the regret is $sum_y p_y r_y$. Each pair has a vector $d$
    along which the scores stay allowed{sorting}. {each}"""


def probabilities(step: Step) -> str:
    return """The loss sees the scores only through $q = softmax(s)$. So a lower bound over the
    distributions $q$ that the decoder's inequalities allow is one over the scores."""


def shift(step: Step) -> str:
    return f"""{_moves(step)} The checker showed, for each $y$ and wherever $a$ is predicted, that
    $$L(s, y) - L(s + d, y) >= alpha + beta r_y,$$ with constants $alpha$ and $beta >= 0$ of the
    pair. Averaging over $y$, a regret of ${exact(step["eps"])}$ or more costs an excess risk of at
    least $alpha + beta * {exact(step["eps"])}$."""


def direction(step: Step) -> str:
    return f"""{_moves(step)} The checker showed, for each $y$ and wherever $a$ is predicted, that
    the derivative of $L(s, y)$ along $d$ is at most $-l(s) r_y$, with $l(s) >= l_0 > 0$. So with a
    regret of $eps$, the risk starts to fall at the rate $l_0 eps$ or more. Its second derivative
    along $d$ is at most some $M$, at least while the risk is near its infimum. So a short step
    gains a positive amount, which is $(l_0 eps)^2/(2 M)$ if $M$ serves everywhere."""
