"""H(p) and G(p) at one distribution, bounded on the graph that the file holds."""
