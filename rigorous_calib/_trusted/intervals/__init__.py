"""Exact rationals, and intervals with exact or infinite ends."""
