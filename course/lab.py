"""`course lab`: puts the lessons in the student's workspace and opens JupyterLab there."""

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path

import nbformat

from course import materials, start_page
from course.errors import CourseError
from course.notebooks import cells
from graders.workspace import write_atomically


def place_of(workspace: Path, lesson: str) -> Path:
    return workspace / materials.place(lesson)


def copy_missing_lessons(workspace: Path) -> list[Path]:
    """Return the copies made. A notebook that is there already is the student's work."""
    if workspace.exists() and not workspace.is_dir():
        raise CourseError(f"The workspace {workspace} is a file. Set COURSE_WORKSPACE to a folder.")
    if not os.path.lexists(workspace / start_page.NAME):
        write_atomically(workspace / start_page.NAME, start_page.text())
    copies = []
    for lesson in materials.names():
        copy = place_of(workspace, lesson)
        if not os.path.lexists(copy):
            write_atomically(copy, materials.notebook("lessons", lesson).read_text("utf-8"))
            copies.append(copy)
    if copies:
        start_page.add_lessons(workspace / start_page.NAME, [copy.stem for copy in copies])
    return copies


def outdated_lessons(workspace: Path) -> list[str]:
    def edition(path: Path) -> str | None:
        return cells.edition(nbformat.from_dict(json.loads(path.read_bytes())))

    outdated = []
    for lesson in materials.names():
        # A damaged notebook is for JupyterLab to report, and must not keep it from starting.
        with suppress(ValueError, AttributeError, OSError):
            theirs, ours = place_of(workspace, lesson), materials.notebook("lessons", lesson)
            if edition(theirs) != edition(ours) or outdated_files(workspace, lesson):
                outdated.append(lesson)
    return outdated


def outdated_files(workspace: Path, lesson: str) -> dict[Path, bytes]:
    """The instructor's modules and data that the workspace has in another version."""
    beside = place_of(workspace, lesson).parent
    due = {beside / name: data for name, data in materials.files(lesson).items()}
    return {
        path: data for path, data in due.items() if path.is_file() and path.read_bytes() != data
    }


def launch(workspace: Path, jupyter_arguments: list[str]) -> None:
    """Run JupyterLab in this process until it is stopped."""
    from jupyterlab.labapp import LabApp

    # Kernels start in other folders, where a relative path would mean something else.
    os.environ["COURSE_WORKSPACE"] = str(workspace)
    # This turns jupytext's extension off: it calls a notebook "default" in every menu.
    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).with_name("jupyter"))]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    os.chdir(workspace)
    has_begun = (workspace / "my_library").exists()
    first_page = start_page.NAME if has_begun else f"{materials.names()[0]}.ipynb"
    ours = {
        "--ServerApp.root_dir": str(workspace),
        "--LabApp.default_url": f"/lab/tree/{first_page}",
        "--ServerApp.allow_root": "True",  # The only user of many containers.
    }
    if os.name != "nt":
        # Started with no terminal, Jupyter would open login shells, which set a PATH of their own.
        shell = shlex.quote(os.environ.get("SHELL") or "sh")
        ours["--ServerApp.terminado_settings"] = f"shell_command={shell}"
    theirs = {argument.partition("=")[0] for argument in jupyter_arguments}
    theirs |= {_LONG_NAMES[name] for name in theirs if name in _LONG_NAMES}
    defaults = [f"{name}={value}" for name, value in ours.items() if name not in theirs]
    LabApp.launch_instance([*defaults, *jupyter_arguments])


# Jupyter refuses an option that is given twice, under any of its names.
_LONG_NAMES = {"--notebook-dir": "--ServerApp.root_dir", "--allow-root": "--ServerApp.allow_root"}
