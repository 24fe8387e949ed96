"""Claimed bounds on delta_max: what they mean, and how they are compared with the facts."""
