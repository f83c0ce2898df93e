"""`course backup` and `course restore`, and the magic that runs any command."""

import shutil
import zipfile

import pytest

from course import backup
from course.errors import CourseError
from course.lab import copy_missing_lessons
from tests.course.helpers import contents, python, read, solved, write

LESSON = "02_autograd.ipynb"


@pytest.fixture
def saved(workspace, tmp_path):
    copy_missing_lessons(workspace)
    write(solved("02_autograd"), workspace / LESSON)
    for name in ("my_library/autograd-mul.py", "notes/é.txt", ".ipynb_checkpoints/old.ipynb"):
        (workspace / name).parent.mkdir()
        (workspace / name).write_text("mine", encoding="utf-8")
    backup.write(workspace, workspace / "first.zip")
    backup.write(workspace, tmp_path / "work.zip")
    return tmp_path / "work.zip"


@pytest.mark.parametrize("form", ["zip", "folder", "zipped again"])
def test_work_takes_the_place_of_untouched_lessons(saved, workspace, tmp_path, form):
    copy_missing_lessons(other := tmp_path / "other")
    opened = read("lessons", "02_autograd")
    opened.metadata["language_info"] = {"name": "python"}
    write(opened, other / LESSON)
    if form != "zip":
        shutil.unpack_archive(saved, saved := tmp_path / "unpacked")
    if form == "zipped again":
        shutil.make_archive(tmp_path / "again", "zip", tmp_path, "unpacked")
        saved = tmp_path / "again.zip"
    done = backup.restore(other, saved)
    assert sorted(done.added) == [LESSON, "my_library/autograd-mul.py", "notes/é.txt"]
    assert (other / LESSON).read_bytes() == (workspace / LESSON).read_bytes()
    assert not done.set_aside


def test_no_work_is_overwritten_and_none_is_lost(saved, workspace):
    earlier = (workspace / LESSON).read_bytes()
    write(solved("02_autograd", **{"autograd-mul": "return 1"}), workspace / LESSON)
    (workspace / "my_library/autograd-mul.py").write_text("newer", encoding="utf-8")
    before = contents(workspace)
    done = backup.restore(workspace, saved)
    assert before.items() <= contents(workspace).items()
    kept = {name: path.read_bytes() for name, path in done.set_aside.items()}
    assert kept == {LESSON: earlier, "my_library/autograd-mul.py": b"mine"}
    with pytest.raises(CourseError, match="already there"):
        backup.write(workspace, saved)


@pytest.mark.parametrize("name", ["../out.txt", "/out.txt", "C:out.txt", "a\\..\\..\\out.txt"])
def test_a_name_that_leads_out_of_the_workspace_is_refused(saved, tmp_path, name):
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr(name, "text")
    with pytest.raises(CourseError, match="outside your workspace"):
        backup.restore(tmp_path / "other", saved)
    assert not (tmp_path / "other").exists()


def test_another_file_is_named_for_what_it_is(saved, workspace, tmp_path):
    (tmp_path / "cut.zip").write_bytes(saved.read_bytes()[:500])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    causes = {"cut.zip": "not a zip file", "empty.zip": "not made by", "none.zip": "no file"}
    for name, cause in causes.items():
        with pytest.raises(CourseError, match=cause):
            backup.restore(workspace, tmp_path / name)


@pytest.mark.slow
def test_the_magic_runs_the_command_but_not_in_grading(workspace, tmp_path):
    cells = [
        "import graders, os",
        "%course lab",
        '%course backup "my work"  # to go on at home',
        "%course package mine.zip",
        "os.environ['NBGRADER_EXECUTION'] = 'autograde'",
        "%course backup graded",
    ]
    script = f"from tests.browser_kernel import run\nfor each in {cells!r}: print(run(each))"
    assert "JupyterLab is not started" in python("-c", script, cwd=tmp_path).stdout
    assert sorted(path.name for path in tmp_path.glob("*.zip")) == ["mine.zip", "my work.zip"]
    assert LESSON in zipfile.ZipFile(tmp_path / "my work.zip").namelist()
    assert "mine/pyproject.toml" in zipfile.ZipFile(tmp_path / "mine.zip").namelist()
