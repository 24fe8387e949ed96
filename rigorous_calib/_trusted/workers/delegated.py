"""The mark that workers leave on the facts."""

from dataclasses import dataclass

from ..checker.facts import Fact


@dataclass(frozen=True)
class Delegated(Fact):
    """Some of the facts come from workers. Local ones were started by this program."""

    is_local: bool
