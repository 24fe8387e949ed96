"""Builds the tree of cells that covers the simplex."""
