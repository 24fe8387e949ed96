"""Upper bounds on delta_max over a whole range of eps."""
