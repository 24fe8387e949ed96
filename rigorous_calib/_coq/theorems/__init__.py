"""Lower bounds for every K, by theorems whose hypotheses are about functions of one variable.

Nothing is taken from a certificate's steps. The hypotheses are derived afresh from the loss.
"""
