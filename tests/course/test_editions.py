"""A notebook carries its exercises and points, and whatever scores it goes by those."""

import csv
import io
import re
import shutil
import zipfile
from functools import cache

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import v4

from course import check, handout, renewal
from course.errors import CourseError
from course.notebooks import cells, submission
from graders import catalog, editions, live
from graders.editions import Edition
from graders.report import RESULT_MIME
from graders.session import Session
from graders.source import blank
from tests.course.graded_class import run
from tests.course.grading.helpers import grade, hand_in, standing
from tests.course.helpers import ROOT, cell, made_once, read, solved, write
from tests.graders.samples import DOUBLED, MUL, RIGHT, slope_of_three_times

LESSON, WRITTEN = "02_autograd", "autograd-written"
FIRST, TODAYS = editions.declared(LESSON), editions.latest(LESSON)
STUDENT = "student07"


@pytest.fixture(scope="session")
def stored(shared):
    """What the first edition wrote. Copy it before changing it."""
    archive = ROOT / "tests" / "release" / "d87c942" / "stored.tar.xz"
    return made_once(shared / "first", lambda to: shutil.unpack_archive(archive, to, filter="data"))


def first_edition(stored, lesson=LESSON):
    return nbformat.read(stored / "notebooks" / f"{lesson}.ipynb", as_version=4)


def class_of(edition, stored, new_course, tmp_path):
    root = shutil.copytree(stored / "class" if edition is FIRST else new_course, tmp_path / "class")
    shutil.rmtree(root / "submitted", ignore_errors=True)
    return root


def answered(edition, stored):
    notebook = first_edition(stored) if edition is FIRST else solved(LESSON)
    cell(notebook, WRITTEN).source = "My written answer."
    return notebook


def in_a_kernel(notebook):
    """What the checks say, for those that are worth anything."""
    graded = v4.new_notebook(cells=[each for each in notebook.cells if "nbgrader" in each.metadata])
    NotebookClient(graded, kernel_name="python3", allow_errors=True, timeout=300).execute()
    outputs = (output for each in graded.cells for output in each.get("outputs", ()))
    results = filter(None, (output.get("data", {}).get(RESULT_MIME) for output in outputs))
    return {each["id"]: (each["score"], each["max_score"]) for each in results if each["max_score"]}


def marks(exercises):
    return {each.id: (each.score, each.max_score) for each in exercises if each.max_score}


@pytest.mark.slow
@pytest.mark.parametrize("edition", [FIRST, TODAYS], ids=["first", "todays"])
def test_each_way_of_scoring_goes_by_the_notebook(edition, stored, new_course, tmp_path):
    notebook, root = answered(edition, stored), class_of(edition, stored, new_course, tmp_path)
    cell(notebook, MUL.id).source = f"%%piece {MUL.id}\n"
    expected = {name: (points, points) for name, points in edition.points.items() if points}
    expected[MUL.id] = (0, edition.points[MUL.id])
    path = hand_in(root, STUDENT, notebook)

    assert submission.read(path).edition == edition
    assert marks(check.check(path).exercises) == expected
    grade(root)
    assert marks(standing(root)[STUDENT].exercises) == expected
    assert in_a_kernel(notebook) == expected


@pytest.mark.slow
def test_points_that_only_the_first_cell_gives_are_the_ones_that_count(tmp_path):
    edition = Edition(LESSON, editions.LATEST, {"autograd-order": 0, MUL.id: 33})
    notebook = v4.new_notebook(cells=[cells.setup_cell(edition)])
    for name, points in edition.points.items():
        tried = cells.check_cell(name, points, hidden_installed=False)
        del tried.metadata.nbgrader["points"]
        notebook.cells += [cell(solved(LESSON), name), tried]
    assert marks(check.check(write(notebook, tmp_path / "w.ipynb")).exercises) == {MUL.id: (33, 33)}
    assert in_a_kernel(notebook) == {MUL.id: (33, 33)}


@pytest.mark.parametrize("keeps_metadata", [True, False])
@pytest.mark.parametrize("lesson", catalog.CORE)
def test_update_carries_a_first_edition_into_todays_text(lesson, keeps_metadata, stored, workspace):
    old, fresh = first_edition(stored, lesson), read("lessons", lesson)
    question = next(each for each in old.cells if each.id.endswith("-written"))
    question.source = "My written answer."
    mine = {
        name: cell(old, name).source for name in [*editions.declared(lesson).points, question.id]
    }
    if not keeps_metadata:
        for each in old.cells:
            each.metadata = {}
    path = write(old, workspace / f"{lesson}.ipynb")

    renewal.update(workspace, lesson)

    new = nbformat.read(path, as_version=4)
    nbformat.validate(new)
    assert [(each.id, each.source) for each in new.cells] == [
        (each.id, mine.get(each.id, each.source)) for each in fresh.cells
    ]
    assert submission.read(path).edition == editions.latest(lesson)


def test_update_never_leaves_an_earlier_first_cell_to_run(stored, workspace):
    old = first_edition(stored)
    old.cells.append(v4.new_code_cell(cell(old, "setup").source + "\nmine = 1"))
    for each in old.cells:
        each.metadata, each.id = {}, v4.new_code_cell().id
    path = write(old, workspace / f"{LESSON}.ipynb")
    renewal.update(workspace, LESSON)
    new = nbformat.read(path, as_version=4).cells
    code = [each.source for each in new if each.cell_type == "code"]
    assert [each for each in code if "graders.start(" in each] == [
        cell(read("lessons", LESSON), "setup").source
    ]
    assert any("mine = 1" in each.source for each in new)


def test_an_exercise_that_is_reset_keeps_the_points_of_its_notebook(stored, workspace):
    path = write(first_edition(stored), workspace / f"{LESSON}.ipynb")
    for name in FIRST.points:
        renewal.reset_exercise(workspace, LESSON, name)
    new = nbformat.read(path, as_version=4)
    for name, points in FIRST.points.items():
        assert cell(new, cells.check_id(name)).metadata.nbgrader.points == points
    for name in TODAYS.points.keys() - FIRST.points.keys():
        with pytest.raises(CourseError, match="course update"):
            renewal.reset_exercise(workspace, LESSON, name)


@cache
def untouched(piece_id):
    source = cell(read("lessons", catalog.lesson_of(piece_id)), piece_id).source
    return source.partition("\n")[2]


def test_practice_runs_only_while_it_is_tried():
    with live.only([]):
        session = Session()
        session.start(Edition(LESSON, editions.LATEST, {MUL.id: 0}))
        for source, slope in ((untouched(MUL.id), 3), (DOUBLED, 6), (untouched(MUL.id), 3)):
            assert session.answer(MUL, source) == []
            assert slope_of_three_times() == slope
        assert session.check(MUL).is_excused
        session.answer(MUL, RIGHT)
        result = session.check(MUL)
        assert result.passed and result.max_score == 0


@pytest.mark.parametrize("lesson", catalog.LESSONS)
def test_untouched_practice_leaves_the_reference_and_raises_nothing(lesson):
    edition = editions.latest(lesson)
    with live.only([]):
        session = Session()
        session.start(edition)
        for piece in set(catalog.lesson_pieces(lesson)) - set(edition.graded):
            assert session.answer(piece, untouched(piece.id)) == []
            assert session.check(piece).is_excused and live.installed(piece.id) is None


@pytest.mark.slow
@pytest.mark.parametrize(("theirs", "ours"), [(FIRST, TODAYS), (TODAYS, FIRST)], ids=["old", "new"])
def test_another_edition_is_flagged(theirs, ours, stored, new_course, tmp_path, monkeypatch):
    root = class_of(ours, stored, new_course, tmp_path)
    hand_in(root, STUDENT, answered(theirs, stored))
    grade(root)
    monkeypatch.chdir(root)
    rows = csv.DictReader(io.StringIO(run("gradebook").stdout))
    (row,) = (each for each in rows if (each["student_id"], each["lesson"]) == (STUDENT, LESSON))
    assert row["status"] == "review"
    assert re.search(f"of edition {theirs.number}.*of edition {ours.number}", row["note"])


@pytest.mark.slow
def test_a_first_edition_class_hands_out_that_edition(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(class_of(FIRST, stored, None, tmp_path))
    with zipfile.ZipFile(handout.write([LESSON])[0]) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert submission.decode(files[f"lessons/{LESSON}.ipynb"], "it").edition == FIRST
    code = b"".join(data for name, data in files.items() if name.endswith(".py")).decode()
    for lesson in catalog.CORE:
        for piece in editions.declared(lesson).graded:
            assert (blank(piece) in code) == (lesson != "01_tensors"), piece.id
