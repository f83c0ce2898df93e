"""Runs the `course` command from a notebook, and the magic `%course` that does so."""

import io
import os
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from autograd_lib.host import IN_BROWSER
from graders.afresh import new_modules
from graders.errors import CourseError
from graders.patching import replaced

IN_NOTEBOOK = "COURSE_IN_NOTEBOOK"
"""This variable tells the command that a notebook runs it."""
_SETTINGS = {IN_NOTEBOOK: "1", "PYTHONUTF8": "1", "NO_COLOR": "1", "COLUMNS": "100"}
_COLOURS = ("FORCE_COLOR", "CLICOLOR_FORCE")  # Jupyter sets these, and messages must be plain.


def run(*arguments: str) -> CompletedProcess[str]:
    """None of the answers that this kernel has put into the library is there for the command."""
    if IN_BROWSER:
        return _in_this_process(list(arguments))
    inherited = {name: value for name, value in os.environ.items() if name not in _COLOURS}
    return subprocess.run(
        [sys.executable, "-P", "-m", "course", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**inherited, **_SETTINGS},
    )


def offer_magic() -> None:
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.register_magic_function(_magic, "line", "course")


def _magic(line: str) -> None:
    """Run a command of the course, such as `%course check 01_tensors`. Alone, it lists them."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return  # It was left in a notebook that is being graded.
    # A backslash is part of a path on Windows, and a `#` starts a comment only after a space.
    words = shlex.shlex(line.partition(" #")[0], posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        arguments = list(words)
    except ValueError:
        raise CourseError("A quotation mark in this line is never closed.") from None
    done = run(*arguments or ["--help"])
    print(done.stdout, end="")
    print(done.stderr, end="", file=sys.stderr)


def _in_this_process(arguments: list[str]) -> CompletedProcess[str]:
    printed, errors, status = io.StringIO(), io.StringIO(), 0
    with (
        new_modules(),
        replaced(os, "environ", {**os.environ, **_SETTINGS}),
        replaced(sys, "argv", ["course", *arguments]),
        replaced(sys, "stdin", io.StringIO()),
        # With the bytecode kept, the next command need not compile the course again.
        replaced(sys, "dont_write_bytecode", False),
        redirect_stdout(printed),
        redirect_stderr(errors),
    ):
        try:
            runpy.run_module("course", run_name="__main__")
        except SystemExit as ending:
            status = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
        except ModuleNotFoundError as error:
            print(f"This command needs `{error.name}`, which is not in this browser.", file=errors)
            status = 2
    return CompletedProcess(arguments, status, printed.getvalue(), errors.getvalue())
