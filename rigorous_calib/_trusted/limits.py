"""Sizes past which input is refused. docs/certificate-format.md lists them."""

FILE_BYTES = 256 * 2**20
JSON_DEPTH = 100
DIGITS = 1000  # characters in one rational
FORMULA_SIZE = 1000  # operations and leaves
FORMULA_DEPTH = 40
EXPONENT = 1000  # numerator and denominator of a power
CLASSES = 10**9
EXPANDED_CLASSES = 100  # classes that are written out one by one
COVER_CLASSES = 12
CELL_VERTICES = 5000
KNOTS = 5000  # of a piecewise-linear function, or cuts of a range of eps
TREE_DEPTH = 400
WORK = 3 * 10**6  # units, of about a microsecond, that any proof may take, and this many more:
WORK_PER_BYTE = 80
CURVE_WORK = 2 * 10**7  # likewise for curves alone, since one short number can ask for a slow one
CURVE_WORK_PER_BYTE = 4500
BITS = 2**15  # in a derived rational; longer ones are rounded outward or refused
