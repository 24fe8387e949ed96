"""The parts of the rule `gain`: what parting the two top scores of a separable loss gains."""
