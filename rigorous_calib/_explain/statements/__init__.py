"""The words for `_trusted/FOLDER/statements/NAME.py` are in FOLDER.py.

NAME(statement, problem) is what the theorem asserts, and NAME_follows(statement, known) is how
the proof ends.
"""
