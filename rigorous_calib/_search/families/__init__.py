"""Searches for claims about every value of a parameter."""
