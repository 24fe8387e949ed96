"""Any target: a matrix of costs, a decoder, and any number of scores."""
