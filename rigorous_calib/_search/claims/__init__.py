"""Searches that concern a whole range of eps: claims, curves and risk bounds."""
