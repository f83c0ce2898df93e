"""Measures the checks themselves: `python -m tests.quality --help`."""
