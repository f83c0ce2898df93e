"""The magic and the checks, in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

from graders.report import RESULT_MIME
from tests.graders.samples import DOUBLED, MUL, RIGHT, starting_with

CHECK = 'graders.check("autograd-mul")'
HINT = 'graders.hint("autograd-mul")'
CELLS = {
    "start": 'import graders\ngraders.ignore_workspace()\ngraders.start("02_autograd")',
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
    "hint 2": HINT,
}


@pytest.fixture(scope="module")
def cells():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(notebook, kernel_name="python3", allow_errors=True, timeout=120).execute()
    return dict(zip(CELLS, notebook.cells, strict=True))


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
