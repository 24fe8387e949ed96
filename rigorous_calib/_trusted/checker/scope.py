"""The problems for which a rule or a kind of statement was proved."""

from typing import NamedTuple

from ..errors import require
from ..problem.problem import Problem


class Scope(NamedTuple):
    """The default is the narrowest: one K, the 0-1 target with argmax, and no parameter."""

    every_count: bool = False
    any_target: bool = False  # and any decoder
    parameters: bool = False

    def require(self, problem: Problem, name: str) -> None:
        require(self.every_count or problem.classes != "all", f"{name} is for one K, not for all")
        require(self.any_target or problem.is_zero_one, f"{name} is for the 0-1 target with argmax")
        require(self.parameters or not problem.parameters, f"{name} is not for a parameter's range")
