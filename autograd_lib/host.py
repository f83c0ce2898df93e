"""What kind of Python this is."""

import sys

IN_BROWSER = sys.platform == "emscripten"
"""Pyodide cannot start a thread, a process or another program."""
