"""Proves calibration by the two-class move, or says which hypothesis stands in the way."""
