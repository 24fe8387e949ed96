"""The best constant c with delta_max >= c * shape."""
