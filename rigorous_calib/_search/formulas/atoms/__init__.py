"""One file for each atom, with its floats as `FLOATS`."""
