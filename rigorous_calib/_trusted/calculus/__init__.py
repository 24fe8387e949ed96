"""Derivatives, kinks and convexity of functions of one variable."""
