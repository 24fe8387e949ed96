"""From what users type to formulas, score sets and numbers. Every failure is an InputError.

Nothing here is trusted: a certificate states the formula itself, and the checker prints it.
"""

from .claims import Claim, read_claim, read_shape
from .entries import Entry, catalogue
from .losses import Loss, read_loss
from .parameters import read_parameters
from .problems import Posed, read_problem
from .refusals import Withdrawn
from .values import (
    read_classes,
    read_distribution,
    read_eps,
    read_eps_range,
    read_number,
    read_scores,
)

__all__ = [
    "Claim",
    "Entry",
    "Loss",
    "Posed",
    "Withdrawn",
    "catalogue",
    "read_claim",
    "read_classes",
    "read_distribution",
    "read_eps",
    "read_eps_range",
    "read_loss",
    "read_number",
    "read_parameters",
    "read_problem",
    "read_scores",
    "read_shape",
]
