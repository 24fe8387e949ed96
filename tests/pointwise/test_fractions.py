"""Short fractions near a number."""

import random
from fractions import Fraction

from gmpy2 import mpq

from rigorous_calib._search.fractions import nearest


def test_nearest_fraction_is_that_of_the_standard_library():
    draw = random.Random(0)
    for _ in range(500):
        x = draw.choice([draw.uniform(-9, 9), draw.randint(-99, 99) / 8, draw.random() * 1e-9])
        most = draw.choice([1, 4, 32, 1000, 10**7])
        assert nearest(x, most) == nearest(mpq(x), most) == Fraction(x).limit_denominator(most)
