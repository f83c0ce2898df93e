"""Mutants that compute the same as the reference, by piece and change, with the reason why."""

EQUIVALENT = {}
