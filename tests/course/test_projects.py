"""A project is a lesson that is optional. Most tests of a lesson cover the projects too."""

import re
import shutil
import zipfile

import nbformat
import pytest

import graders
from course import handout, lab, renewal, start_page, steps
from course.classroom.folder import Folder
from course.intake import register
from course.marks import records
from course.pages import report
from graders import catalog, live
from graders.report import progress
from graders.session import Session
from graders.source import SOLUTION_REGION, reference_answer
from graders.standing import Standing, standings
from graders.workspace import save
from tests.course.graded_class import page_of
from tests.course.helpers import ROOT, cell, read, solved, write

pytestmark = pytest.mark.parametrize("project", ["09_attention"])
CORE = [piece for lesson in catalog.CORE for piece in catalog.lesson_pieces(lesson)]
GRADED = sum(not piece.practice for piece in CORE)


def save_first_piece(lesson):
    piece = catalog.lesson_pieces(lesson)[0]
    save(piece.id, reference_answer(piece))
    return piece


def test_projects_have_their_own_folder_and_list(project, workspace, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(catalog, "LESSONS", catalog.CORE[:-1])
        lab.copy_missing_lessons(workspace)
    lab.copy_missing_lessons(workspace)

    text = nbformat.read(workspace / start_page.NAME, as_version=4).cells[0].source
    assert text == nbformat.reads(start_page.text(), 4).cells[0].source
    lists = [re.findall(r"\]\((.*)\)", part) for part in text.split("projects are optional")]
    assert lists == [
        [f"{name}.ipynb" for name in catalog.CORE],
        [f"projects/{name}.ipynb" for name in catalog.PROJECTS],
    ]
    assert all((workspace / link).is_file() for links in lists for link in links)


def test_a_project_is_updated_and_reset_where_it_lies(project, workspace):
    old, piece = solved(project), catalog.lesson_pieces(project)[0]
    old.metadata.autograd_course.edition = "older"
    path = write(old, workspace / "projects" / f"{project}.ipynb")
    assert lab.outdated_lessons(workspace) == [project]
    assert renewal.update(workspace, project).parent == workspace / "earlier"
    assert "# My answer" in cell(nbformat.read(path, 4), piece.id).source
    renewal.reset_exercise(workspace, project, piece.id)
    assert cell(nbformat.read(path, 4), piece.id) == cell(read("lessons", project), piece.id)


def test_a_project_runs_on_saved_pieces_and_names_no_project_that_was_left_out(
    project, monkeypatch, capsys
):
    begun = ["05_data", *catalog.PROJECTS[:1]]
    pieces = list(map(save_first_piece, begun))
    monkeypatch.setattr("graders.notebook._session", Session())
    with live.only([]):
        graders.start(project)
        assert all(live.installed(piece.id).source for piece in pieces)
    named = re.findall(r"^\w+", capsys.readouterr().out, re.MULTILINE)
    assert named == sorted({*catalog.CORE, *begun, project})


def test_progress_counts_projects_apart(project):
    def shown(found):
        return progress.as_text(found).splitlines()

    assert (
        shown(standings(catalog.all_pieces()))[0]
        == f"Your library: 0 of {GRADED} pieces are yours."
    )
    first, second, *_ = pieces = catalog.lesson_pieces(project)
    save_first_piece(project)
    found = standings(catalog.all_pieces())
    assert (
        shown(found)[0]
        == f"Your library: 0 of {GRADED} pieces, and 1 from the projects, are yours."
    )
    assert f"{project} (optional project): 1 of {len(pieces)}" in shown(found)
    assert "in 01_tensors" in shown(found)[-1]

    answer = next(each.answer for each in found if each.piece is first)
    core = [Standing(each.piece, answer) for each in found[: len(CORE)]]
    assert shown([*core, *found[len(CORE) :]])[-1].startswith(f"Next: `{second.id}`")
    untouched = [Standing(each.piece) for each in found[len(CORE) :]]
    assert shown([*core, *untouched])[-1].startswith("Every piece of the lessons is yours.")


def test_nobody_misses_a_project_until_someone_hands_it_in(project, new_course, tmp_path):
    root = shutil.copytree(new_course, tmp_path / "class")
    with register.opened(Folder(root)) as students:
        students.update([{"id": "student01"}, {"id": "student02"}])
    assert {each.lesson for each in records.read(Folder(root))} == set(catalog.CORE)

    work, piece = read("lessons", project), catalog.lesson_pieces(project)[0]
    cell(work, piece.id).source = cell(solved(project), piece.id).source
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as download:
        download.writestr("student01/mine.ipynb", nbformat.writes(work))
    steps.collect(Folder(root), project, tmp_path / "work.zip")
    steps.grade(Folder(root), project, size=1)

    found = [each for each in records.read(Folder(root)) if each.lesson not in catalog.CORE]
    assert [(each.lesson, each.status, each.score) for each in found] == [
        (project, "graded", piece.points),
        (project, "missing", None),
    ]
    shown = report.write(Folder(root)).read_text(encoding="utf-8")
    assert [each for each in catalog.PROJECTS if each in shown] == [project]
    assert f"{piece.id}-check" in page_of(root, "student01", project).read_text(encoding="utf-8")


def test_its_handout_has_the_kernels_but_not_its_answers(project, tmp_path):
    with zipfile.ZipFile(handout.write([project], tmp_path / "handout.zip")[0]) as opened:
        files = {name.partition("/")[2]: opened.read(name) for name in opened.namelist()}
    assert f"lessons/projects/{project}.ipynb" in files
    assert {ROOT / name for name in files} >= {
        path for kind in ("cu", "h") for path in ROOT.glob(f"autograd_lib/kernels/**/*.{kind}")
    }
    assert "autograd_lib/shortcuts/linear.py" in files  # It bypasses no piece of a project.
    assert ("autograd_lib/shortcuts/adam.cu" in files) == (project != "06_cuda")
    library = "\n".join(data.decode() for name, data in files.items() if name.endswith(".py"))
    for piece in catalog.all_pieces():
        regions = [each[0] for each in SOLUTION_REGION.finditer(reference_answer(piece))]
        is_past = catalog.lesson_of(piece.id) < project
        assert {each in library for each in regions} == {is_past}
