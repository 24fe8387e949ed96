"""Proposes proofs of claims that hold without slack."""
