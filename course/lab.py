"""`course lab`: puts the lessons in the student's workspace and opens JupyterLab there."""

import os
import shutil
from pathlib import Path

from course import materials
from course.errors import CourseError
from graders import catalog


def copy_missing_lessons(workspace: Path) -> list[Path]:
    """Return the copies made. A notebook that is there already is the student's work."""
    if workspace.exists() and not workspace.is_dir():
        raise CourseError(f"The workspace {workspace} is a file. Set COURSE_WORKSPACE to a folder.")
    copies = []
    for lesson in catalog.LESSONS:
        original = materials.notebook("lessons", lesson)
        copy = workspace / original.relative_to(materials.ROOT / "lessons")
        if not os.path.lexists(copy):
            copy.parent.mkdir(parents=True, exist_ok=True)
            # Half a notebook, left by a full disk, would later pass for the student's.
            partial = copy.with_name(f".{copy.name}.{os.getpid()}")
            shutil.copyfile(original, partial)
            partial.rename(copy)
            copies.append(copy)
    return copies


def launch(workspace: Path, jupyter_arguments: list[str]) -> None:
    """Run JupyterLab in this process until it is stopped."""
    from jupyterlab.labapp import LabApp

    # Kernels start in other folders, where a relative path would mean something else.
    os.environ["COURSE_WORKSPACE"] = str(workspace)
    os.chdir(workspace)
    ours = {
        "--ServerApp.root_dir": str(workspace),
        "--LabApp.default_url": f"/lab/tree/{next(iter(catalog.LESSONS))}.ipynb",
        "--ServerApp.allow_root": "True",  # The only user of many containers.
    }
    theirs = {argument.partition("=")[0] for argument in jupyter_arguments}
    theirs |= {_LONG_NAMES[name] for name in theirs if name in _LONG_NAMES}
    defaults = [f"{name}={value}" for name, value in ours.items() if name not in theirs]
    LabApp.launch_instance([*defaults, *jupyter_arguments])


# Jupyter refuses an option that is given twice, under any of its names.
_LONG_NAMES = {"--notebook-dir": "--ServerApp.root_dir", "--allow-root": "--ServerApp.allow_root"}
