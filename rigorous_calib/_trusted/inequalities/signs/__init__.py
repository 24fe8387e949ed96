"""Proves the sign of a function of one variable, on unbounded ranges and with exact zeros."""
