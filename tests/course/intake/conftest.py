import shutil
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from course.classroom import creating
from tests.course.helpers import read, write


@pytest.fixture(scope="session")
def empty_course(tmp_path_factory):
    """As much of a course as intake reads, which is far quicker to make than a whole one."""
    folder = tmp_path_factory.mktemp("empty course")
    settings = Path(creating.__file__).with_name("nbgrader_config.txt").read_text(encoding="utf-8")
    (folder / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    for lesson in ("02_autograd", "03_nn"):
        write(read("solutions", lesson), folder / "source" / lesson / f"{lesson}.ipynb")
    (folder / "exchange").mkdir()
    Gradebook(f"sqlite:///{folder / 'gradebook.db'}", "autograd").close()
    return folder


@pytest.fixture
def root(empty_course, tmp_path, monkeypatch):
    folder = shutil.copytree(empty_course, tmp_path / "class")
    monkeypatch.chdir(folder)
    return folder
