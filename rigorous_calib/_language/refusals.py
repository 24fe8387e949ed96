"""The ways in which reading fails."""

from .._trusted.errors import InputError


class Withdrawn(InputError):
    """A doubtful spelling that an earlier release accepted, so a stored claims file may hold it."""


class Misread(Exception):
    """Text that cannot be read, the place to point at, and the error that the user will get."""

    def __init__(self, reason: str, position: int, error: type[InputError] = InputError) -> None:
        self.reason = reason
        self.position = position
        self.error = error


def either(first: str, second: str) -> str:
    return f"this is ambiguous: write {first} or {second}"
