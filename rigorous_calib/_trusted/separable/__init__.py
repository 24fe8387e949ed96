"""Losses psi(s_y) + sum_k phi(s_k), for which one argument serves every class count."""
