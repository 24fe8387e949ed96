"""The conditions of Ávila Pires and Szepesvári."""
