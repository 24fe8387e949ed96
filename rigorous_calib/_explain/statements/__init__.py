"""The words for `_trusted/FOLDER/statements/NAME.py` are in FOLDER.py.

NAME(statement, problem) is what the theorem asserts, which is empty if nothing is proved.
NAME_follows(statement, known) is how the proof ends. For a statement that may be undecided,
NAME_asked(statement, problem) is the claim that stays open.
"""
