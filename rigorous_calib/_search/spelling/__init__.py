"""Finds a plainer formula of the same function, so that every method sees the loss in that form."""
