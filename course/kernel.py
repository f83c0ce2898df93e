"""Tries code in a fresh Jupyter kernel, in an empty folder and with an empty workspace."""

import logging
import os
import subprocess
import warnings
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbformat import v4

from course.errors import CourseError

_SECONDS = 60


def error_from(code: str) -> str | None:
    """The error that the code raises there, if any."""
    cell = v4.new_code_cell(code)
    notebook = v4.new_notebook()
    notebook.cells = [cell]
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        allow_errors=True,
        timeout=_SECONDS,
        shutdown_kernel="immediate",
        log=logging.Logger("kernel", logging.CRITICAL),
    )
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, warnings.catch_warnings():
        # On Windows, pyzmq warns that it starts a helper thread. Nothing is wrong.
        warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
        try:
            client.execute(
                cwd=scratch,
                env=os.environ | {"COURSE_WORKSPACE": scratch},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except (RuntimeError, TimeoutError) as error:
            raise CourseError(f"Python's kernel did not start, or stopped: {error}") from error
    errors = (each for each in cell.outputs if each.output_type == "error")
    return next((f"{each.ename}: {each.evalue}" for each in errors), None)
