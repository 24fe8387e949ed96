"""Proposes proofs of claims that hold without slack, and of the paper's conditions."""

from .comparison import compare_binary
from .conditions import condition_steps, table_steps
from .facts import exact_steps

__all__ = ["compare_binary", "condition_steps", "exact_steps", "table_steps"]
