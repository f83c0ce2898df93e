"""Writes the autograder's zip: two scripts, this project, and one lesson's source."""

import shutil
import sys
import zipfile
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from course import assignments, materials
from course.classroom import applied
from course.classroom.folder import CONFIG, Folder, around, refuse_to_replace
from course.errors import CourseError
from course.gradescope import scratch
from course.grading import lesson
from course.notebooks import graded
from course.running.jobs import Limits

_HERE = Path(__file__).resolve().parent
_SCRIPTS = ("setup.sh", "run_autograder")
_REQUIREMENTS = "requirements.txt"
_CONFIG_START = ("from course.environment import activate", "activate()", "c = get_config()")
_CLUTTER = ("__pycache__", ".ipynb_checkpoints", ".DS_Store")


@dataclass(frozen=True)
class Autograder:
    """What the instructor needs to set the assignment up."""

    path: Path
    points: float
    by_hand: dict[str, float]
    limits: Limits


def write(name: str, output: Path | None = None) -> Autograder:
    """Nothing reaches `output` until the lesson has loaded from what is shipped."""
    course = around(Path.cwd())
    output = output or (course.root if course else Path.cwd()) / f"gradescope-{name}.zip"
    if output.suffix.lower() != ".zip" or output.is_dir():
        raise CourseError(f"Name a file that ends in .zip, not {output}.")
    refuse_to_replace(output)
    limits = lesson.limits(course) if course else Limits()
    with TemporaryDirectory() as staging:
        staged = Path(staging)
        _stage_lesson(name, course, limits, staged / "course")
        with scratch.opened(staged / "course", hidden=False) as (folder, loaded):
            answers = [cell for cell in graded.read(folder.source(name)) if cell.is_answer]
            # To begin a new gradebook takes nbgrader longer than to grade a notebook.
            shutil.copy(str(folder.database()), staged / "course")
        _stage_project(name, staged)
        _archive(staged, output)
    by_hand = {str(cell.id): cell.points for cell in answers if cell.points is not None}
    return Autograder(output, sum(task.points for task in loaded.tasks), by_hand, limits)


def _stage_lesson(name: str, course: Folder | None, limits: Limits, root: Path) -> None:
    """Of the config only the limits go: the rest has this machine's paths, and maybe passwords."""
    place = root / "source" / name
    if course is None:
        place.mkdir(parents=True)
        shutil.copyfile(materials.notebook("solutions", name), place / f"{name}.ipynb")
    else:
        applied.require(course, name)
        released = assignments.source(course, name)
        shutil.copytree(course.source(name).parent, place, ignore=shutil.ignore_patterns(*_CLUTTER))
        nbformat.write(released, place / f"{name}.ipynb")
    settings = [f"c.CourseGrade.{key} = {value!r}" for key, value in asdict(limits).items()]
    _write_lines(root / CONFIG, [*_CONFIG_START, *settings])


def _stage_project(name: str, staged: Path) -> None:
    # Answers can read these packages, so the solution notebooks of a wheel stay out.
    left_out = shutil.ignore_patterns("_materials", ".*", *_CLUTTER)
    for package in ("autograd_lib", "graders", "course"):
        shutil.copytree(_HERE.parents[1] / package, staged / "project" / package, ignore=left_out)
    for script in _SCRIPTS:
        _write_lines(staged / script, (_HERE / script).read_text(encoding="utf-8").splitlines())
    # The same Python and NumPy as here, so that an answer does there what it does here.
    _write_lines(staged / "python-version.txt", ["{}.{}".format(*sys.version_info)])
    needs = [need for need in metadata.requires("autograd-course") or [] if "extra ==" not in need]
    needs.append("numpy=={}.{}.*".format(*metadata.version("numpy").split(".")))
    if (staged / (own := f"course/source/{name}/{_REQUIREMENTS}")).is_file():
        needs.append(f"-r {own}")
    _write_lines(staged / _REQUIREMENTS, needs)


def _write_lines(path: Path, lines: list[str]) -> None:
    """They are read on Linux, wherever they were written."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def _archive(staged: Path, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".saving-") as folder:
        draft = Path(folder, output.name)
        with zipfile.ZipFile(draft, "w") as archive:
            for path in sorted(filter(Path.is_file, staged.rglob("*"))):
                entry = zipfile.ZipInfo(path.relative_to(staged).as_posix())
                entry.create_system = 3  # Unix, or else the mode would be ignored.
                entry.external_attr = (0o100755 if entry.filename in _SCRIPTS else 0o100644) << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
        draft.replace(output)
