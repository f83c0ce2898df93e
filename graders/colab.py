"""What differs on Colab: its disk is wiped after a session, and the notebook is no file on it."""

import json
import os
import shutil
import sys
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp

from graders import workspace
from graders.errors import CourseError

MOUNT = Path("/content/drive")
_WAIT_SECONDS = 30


def is_here() -> bool:
    return "google.colab" in sys.modules


def choose_workspace() -> str:
    """Take Drive if it is connected, with what this session has saved. Returns what to tell."""
    drive, passed = MOUNT / "MyDrive", workspace.library()
    if drive.is_dir() and not os.environ.get("COURSE_WORKSPACE"):
        kept = drive / "autograd-course"
        if passed.is_dir():
            shutil.copytree(passed, kept / passed.name, dirs_exist_ok=True)
        os.environ["COURSE_WORKSPACE"] = str(kept)
    if workspace.root().is_relative_to(MOUNT):
        return f"Your pieces are kept on your Drive, in `{workspace.library()}`."
    return (
        "Colab deletes your saved pieces when this session ends. To keep them on your Google "
        "Drive, and to load those that you kept before, run `graders.keep_on_drive()`."
    )


def connect_drive() -> None:
    if not is_here():
        raise CourseError(f"This is for Colab. Here, your pieces stay in {workspace.library()}.")
    try:
        import_module("google.colab.drive").mount(str(MOUNT))
    except Exception as error:  # Colab has no one class for a refusal and for a failure.
        raise CourseError(f"Drive was not connected ({error}), so nothing is kept.") from None


def copy_of_notebook() -> Path | None:
    """The notebook as the page has it now. None if the page does not answer."""
    messages = import_module("google.colab._message")
    try:
        reply = messages.blocking_request("get_ipynb", timeout_sec=_WAIT_SECONDS)
    except messages.MessageError:
        return None
    if not reply:
        return None
    path = Path(mkdtemp(), "this page.ipynb")
    path.write_text(json.dumps(reply["ipynb"]), encoding="utf-8")
    return path
