"""`course init`: an ordinary nbgrader course folder, with every lesson as an assignment."""

import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from course import materials
from course.converters import convert
from course.errors import CourseError
from course.folders import new_folder
from course.marks import policy
from graders import catalog

_CONFIG = "nbgrader_config.py"


def init(root: Path) -> None:
    if not catalog.hidden_installed():
        raise CourseError("This installation has no hidden cases, so it cannot grade a class.")
    solutions = {lesson: materials.notebook("solutions", lesson) for lesson in catalog.LESSONS}
    if set("[*?") & set(str(root.resolve())):
        raise CourseError(f"nbgrader cannot work in {root.resolve()}: its path has a [, * or ?.")
    with new_folder(root):
        shutil.copyfile(Path(__file__).with_name("nbgrader_config.txt"), root / _CONFIG)
        policy.write_template(root)
        (root / "exchange").mkdir()
        for lesson, solution in solutions.items():
            (root / "source" / lesson).mkdir(parents=True)
            shutil.copyfile(solution, root / "source" / lesson / solution.name)
            convert(GenerateAssignment, root, lesson, config=settings(root))


def here() -> Path:
    """The course folder that the command was started in, or below."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / _CONFIG).is_file() and (folder / "source").is_dir():
            return folder
    raise CourseError("This is no course folder. Go into one, or make one: `course init DIR`.")


def settings(root: Path) -> Config:
    """The course's configuration, as nbgrader's own commands would read it."""
    return PyFileConfigLoader(_CONFIG, path=str(root)).load_config()


def directory(root: Path) -> CourseDirectory:
    """Where nbgrader keeps this course's folders and its gradebook."""
    return CourseDirectory(root=str(root.resolve()), config=settings(root))
