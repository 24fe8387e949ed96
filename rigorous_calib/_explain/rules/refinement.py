"""A cover in several steps."""

from ..steps import Step
from .cover import cover


def refine(step: Step) -> str:
    return cover(step)
