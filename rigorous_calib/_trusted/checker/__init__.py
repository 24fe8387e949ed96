"""Rechecks a proof, step by step."""
