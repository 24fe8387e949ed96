"""Proposes verdicts on the conditions of Ávila Pires and Szepesvári."""
