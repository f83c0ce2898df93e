"""Writes the project's files, and makes sure that the library in it loads."""

import json
import shutil
import subprocess
import sys
import traceback
from collections import defaultdict
from importlib import import_module, metadata
from itertools import groupby, pairwise
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import autograd_lib
from autograd_lib.host import IN_BROWSER
from course import materials
from course.errors import CourseError
from course.folders import new_folder, new_zip
from course.package.fitting import fitted
from course.package.splicing import LAZY_ANNOTATIONS, spliced, without_markers
from course.package.trials import without_trials
from graders import catalog
from graders.afresh import new_modules
from graders.blanking import remove_fast_paths
from graders.names import STANDARD_IMPORTS
from graders.report import progress
from graders.source import is_blank
from graders.standing import Standing, standings

_TEMPLATES = {
    "README.md": "readme.txt",
    "pyproject.toml": "pyproject.txt",
    "tests/test_library.py": "tests.txt",
    "tests/conftest.py": "conftest.txt",
}
_GAPS = """
It was packaged from a handout. A piece that is missing below, or belongs to a later lesson, raises
`NotImplementedError`, and the tests that need it are skipped.
"""


def write(folder: Path) -> list[Standing]:
    """Returns how each piece stood. One that is not the student's is left as the reference."""
    with new_folder(folder):
        found = standings(catalog.all_pieces())
        library = folder / "autograd_lib"
        original = Path(autograd_lib.__file__).parent
        if folder.resolve().is_relative_to(original):
            raise CourseError(f"{folder} is inside the library. Name a folder outside it.")
        shutil.copytree(original, library, ignore=shutil.ignore_patterns("__pycache__"))
        _splice_all(folder, [saved for saved in found if not saved.piece.is_program])
        _write_programs(folder, [saved for saved in found if saved.piece.is_program])
        remove_fast_paths(library, [saved.piece for saved in found if saved.is_theirs])
        listed = [saved for saved in found if saved.is_theirs or not saved.piece.is_program]
        facts = {"pieces": progress.owned(found), "table": "\n".join(map(_row, listed))}
        facts["gaps"] = "" if catalog.hidden_installed() else _GAPS
        facts["pretrained"] = json.dumps(materials.extra("pretrained"))
        (folder / "tests").mkdir()
        for name, template in _TEMPLATES.items():
            text = Template(_read(Path(__file__).with_name(template))).substitute(facts)
            _write(folder / name, text)
        licence = metadata.distribution("autograd-course").read_text("licenses/LICENSE")
        _write(folder / "LICENSE", str(licence))
        _require_that_it_loads(folder)
    return found


def write_zip(path: Path) -> list[Standing]:
    """The same as one file, which can be downloaded, and which pip installs as it is."""
    with new_zip(path) as archive, TemporaryDirectory() as scratch:
        found = write(Path(scratch, path.stem))
        for file in filter(Path.is_file, sorted(Path(scratch).rglob("*"))):
            if "__pycache__" not in file.parts:
                archive.writestr(file.relative_to(scratch).as_posix(), file.read_bytes())
    return found


def _splice_all(folder: Path, found: list[Standing]) -> None:
    taken: dict[str, set[str]] = defaultdict(set)
    for saved in found:
        if saved.is_theirs and saved.answer and saved.answer.source:
            piece = saved.piece
            path, module = (
                folder / "autograd_lib" / progress.place(saved),
                vars(import_module(piece.module)),
            )
            owners = {target.partition(".")[0] for target in piece.targets}
            source = without_trials(saved.answer.source, owners)
            source = fitted(piece, source, module, taken[piece.module])
            _write(path, spliced(_read(path), piece, source, module))
    for path in folder.rglob("*.py"):
        _write(path, without_markers(_read(path)))


def _write_programs(folder: Path, found: list[Standing]) -> None:
    """One file a lesson, beside the library."""
    for place, members in groupby((saved for saved in found if saved.is_theirs), progress.place):
        answers = [saved.answer for saved in members if saved.answer]
        names = ("math", "np") if answers[0].piece.builds_on is not None else STANDARD_IMPORTS
        imports = "\n".join(STANDARD_IMPORTS[name] for name in names)
        parts = [
            f"{LAZY_ANNOTATIONS}\n\n{imports}",
            *(str(each.source).strip() for each in answers),
        ]
        (folder / place).parent.mkdir(exist_ok=True)
        _write(folder / place, without_markers("\n\n\n".join(parts) + "\n"))


def _row(saved: Standing) -> str:
    author = "**mine**" if saved.is_theirs else "missing" if is_blank(saved.piece) else "the course"
    inside = "" if saved.piece.is_program else "autograd_lib/"
    link = f"[{progress.place(saved)}]({inside}{progress.place(saved)})"
    return f"| `{saved.piece.id}` | {saved.piece.title} | {author} | {link} |"


def _traceback_of_loading(folder: Path) -> str:
    if IN_BROWSER:
        with new_modules():
            sys.path.insert(0, str(folder))
            try:
                import_module("autograd_lib")
            except Exception:
                return traceback.format_exc()
        return ""
    run = subprocess.run(
        [sys.executable, "-B", "-E", "-c", "import autograd_lib"],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return (run.stderr or f"status {run.returncode}") if run.returncode else ""


def _require_that_it_loads(folder: Path) -> None:
    if lines := [line.strip() for line in _traceback_of_loading(folder).splitlines()]:
        failing = [after for line, after in pairwise(lines) if line.endswith(" in <module>")][-1:]
        raise CourseError(
            f"An answer's line `{''.join(failing)}` runs before the library has loaded "
            f"({lines[-1]}). If the answer needs that line, move it inside its function, and if "
            "not, delete it. Then check the exercise, and try again."
        )


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
