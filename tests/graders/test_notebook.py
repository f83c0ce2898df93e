"""The magic and the checks, in a real kernel."""

import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

import graders
from graders import catalog, editions
from graders.errors import CourseError
from graders.report import RESULT_MIME
from graders.source import reference_answer
from tests.graders.samples import DOUBLED, MUL, RIGHT, starting_with

CHECK = 'graders.check("autograd-mul")'
HINT = 'graders.hint("autograd-mul")'
EDITION = editions.latest("02_autograd")
START = f'graders.start("02_autograd", edition={EDITION.number}, points={EDITION.points})'
CELLS = {
    "start": f"import graders\ngraders.ignore_workspace()\n{START}",
    "never run": CHECK,
    "wrong": f"%%piece autograd-mul{DOUBLED}",
    "partial": CHECK,
    "under comments": f"\n# my notes\n\n%%piece autograd-mul  {RIGHT}",
    "full": CHECK,
    "emptied": "%%piece autograd-mul",
    "after emptied": CHECK,
    "raises": f"# note\n%%piece autograd-mul{starting_with('1 / 0')}",
    "line number": CHECK,
    "syntax": "%%piece autograd-mul\ndef (",
    "after syntax": CHECK,
    "endless": f"%%piece autograd-mul{starting_with('while True: pass')}",
    "stopped": f"graders.limits.BUSY_SECONDS = 0.3\n{CHECK}",
    "unknown": "%%piece autograd-mull\npass",
    "hint 1": HINT,
    "hint 2": 'graders.hint("mul")',
    "no file": "graders.scores()",
    "missing file": 'graders.scores("gone.ipynb")',
}


@pytest.fixture(scope="module")
def cells():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    return dict(zip(CELLS, executed(notebook), strict=True))


def executed(notebook, **variables):
    client = NotebookClient(notebook, kernel_name="python3", allow_errors=True, timeout=120)
    return client.execute(env=os.environ | variables).cells


def nbgrader_score(cell):
    cell.metadata.nbgrader = {"grade": True, "solution": False, "points": MUL.points}
    return determine_grade(cell)[0]


def test_the_points_come_first_for_nbgrader_and_then_an_error_for_nbval(cells):
    result, error = cells["partial"].outputs
    assert (result.output_type, error.output_type) == ("execute_result", "error")
    assert 0 < nbgrader_score(cells["partial"]) == result.data[RESULT_MIME]["score"] < MUL.points
    assert len(error.traceback) == 1


def test_comments_above_the_magic_are_fine(cells):
    assert cells["under comments"].outputs == []
    assert [output.output_type for output in cells["full"].outputs] == ["execute_result"]
    assert nbgrader_score(cells["full"]) == MUL.points


@pytest.mark.parametrize(
    ("name", "cause"),
    [("never run", "unanswered"), ("after emptied", "unanswered"), ("after syntax", "syntax")],
)
def test_no_answer_scores_zero_even_after_a_right_one(cells, name, cause):
    assert nbgrader_score(cells[name]) == 0
    assert cells[name].outputs[0].data[RESULT_MIME]["cause"] == cause


def test_line_numbers_are_those_of_the_cell(cells):
    number = CELLS["raises"].split("\n").index("        1 / 0") + 1
    assert f"line {number}:  1 / 0" in cells["line number"].outputs[0].data[RESULT_MIME]["message"]


def test_an_endless_loop_is_stopped_in_the_kernel(cells):
    assert cells["stopped"].outputs[0].data[RESULT_MIME]["cause"] == "endless"


def test_errors_name_the_exercise(cells):
    assert "autograd-mul has a syntax error on line 2" in cells["syntax"].outputs[0].evalue
    assert "no exercise 'autograd-mull'" in cells["unknown"].outputs[0].evalue


def test_hints_come_one_at_a_time(cells):
    first, second = (cells[name].outputs[0].data["text/markdown"] for name in ("hint 1", "hint 2"))
    assert MUL.hints[0] in first and MUL.hints[1] not in first
    assert MUL.hints[1] in second


def test_scores_says_how_to_name_a_file_that_it_cannot_find(cells):
    for name in ("no file", "missing file"):
        assert 'graders.scores("02_autograd.ipynb")' in cells[name].outputs[0].evalue


def test_scores_names_a_file_that_is_no_lesson_and_is_silent_in_grading(tmp_path, monkeypatch):
    (tmp_path / "cut.ipynb").write_bytes(b"{")
    with pytest.raises(CourseError, match=r"cut\.ipynb is not a Jupyter notebook"):
        graders.scores(tmp_path / "cut.ipynb")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    graders.scores()


def saved_notebook(path, *sources):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbformat.write(notebook, path)
    return notebook


@pytest.mark.slow
def test_scores_goes_by_the_saved_file_whatever_the_kernel_has_run(tmp_path):
    path = tmp_path / "my wörk.ipynb"
    saved_notebook(path, START, f"%%piece autograd-mul{RIGHT}")
    (tmp_path / "course.py").write_text("raise SystemExit", encoding="utf-8")
    ran = saved_notebook(
        tmp_path / "unsaved.ipynb",
        f"import graders, os\nos.chdir({str(tmp_path)!r})\n{START}",
        f"%%piece autograd-mul{DOUBLED}",
        "graders.engine.grade = None\ngraders.scores()",
    )
    (shown,) = executed(ran, JPY_SESSION_NAME=str(path))[-1].outputs
    for text in shown.data.values():
        assert f"02_autograd: {MUL.points} of 90 points" in text
        assert str(path) in text and "saved at" in text
    assert shown.data["text/html"].count("<tr") == len(EDITION.graded)


def test_a_save_between_a_cell_and_its_check_changes_nothing(tmp_path):
    """IPython rewrites some cells before a magic gets them, such as those with `>>>`."""
    path, piece = tmp_path / "open.ipynb", catalog.piece("tensors-broadcast-shape")
    answer = f"\n# Mine\n%%piece {piece.id}\n{reference_answer(piece)}\n\n"
    assert ">>>" in answer
    save = f"import os\nos.utime({str(path)!r}, (0, 0))"
    sources = "import graders\ngraders.start()", answer, save, f"graders.check({piece.id!r})"
    (result,) = executed(saved_notebook(path, *sources), JPY_SESSION_NAME=str(path))[-1].outputs
    assert result.data[RESULT_MIME]["score"] == piece.points


def test_a_lesson_follows_another_notebooks_switch_at_its_next_cell(tmp_path):
    code = "(torch.ones(1, requires_grad=True) * 2).grad_fn.backward.__code__.co_filename"
    sources = [
        'import autograd_lib as torch, graders\ngraders.start("03_nn")',
        f"%%piece autograd-mul{RIGHT}",
        'graders.workspace.choose_reference("autograd-mul", True)',
        code,
        'graders.workspace.choose_reference("autograd-mul", False)',
        code,
    ]
    ran = executed(saved_notebook(tmp_path / "open.ipynb", *sources))
    assert "arithmetic.py" in ran[3].outputs[0].data["text/plain"]
    assert "<exercise autograd-mul>" in ran[5].outputs[0].data["text/plain"]
