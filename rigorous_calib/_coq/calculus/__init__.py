"""Functions of one variable t: their signs, derivatives and shapes, each with its proof."""
