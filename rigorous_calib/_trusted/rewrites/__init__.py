"""Identities between graphs, and the standard form that they lead to."""
