"""Repairs each submission, has its answers run, and saves the result."""
