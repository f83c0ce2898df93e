"""`course init`: an ordinary nbgrader course folder, with every lesson as an assignment."""

import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment

from course import materials
from course.classroom.converters import convert
from course.classroom.folder import CLASS_FILE, CONFIG, LATE_SETTINGS, Folder
from course.errors import CourseError
from course.folders import new_folder
from graders import catalog

_TEMPLATES = {CONFIG: "nbgrader_config.txt", LATE_SETTINGS: "late.txt", CLASS_FILE: "class.txt"}


def init(root: Path) -> None:
    if not catalog.hidden_installed():
        raise CourseError("This installation has no hidden cases, so it cannot grade a class.")
    solutions = {lesson: materials.notebook("solutions", lesson) for lesson in catalog.LESSONS}
    if set("[*?") & set(str(root.resolve())):
        raise CourseError(f"nbgrader cannot work in {root.resolve()}: its path has a [, * or ?.")
    with new_folder(root):
        for name in _TEMPLATES:
            write_template(root, name)
        (root / "exchange").mkdir()
        folder = Folder(root)
        folder.database()  # It refuses a path that would send nbgrader to another file.
        for lesson, solution in solutions.items():
            folder.source(lesson).parent.mkdir(parents=True)
            shutil.copyfile(solution, folder.source(lesson))
            convert(GenerateAssignment, root, lesson, config=folder.config)


def write_template(root: Path, name: str) -> None:
    shutil.copyfile(Path(__file__).with_name(_TEMPLATES[name]), root / name)
