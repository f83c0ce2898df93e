"""What must hold for every lesson, as students get it and as plain nbgrader grades it."""

import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment

from course import scope
from course.classroom.converters import convert
from graders import catalog, editions
from graders.blanking import blank_pieces
from tests.course.helpers import (
    ROOT,
    SOLUTION_REGION,
    cell,
    made_once,
    nbgrader,
    points,
    read,
    solved,
    write,
)

pytestmark = pytest.mark.parametrize("lesson", list(catalog.LESSONS))


def to_the_last_check(notebook):
    """What runs after it cannot change a score."""
    last = max(at for at, each in enumerate(notebook.cells) if each.id.endswith("-check"))
    notebook.cells[last + 1 :] = [
        each for each in notebook.cells[last + 1 :] if each.cell_type != "code"
    ]
    return notebook


def new_gradebook(folder):
    folder.mkdir()
    Gradebook(f"sqlite:///{folder / 'gradebook.db'}").close()


@pytest.mark.slow
def test_plain_nbgrader_scores_right_untouched_and_one_wrong_answer(lesson, tmp_path, shared):
    """The wrong answer is the one that most others need, and those are all right."""
    root, name = tmp_path / "class", f"{lesson}/{lesson}.ipynb"
    pieces = editions.latest(lesson).graded
    # No reference can stand in for a stage that others build on.
    free = [p for p in pieces if not any(p.id in (other.builds_on or ()) for other in pieces)]
    most_needed = max(free, key=lambda piece: sum(piece.id in other.needs for other in pieces))
    write(read("solutions", lesson), root / "source" / name)
    write(read("lessons", lesson), root / "submitted/untouched" / name)
    one_wrong = solved(lesson, **{most_needed.id: "pass"})
    write(to_the_last_check(one_wrong), root / "submitted/one-wrong" / name)

    if lesson == catalog.LESSONS[0]:
        nbgrader("generate_assignment", lesson, cwd=root)
        nbgrader("autograde", lesson, cwd=root)
    else:  # What those two commands run, without the wait for three more Pythons to start.
        shutil.copy(made_once(shared / "empty gradebook", new_gradebook) / "gradebook.db", root)
        convert(GenerateAssignment, root, lesson)
        convert(Autograde, root, lesson)

    assert nbformat.read(root / "release" / name, as_version=4) == read("lessons", lesson)
    untouched = points(root, lesson, "untouched")
    assert set(untouched.values()) == {0}
    full = untouched | {f"{piece.id}-check": piece.points for piece in pieces}
    assert sum(full.values()) == 90
    assert points(root, lesson, "one-wrong") == full | {f"{most_needed.id}-check": 0}
    assert not (tmp_path / "workspace").exists()


def test_students_get_no_answer_and_no_hidden_case(lesson):
    student, solution = read("lessons", lesson), read("solutions", lesson)
    text = "\n".join(each.source for each in student.cells)
    for giveaway in ("SOLUTION", "HIDDEN TESTS", "include_hidden", "graders.hidden"):
        assert giveaway not in text
    assert not any(each.get("outputs") for each in student.cells)

    squeezed = "".join(text.split())
    for piece in catalog.lesson_pieces(lesson):
        answers = SOLUTION_REGION.findall(cell(solution, piece.id).source)
        assert cell(student, piece.id).source.count("raise NotImplementedError") >= len(answers) > 0
        for answer in ("".join(answer.split()) for answer in answers):
            # A few characters, such as `return x`, turn up by chance.
            assert len(answer) < 30 or answer not in squeezed, piece.id

    questions = [
        c for c in solution.cells if c.cell_type == "markdown" and "nbgrader" in c.metadata
    ]
    assert questions
    for question in questions:
        assert cell(student, question.id).source == "YOUR ANSWER HERE"
        assert not [line for line in question.source.splitlines() if line[60:] and line in text]


@pytest.mark.slow
def test_solved_lesson_runs_without_references_or_hidden_cases(lesson, tmp_path, workspace):
    handout = tmp_path / "handout"
    for package in ("autograd_lib", "graders"):
        shutil.copytree(ROOT / package, handout / package)
    shutil.rmtree(handout / "graders/hidden")
    offered = catalog.PROJECTS if lesson in catalog.PROJECTS else [lesson]
    needs = (name for piece in catalog.lesson_pieces(lesson) for name in piece.needs)
    built_on = set(map(catalog.lesson_of, needs)) - {lesson}
    blank_pieces(handout, scope.of([each for each in offered if each not in built_on]).secret)
    notebook = solved(lesson)
    where = nbformat.v4.new_code_cell("import autograd_lib; print(autograd_lib.__file__)")
    notebook.cells.append(where)

    NotebookClient(notebook, timeout=300, shutdown_kernel="immediate").execute(
        cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(handout), "HF_HUB_OFFLINE": "1"}
    )

    assert where.outputs[0].text.startswith(str(handout))
    outputs = [output for each in notebook.cells for output in each.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    saved = {path.stem for path in workspace.glob("my_library/*.py")}
    assert saved == {piece.id for piece in catalog.lesson_pieces(lesson)}
