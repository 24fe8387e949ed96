"""The words for `_trusted/FOLDER/rules/NAME.py` are the function NAME of FOLDER.py.

It takes a checked step and gives its argument. The facts that follow are added by `proof.py`.
Class i is the most probable, class j is predicted, g is their gap, and m is their mean.
"""
