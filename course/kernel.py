"""Runs cells in a fresh kernel, in an empty folder and with an empty workspace."""

import logging
import os
import subprocess
from tempfile import TemporaryDirectory
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from course.errors import CourseError

CELL_SECONDS = 60


class KernelLost(Exception):
    """The kernel died or hung while it ran `cell`."""

    def __init__(self, cell: NotebookNode, reason: str) -> None:
        super().__init__(reason)
        self.cell = cell


class _QuietClient(NotebookClient):
    def output(self, outs: list[Any], msg: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Drop printed text, of which a runaway loop makes gigabytes."""
        if msg["msg_type"] == "stream":
            return None
        return super().output(outs, msg, *args, **kwargs)


def run(cells: list[NotebookNode]) -> None:
    """Run every cell, going on after errors, and leave its outputs in it."""
    started: list[NotebookNode] = []
    notebook = v4.new_notebook()
    notebook.cells = cells
    client = _QuietClient(
        notebook,
        kernel_name="python3",
        allow_errors=True,
        timeout=CELL_SECONDS,
        shutdown_kernel="immediate",
        on_cell_start=lambda cell, cell_index: started.append(cell),
        log=logging.Logger("kernel", logging.CRITICAL),
    )
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            client.execute(
                cwd=scratch,
                env=os.environ | {"COURSE_WORKSPACE": scratch},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except CellTimeoutError as error:
            raise KernelLost(started[-1], f"ran for more than {CELL_SECONDS} seconds") from error
        except DeadKernelError as error:
            raise KernelLost(started[-1], "made Python exit or crash") from error
        except RuntimeError as error:
            raise CourseError(f"Python's kernel did not start: {error}") from error


def error_in(cell: NotebookNode) -> str | None:
    for output in cell.outputs:
        if output.output_type == "error":
            return f"{output.ename}: {output.evalue}"
    return None
