"""The log of a sum of exponentials in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.logsumexp import LogSumExp
from ..floats import Array, Jet, SoftMaximumFloats, diagonal, outer


class LogSumExpFloats(SoftMaximumFloats[LogSumExp]):
    def values(self, u: Array) -> Array:
        top = u.max(-1, keepdims=True)
        return top[..., 0] + np.log(np.exp(u - top).sum(-1))

    def jet(self, u: Array) -> Jet:
        top = u.max(-1, keepdims=True)
        share = np.exp(u - top)
        total = share.sum(-1, keepdims=True)
        share /= total
        return (top + np.log(total))[..., 0], share, diagonal(share) - outer(share)

    def scalar(self, *u: float) -> float:
        return max(u) + math.log(sum(math.exp(x - max(u)) for x in u))


FLOATS = LogSumExpFloats
