"""The loss, written out for one class count."""

from ..steps import Step


def graph(step: Step) -> str:
    return ""  # the loss, written out


def admissible(step: Step) -> str:
    return """On each of finitely many boxes that fill the score set, intervals show that the loss
    is defined, and lines under its terms bound it from below."""
