"""That a formula, as it is printed, is defined and equals its graph."""
