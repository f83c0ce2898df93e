"""`course handout`: the lessons so far and a library with gaps, as a zip that pip installs."""

import json
import shutil
import zipfile
from importlib import metadata
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from course import leaks, materials
from course.classroom.folder import Folder, around, refuse_to_replace
from course.errors import CourseError
from graders import catalog
from graders.blanking import blank_pieces

_PACKAGES = Path(__file__).resolve().parents[1]
_PROJECT = "autograd-course"


def write(lesson: str, output: Path | None = None) -> Path:
    """Nothing reaches `output` until it has passed the check for leaks."""
    course = around(Path.cwd())
    output = (
        output or (course.root if course else Path.cwd()) / "handouts" / f"{_PROJECT}-{lesson}.zip"
    )
    if output.suffix != ".zip" or output.is_dir():
        raise CourseError(f"Name a file that ends in .zip, not {output}: pip goes by its name.")
    refuse_to_replace(output)
    files = _contents(lesson, course) | _project_files(lesson, output.name)
    if found := leaks.find(files, lesson, course):
        more = f" (and {len(found) - 3} more)" if len(found) > 3 else ""
        raise CourseError(f"No handout was written, because {'; '.join(found[:3])}{more}.")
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
    return output


def _contents(lesson: str, course: Folder | None) -> dict[str, bytes]:
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        for package in ("autograd_lib", "graders", "course"):
            for path in (_PACKAGES / package).rglob("*"):
                name = path.relative_to(_PACKAGES).as_posix()
                if path.is_file() and leaks.may_be_handed_out(name, lesson):
                    (staged / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, staged / name)
        blank_pieces(staged, leaks.secret_pieces(lesson, course))
        paths = (path for path in staged.rglob("*") if path.is_file())
        files = {path.relative_to(staged).as_posix(): path.read_bytes() for path in paths}
    for name in catalog.lessons_up_to(lesson):
        files[leaks.notebook_name(name)] = _notebook(name, course).read_bytes()
    return files


def _notebook(lesson: str, course: Folder | None) -> Path:
    """In a course folder, the text that the class will be graded against."""
    if course is not None:
        if (path := course.release(lesson)).is_file():
            return path
        raise CourseError(f"{path} is missing. Run `nbgrader generate_assignment {lesson}`.")
    return materials.notebook("lessons", lesson)


def _project_files(lesson: str, file_name: str) -> dict[str, bytes]:
    """Made from the installed project's metadata, which a checkout and a wheel both have."""
    project = metadata.distribution(_PROJECT)
    needs = project.requires or []
    facts = {
        "lesson": lesson,
        "file": file_name,
        "version": f"{project.version.partition('+')[0]}+handout.{lesson.replace('_', '.')}",
        "python": project.metadata["Requires-Python"],
        "dependencies": json.dumps([need for need in needs if "extra ==" not in need], indent=4),
    }
    for extra in ("cuda", "cuda13"):
        facts[extra] = json.dumps(
            [need.partition(";")[0] for need in needs if f"'{extra}'" in need]
        )
    texts = {"LICENSE": str(project.read_text("licenses/LICENSE"))}
    for name, template in {"README.md": "readme", "pyproject.toml": "pyproject"}.items():
        path = Path(__file__).with_name(f"handout_{template}.txt")
        texts[name] = Template(path.read_text(encoding="utf-8")).substitute(facts)
    return {name: text.encode("utf-8") for name, text in texts.items()}
