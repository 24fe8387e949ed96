"""Prints what was checked. No check depends on it, but a reader does."""
