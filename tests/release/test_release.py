"""What each release offered still works, and what users stored with it still opens, whole.

A test here goes only by commands and public names. If one fails, mend the product.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

import autograd_lib as torch
from graders import live
from tests.course.helpers import cell, course, nbgrader, python, read
from tests.release import surface
from tests.release.training import new_training, train

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/results.json"))
LESSON = "02_autograd"


def facts(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
each_lesson = pytest.mark.parametrize(
    ("release", "lesson"),
    [
        pytest.param(release, lesson, id=f"{release.name}-{lesson}")
        for release in RELEASES
        for lesson in facts(release, "results")
        if lesson[0].isdigit()
    ],
)


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    shutil.unpack_archive(release / "stored.tar.xz", tmp_path / "stored", filter="data")
    monkeypatch.setenv("COURSE_WORKSPACE", str(tmp_path / "stored" / "workspace"))
    return tmp_path / "stored"


@each_release
def test_every_public_name_takes_the_same_arguments(release):
    broken = {}
    for path, old in facts(release, "names").items():
        try:
            found = surface.breaks(old, surface.find(path), "." in path.partition(":")[2])
        except (ImportError, AttributeError):
            found = ["is gone"]
        broken |= {path: found} if found else {}
    assert broken == {}


@each_release
def test_every_command_takes_the_same_arguments_and_flags(release):
    now = surface.commands()
    for name, old in facts(release, "commands").items():
        arguments, flags = now[name]["arguments"], now[name]["flags"]
        count = len(old["arguments"])
        assert arguments[:count] == old["arguments"], name
        assert set(old["flags"]) <= set(flags), name
        added = [*arguments[count:], *(set(flags) - set(old["flags"]))]
        assert not [each for each in added if each.startswith("!")], name


@each_release
def test_an_answer_finds_every_name_that_its_module_offered(release):
    broken = {}
    for piece_id, offered in facts(release, "answer_globals").items():
        with live.only([]):
            names = surface.names_in_an_answer(piece_id)
        for name, old in offered.items():
            found = surface.breaks(old, names[name]) if name in names else ["is gone"]
            broken |= {(piece_id, name): found} if found else {}
    assert broken == {}


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        ("x, dim=0, *, out=None", False),
        ("x, dim=0, keepdim=False, out=None", False),
        ("y, dim=0, *, out=None", True),
        ("x, dim=1, *, out=None", True),
        ("x, *, dim=0, out=None", True),
        ("x, dim=0", True),
        ("x, dim=0, *, out=None, order", True),
    ],
)
def test_the_rule_for_arguments_knows_a_break(new, is_broken):
    function = eval(f"lambda {new}: None", {"__name__": "autograd_lib"})
    assert bool(surface.breaks(["x", "dim=0", "*", "out=None"], function)) == is_broken


@pytest.mark.slow
@each_lesson
def test_an_answered_notebook_gets_the_same_scores(release, lesson, stored):
    expected, path = facts(release, "results")[lesson], stored / "notebooks" / f"{lesson}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    piece_id, wrong_answer = expected["slip"]
    cell(notebook, piece_id).source = wrong_answer
    nbformat.write(notebook, path)
    found = json.loads(course("check", path, "--json", status=1).stdout)["exercises"]
    assert {each["id"]: [each["score"], each["max_score"]] for each in found} == expected["scores"]


@pytest.mark.slow
@each_lesson
def test_an_answered_notebook_runs_on_the_saved_library(release, lesson, stored):
    (stored / "workspace/my_library/use_reference/autograd-clamp").unlink()
    notebook = nbformat.read(stored / "notebooks" / f"{lesson}.ipynb", as_version=4)
    # While the other cells are still today's, nbval has run them.
    others = {each.source for each in notebook.cells if "nbgrader" not in each.metadata}
    if others <= {each.source for each in read("solutions", lesson).cells}:
        notebook.cells = [each for each in notebook.cells if "nbgrader" in each.metadata]
    NotebookClient(notebook, timeout=300, shutdown_kernel="immediate").execute(cwd=stored)
    for piece_id, (_, points) in facts(release, "results")[lesson]["scores"].items():
        assert float(cell(notebook, f"{piece_id}-check").outputs[0].data["text/plain"]) == points
    assert not (stored / "workspace/my_library/set_aside").exists()


@each_release
def test_every_saved_piece_is_still_the_students(release, stored):
    saved = {path.stem for path in (stored / "workspace/my_library").glob("*.py")}
    assert saved == set(facts(release, "answer_globals"))
    shown = course("progress").stdout
    assert set(re.findall(r"(?m)^ +yours +(\S+)", shown)) == saved - {"autograd-clamp"}
    assert re.findall(r"(?m)^ +reference +(\S+)", shown) == ["autograd-clamp"]


@pytest.mark.slow
@each_release
def test_the_saved_pieces_still_make_a_package(release, stored):
    course("package", stored / "mine")
    python("-m", "pytest", "-q", cwd=stored / "mine")
    readme = (stored / "mine/README.md").read_text(encoding="utf-8")
    assert readme.count("**mine**") == len(facts(release, "answer_globals")) - 1


@each_release
def test_training_goes_on_from_a_checkpoint(release, stored):
    loaded, parts = torch.load(stored / "checkpoint.pt"), new_training()
    assert loaded["plain"] == (1, 2.5, None, {"\u00e9"})
    for part, state in zip(parts, loaded["states"], strict=True):
        part.load_state_dict(state)
    assert train(*parts) == pytest.approx(facts(release, "results")["checkpoint"], rel=1e-6)


def exported(root):
    rows = csv.DictReader(io.StringIO(course("gradebook", cwd=root).stdout))
    return [row for row in rows if row["lesson"] == LESSON]


def manual_marks(root):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        return {
            (work.student.id, each.name, kind): value
            for work in book.notebook_submissions(LESSON, LESSON)
            for kind, cells in (("manual_score", work.grades), ("manual_comment", work.comments))
            for each in cells
            if (value := getattr(each, kind)) is not None
        }


@pytest.mark.slow
@each_release
def test_a_graded_class_keeps_its_grades_notes_and_marks(release, stored):
    def assert_as_released():
        for row, old in zip(exported(root), facts(release, "results")["class"], strict=True):
            assert row | {"note": ""} == old | {"note": ""}
            for sentence in re.split(r"(?<=\.) ", old["note"]):
                assert sentence in row["note"]
        assert manual_marks(root) == marks

    root = stored / "class"
    marks = manual_marks(root)
    assert len(marks) == 6
    assert_as_released()
    course("grade", LESSON, cwd=root)
    assert_as_released()

    course("return", LESSON, "feedback.zip", cwd=root)
    with zipfile.ZipFile(root / "feedback.zip") as archive:
        page = archive.read(f"Student One_11_assignsubmission_file_/{LESSON}.html").decode()
    assert "Well argued." in page


@pytest.mark.slow
@each_release
def test_a_class_goes_on_with_its_roster_and_with_nbgraders_own_commands(release, stored):
    root, work = stored / "class", stored / "Student Nickname_15_assignsubmission_file"
    work.mkdir()
    shutil.copy(stored / "notebooks" / f"{LESSON}.ipynb", work)
    download = shutil.make_archive(stored / "download", "zip", stored, work.name)
    assert "7 unchanged" in course("roster", "students.csv", cwd=root).stdout
    assert "1 updated" in course("collect", LESSON, download, cwd=root).stdout
    nbgrader("autograde", LESSON, "--student", "student05", "--force", cwd=root)

    settings = (root / "late.toml").read_text(encoding="utf-8")
    (root / "late.toml").write_text(settings.replace("= 10", "= 20"), encoding="utf-8")
    ours = {row["student_id"]: row["score"] for row in exported(root)}
    nbgrader("export", cwd=root)
    with (root / "grades.csv").open(encoding="utf-8") as file:
        theirs = {r["student_id"]: r for r in csv.DictReader(file) if r["assignment"] == LESSON}
    assert float(ours["student05"]) == 97
    assert float(theirs["student02"]["late_submission_penalty"]) > 15
    assert float(theirs["student02"]["score"]) == pytest.approx(float(ours["student02"]))
