"""Updating and resetting lose nothing of a student's."""

import os
import subprocess
import sys

import nbformat
import pytest
from nbformat import v4
from nbgrader.utils import compute_checksum

from course import renewal, start_page
from course.errors import CourseError
from course.lab import outdated_lessons
from course.notebooks import cells, submission
from tests.course.grading.helpers import split
from tests.course.helpers import cell, contents, course, read, refusal, solved, write

LESSON = "02_autograd"


def older_edition():
    """Answered but for autograd-pow. The first paragraph and that stub have changed since."""
    notebook = solved(LESSON)
    notebook.metadata.autograd_course.edition = "older"
    notebook.cells[0].source = "# The old introduction"
    notebook.cells[0].id = cells.text_id(notebook.cells[0].source)
    stub = cell(notebook, "autograd-pow")
    stub.source = "%%piece autograd-pow\n# the old stub"
    stub.metadata.nbgrader.checksum = compute_checksum(stub)
    cell(notebook, "autograd-written").source = "My written answer: \u00e9\u4e2d"
    position = notebook.cells.index(cell(notebook, "autograd-mul-check"))
    notebook.cells.insert(position + 1, v4.new_code_cell("my_experiment = 1"))
    return notebook


def sources(notebook):
    return [each.source for each in notebook.cells]


def test_update_carries_answers_and_own_cells_into_the_new_text(workspace):
    old = older_edition()
    path = write(old, workspace / f"{LESSON}.ipynb")
    before = path.read_bytes()
    assert outdated_lessons(workspace) == [LESSON]
    assert f"{LESSON} is updated" in course("update").stdout

    new, fresh = nbformat.read(path, as_version=4), read("lessons", LESSON)
    nbformat.validate(new)
    for name in ("autograd-mul", "autograd-order", "autograd-written"):
        assert cell(new, name).source == cell(old, name).source
        assert cell(new, name).metadata == cell(fresh, name).metadata
    assert cell(new, "autograd-pow").source == cell(fresh, "autograd-pow").source
    assert new.cells[0].source == fresh.cells[0].source
    assert len(new.cells) == len(fresh.cells) + 1
    assert new.cells[sources(new).index("my_experiment = 1") - 1].id == "autograd-mul-check"
    assert list(contents(workspace / "earlier").values()) == [before]

    after = contents(workspace)
    assert renewal.update(workspace, LESSON) is None
    assert contents(workspace) == after and outdated_lessons(workspace) == []


def test_update_finds_answers_without_metadata_and_the_last_copy_counts(workspace):
    old = older_edition()
    old.cells.append(v4.new_code_cell("# again\n%%piece autograd-mul\n# my second try"))
    for each in old.cells:
        each.metadata, each.id = {}, v4.new_code_cell().id
    old.metadata = {}
    path = write(old, workspace / f"{LESSON}.ipynb")
    renewal.update(workspace, LESSON)
    new = nbformat.read(path, as_version=4)
    assert "my second try" in cell(new, "autograd-mul").source
    assert "# My answer" in cell(new, "autograd-sum").source
    assert cell(solved(LESSON), "autograd-mul").source in sources(new)
    assert "My written answer: \u00e9\u4e2d" in sources(new)
    assert sum(source.count("graders.check(") for source in sources(new)) == sum(
        source.count("graders.check(") for source in sources(read("lessons", LESSON))
    )


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_update_and_reset_find_a_split_answer_as_grading_does(workspace, keeps_metadata):
    old = split(split(older_edition(), "autograd-mul", "class Div"), "autograd-written", "answer")
    if not keeps_metadata:
        old.cells[old.cells.index(cell(old, "autograd-mul")) + 1].metadata = {}
    path = write(old, workspace / f"{LESSON}.ipynb")
    renewal.update(workspace, LESSON)
    new = nbformat.read(path, as_version=4)
    for name in ("autograd-mul", "autograd-written"):
        assert cell(new, name).source.split() == cell(older_edition(), name).source.split()
    assert len(new.cells) == len(read("lessons", LESSON).cells) + 1

    write(old, path)
    renewal.reset_exercise(workspace, LESSON, "autograd-mul")
    assert "# My answer" not in submission.read(path).answers["autograd-mul"]
    assert len(nbformat.read(path, as_version=4).cells) == len(old.cells) - 1


def test_an_answer_to_a_dropped_exercise_stays_as_a_note(workspace):
    old = older_edition()
    old.cells.append(cells.answer_cell("autograd-gone", "# my work"))
    path = write(old, workspace / f"{LESSON}.ipynb")
    renewal.update(workspace, LESSON)
    last = nbformat.read(path, as_version=4).cells[-1]
    assert last.cell_type == "raw" and "# my work" in last.source


@pytest.mark.parametrize("accident", ["none", "deleted", "copied"])
def test_reset_of_an_exercise_changes_only_that_exercise(workspace, accident):
    old, fresh = solved(LESSON), read("lessons", LESSON)
    expected = [
        cell(fresh, each.id).source if each.id == "autograd-mul" else each.source
        for each in old.cells
    ]
    answer = cell(old, "autograd-mul")
    if accident == "deleted":
        old.cells = [each for each in old.cells if each.id.removesuffix("-check") != answer.id]
    elif accident == "copied":
        old.cells.append(v4.new_code_cell(answer.source))
    path = write(old, workspace / f"{LESSON}.ipynb")
    before = path.read_bytes()
    kept = renewal.reset_exercise(workspace, LESSON, "autograd-mul")
    assert sources(nbformat.read(path, as_version=4)) == expected
    assert kept.read_bytes() == before


def test_a_damaged_notebook_is_refused_by_update_and_rescued_by_reset(workspace):
    workspace.mkdir()
    path = workspace / f"{LESSON}.ipynb"
    path.write_bytes(b'{"cells": [')
    with pytest.raises(CourseError, match=f"course reset {LESSON}"):
        renewal.update(workspace, LESSON)
    assert contents(workspace) == {path: b'{"cells": ['}
    course("reset", LESSON)
    assert sources(nbformat.read(path, as_version=4)) == sources(read("lessons", LESSON))
    assert list(contents(workspace / "earlier").values()) == [b'{"cells": [']


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("command", [["reset", "mul"], ["reset", LESSON], ["update"]], ids=str)
def test_at_a_terminal_nothing_changes_until_the_student_has_heeded_a_warning(workspace, command):
    def answered(reply):
        keyboard, terminal = os.openpty()
        with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, "rb") as stdin:
            keys.write(reply)
            arguments = [sys.executable, "-m", "course", *command]
            return subprocess.run(arguments, stdin=stdin, capture_output=True, timeout=120).stdout

    write(older_edition(), workspace / f"{LESSON}.ipynb")
    before = contents(workspace)
    assert b"save it and close its tab first" in answered(b"n\n")
    assert contents(workspace) == before
    assert b"Reload" not in answered(b"y\n")
    assert len(contents(workspace / "earlier")) == 1


def test_with_no_terminal_the_warning_says_how_to_keep_unsaved_work(workspace):
    write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    assert "do not reload" in course("reset", "autograd-mul").stdout.splitlines()[0]


def test_update_renews_the_start_pages_guide_and_keeps_the_students_notes(workspace):
    page = v4.reads(start_page.text())
    page.cells[-1].source = "## How to submit\n\nRestart Kernel and Run All Cells."
    page.cells.append(v4.new_markdown_cell("My notes"))
    path = write(page, workspace / start_page.NAME)
    assert "The start page is updated" in course("update").stdout
    new = sources(nbformat.read(path, as_version=4))
    assert new == [*sources(v4.reads(start_page.text())), "My notes"]
    assert "graders.scores()" in new[-2]
    assert renewal.update_start_page(workspace) is None


def test_unknown_names_are_refused(workspace):
    assert "no exercise" in refusal("reset", "autograd-nothing")
    assert "no lesson" in refusal("update", "99_nothing")
    assert not workspace.exists()
