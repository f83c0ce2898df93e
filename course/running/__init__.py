"""Runs answers apart from the command: in a sandbox, here or on a cluster."""
