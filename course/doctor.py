"""`course doctor`: tries each thing that the course needs, and says which of them fail."""

import platform
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module, metadata
from tempfile import TemporaryFile
from typing import Literal

from course import gpu_advice
from course.errors import CourseError

_IN_BROWSER = sys.platform == "emscripten"  # The library knows, but it may be what fails to load.


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "note", "problem"]
    detail: str


def examine() -> Iterator[Finding]:
    yield Finding("Python", "ok", f"{platform.python_version()} at {sys.executable}")
    for subject, probe, needed in _PROBES:
        if _IN_BROWSER and subject in ("Kernel", "GPU"):
            continue  # The one kernel is running this, and there is no GPU.
        try:
            yield Finding(subject, "ok", probe())
        except Exception as error:  # A broken installation can raise anything.
            yield Finding(subject, "problem" if needed else "note", str(error) or repr(error))


def _packages() -> str:
    names = ("numpy", "matplotlib", *(() if _IN_BROWSER else ("jupyterlab", "nbgrader")))
    for name in names:
        try:
            import_module(name)
        except ImportError as error:
            raise CourseError(f"{name} does not load ({error}). Reinstall the course.") from None
    return ", ".join(f"{name} {metadata.version(name)}" for name in names)


def _lessons() -> str:
    from course import materials
    from course.notebooks import submission

    paths = [materials.notebook("lessons", lesson) for lesson in materials.names()]
    return ", ".join(submission.read(path).lesson for path in paths)


def _kernel() -> str:
    from course import kernel

    if error := kernel.error_from("import autograd_lib, graders, matplotlib.pyplot"):
        raise CourseError(f"It starts, but cannot load the course. {error}")
    return "starts, and loads the course"


def _workspace() -> str:
    from graders import workspace

    root = workspace.root().resolve()
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CourseError(
            f"Cannot write in {nearest} ({error.strerror}). Set COURSE_WORKSPACE to another folder."
        ) from error
    return str(root) if root == nearest else f"{root} (`course lab` will make it)"


def _grading() -> str:
    from course import materials
    from graders import catalog

    if not catalog.hidden_installed():
        raise CourseError("There are no hidden cases here. Only instructors need them.")
    for lesson in catalog.LESSONS:
        materials.notebook("solutions", lesson)
    return "solutions and hidden cases are installed"


def _compiler() -> str:
    from autograd_lib.kernels import compiling, inspector

    if problem := inspector.problem():
        raise CourseError(f"Only the project 06_cuda needs one. {problem}")
    return f"{compiling.find_compiler()} builds CUDA kernels for the CPU"


_PROBES: tuple[tuple[str, Callable[[], str], bool], ...] = (
    ("Packages", _packages, True),
    ("Lessons", _lessons, True),
    ("Kernel", _kernel, True),
    ("Workspace", _workspace, True),
    ("Grading", _grading, False),
    ("Compiler", _compiler, False),
    ("GPU", gpu_advice.probe, False),
)
