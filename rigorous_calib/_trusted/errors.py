"""The two ways in which a request fails."""


class InputError(ValueError):
    """The loss, claim or an option cannot be used. The message names the cause."""


class Rejected(Exception):
    """A certificate does not prove its statement. That does not make the statement false."""


def require(condition: bool, reason: str) -> None:
    """Go on only after a test that came out true. Unlike `assert`, this survives `python -O`."""
    if not condition:
        raise Rejected(reason)
