"""Reads lesson notebooks: whose cells are which, and where the answers are."""
