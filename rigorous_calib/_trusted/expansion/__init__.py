"""Writes the loss out: that a listed graph equals it, and that it is defined and bounded below."""
