"""Proposes steps of the rule `gain`."""
