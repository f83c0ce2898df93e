"""`course handout`: the lessons so far and a library with gaps, as a zip that pip installs."""

import json
import re
import shutil
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from course import leaks, materials, releasing, scope
from course.classroom.folder import Folder, around, refuse_to_replace
from course.errors import CourseError
from course.folders import files_beside_notebooks
from course.scope import Scope
from graders import editions
from graders.blanking import blank_pieces

_PACKAGES = Path(__file__).resolve().parents[1]
_PROJECT = "autograd-course"
# Which of the project's dependencies a handout has. Their versions are in pyproject.toml.
_FOR_NOTEBOOKS = ("cloudpickle", "ipython", "matplotlib", "numpy", "threadpoolctl")
_FOR_COMMANDS = ("ipykernel", "jupyterlab", "nbclient", "nbformat", "rich", "typer")
_FOR_A_HUB = ("nbgrader", "sqlalchemy")


def write(lessons: Sequence[str], output: Path | None = None) -> tuple[Path, Scope]:
    """Nothing reaches `output` until it has passed the check for leaks."""
    course = around(Path.cwd())
    covered = scope.of(lessons, course)
    lesson = covered.open[-1]
    output = (
        output or (course.root if course else Path.cwd()) / "handouts" / f"{_PROJECT}-{lesson}.zip"
    )
    if output.suffix != ".zip" or output.is_dir():
        raise CourseError(f"Name a file that ends in .zip, not {output}: pip goes by its name.")
    refuse_to_replace(output)
    files = checked_files(covered, output.name)
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".saving-") as folder:
        draft = Path(folder, output.name)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, data in sorted(files.items()):
                # With no dates in it, the same course always gives the same bytes.
                entry = zipfile.ZipInfo(f"{_PROJECT}-{lesson}/{name}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        draft.replace(output)
    return output, covered


def checked_files(covered: Scope, file_name: str, what: str = "handout") -> dict[str, bytes]:
    """The project that students get, once it has passed the check for leaks."""
    files = _contents(covered) | _project_files(covered.open[-1], file_name)
    if found := leaks.find(files, covered):
        more = f" (and {len(found) - 3} more)" if len(found) > 3 else ""
        raise CourseError(f"No {what} was written, because {'; '.join(found[:3])}{more}.")
    return files


def _contents(covered: Scope) -> dict[str, bytes]:
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        for package in ("autograd_lib", "graders", "course"):
            for path in (_PACKAGES / package).rglob("*"):
                name = path.relative_to(_PACKAGES).as_posix()
                if path.is_file() and leaks.may_be_handed_out(name, covered):
                    (staged / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, staged / name)
        blank_pieces(staged, covered.secret)
        paths = (path for path in staged.rglob("*") if path.is_file())
        files = {path.relative_to(staged).as_posix(): path.read_bytes() for path in paths}
    unasked = editions.UNASKED.relative_to(_PACKAGES).as_posix()
    files[unasked] = "\n".join(covered.unasked).encode()
    beside: dict[Path, tuple[str, bytes]] = {}
    for lesson in covered.notebooks:
        path = _notebook(lesson, covered.course)
        files[leaks.notebook_name(lesson)] = path.read_bytes()
        for name, data in (files_beside_notebooks(path.parent) if covered.course else {}).items():
            files[(materials.place_of_files(lesson) / name).as_posix()] = data
            other, same = beside.setdefault(materials.place(lesson).parent / name, (lesson, data))
            if same != data:
                raise CourseError(
                    f"{other} and {lesson} each have a {name} of their own, and students keep both "
                    "in one folder. Rename one."
                )
    return files


def _notebook(lesson: str, course: Folder | None) -> Path:
    """In a course folder, the text that the class will be graded against."""
    if course is None:
        return materials.notebook("lessons", lesson)
    with course.locked():
        if releasing.is_due(course, lesson):
            try:
                releasing.release(course, lesson)
            except CourseError as error:
                raise CourseError(f"{error}. `course apply` may mend that.") from error
    return course.release(lesson)


def _project_files(lesson: str, file_name: str) -> dict[str, bytes]:
    """Made from the installed project's metadata, which a checkout and a wheel both have."""
    project = metadata.distribution(_PROJECT)
    needs = project.requires or []
    label = ".".join(re.findall("[A-Za-z0-9]+", lesson))
    facts = {
        "lesson": lesson,
        "file": file_name,
        "version": f"{project.version.partition('+')[0]}+handout.{label}",
        "python": project.metadata["Requires-Python"],
        "dependencies": json.dumps(_named(needs, _FOR_NOTEBOOKS + _FOR_COMMANDS), indent=4),
        "hub": json.dumps(_named(needs, _FOR_A_HUB)),
    }
    for extra in ("cuda", "cuda13", "pretrained"):
        facts[extra] = json.dumps(materials.extra(extra))
    texts = {"LICENSE": str(project.read_text("licenses/LICENSE"))}
    for name, template in {"README.md": "readme", "pyproject.toml": "pyproject"}.items():
        path = Path(__file__).with_name(f"handout_{template}.txt")
        texts[name] = Template(path.read_text(encoding="utf-8")).substitute(facts)
    return {name: text.encode("utf-8") for name, text in texts.items()}


def _named(needs: list[str], names: Sequence[str]) -> list[str]:
    always = (need for need in needs if "extra ==" not in need)
    return [need for need in always if re.split(r"[^\w.-]", need)[0] in names]
