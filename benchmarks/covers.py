"""Times covers and curves beside another checkout: python covers.py FOLDER [ROUNDS]."""

import sys

from side_by_side import compare

CALLS = [
    'delta_max("ww(squared_hinge)", 6, "1/4", "1e-9")',
    'delta_max("llw(logistic)", 7, "1/4", "1e-9")',
    'delta_max("bskv(logistic, log(1+t))", 3, "1/4", "1e-4")',
    'curve("cs(squared_hinge)", 3)',
    'delta_max("llw(exp)", 7, "1/4", "1e-9")',
    'delta_max("llw(squared)", 7, "1/4", "1e-9")',
    'delta_max("ww(logistic) + s[0]^2/10", 3, "1/4", "1e-9")',
    'curve("cs(logistic)", 3)',
    'curve("llw(exp)", 3)',
    'curve("focal(2)", 3)',
]

if __name__ == "__main__":
    compare(CALLS, rounds=int(sys.argv[2]) if sys.argv[2:] else 2)
