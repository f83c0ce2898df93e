"""What a lesson's text keeps to, so that a student can stop anywhere, and writes enough."""

import ast
import builtins
import symtable

import pytest

from graders import catalog, editions
from graders.engine import grade
from graders.source import reference_answer
from tests.course.helpers import SOLUTION_REGION, read

each_lesson = pytest.mark.parametrize("lesson", catalog.LESSONS)
each_core_lesson = pytest.mark.parametrize("lesson", catalog.CORE)


def globals_of(source):
    """The global names that a cell reads, and those that it sets."""
    top = symtable.symtable(source, "cell", "exec")
    bound = {each.get_name() for each in top.get_symbols() if each.is_local()}
    needed, tables = set(), [top]
    for table in tables:
        tables += table.get_children()
        used = (each for each in table.get_symbols() if each.is_referenced() and each.is_global())
        needed |= {each.get_name() for each in used}
    return needed - bound, bound


@each_lesson
def test_the_first_two_cells_are_enough_to_go_on_from_any_section_or_exercise(lesson):
    cells, pieces = read("lessons", lesson).cells, catalog.lesson_pieces(lesson)
    setup, second = [each for each in cells if each.cell_type == "code"][:2]
    always = {*dir(builtins), "display", "graders", *globals_of(second.source)[1]}
    always |= {name for piece in pieces if piece.is_program for name in piece.targets}
    known, missing = set(always), []
    for each in cells[cells.index(second) + 1 :]:
        if each.source.startswith("%%piece") or "\n## " in f"\n{each.source}":
            known = set(always)
        elif each.cell_type == "code":
            needed, bound = globals_of(each.source)
            missing += [f"{name} in {each.source[:50]!r}" for name in needed - known]
            known |= bound
    assert missing == []
    assert setup.id == "setup"


@each_lesson
def test_every_exercise_has_a_heading_with_its_points(lesson):
    text = ""
    graded = iter(enumerate(editions.latest(lesson).graded, start=1))
    for each in read("lessons", lesson).cells:
        text += each.source
        if each.id.endswith("-check") and each.metadata.nbgrader.points:
            number, piece = next(graded)
            assert f"Exercise {number}: " in text and f"({piece.points} points)" in text
            text = ""


@each_lesson
def test_every_exercise_of_the_first_edition_is_still_there(lesson):
    assert editions.declared(lesson).points.keys() <= editions.latest(lesson).points.keys()


@each_core_lesson
def test_a_broken_program_earns_nothing_and_gets_a_cause(lesson):
    repairs = [piece for piece in catalog.lesson_pieces(lesson) if piece.repair]
    shown = [
        node
        for each in read("lessons", lesson).cells
        if each.cell_type == "code" and "nbgrader" not in each.metadata
        for node in ast.parse(each.source).body
    ]
    assert repairs
    for piece in repairs:
        broken = [node for node in shown if getattr(node, "name", None) in piece.targets]
        assert len(broken) == len(piece.targets)
        result = grade(piece, "\n".join(map(ast.unparse, broken)))
        assert result.outcomes and result.score == 0 and result.cause


def test_ten_answers_have_fifteen_lines_or_more():
    def lines(piece):
        written = "".join(SOLUTION_REGION.findall(reference_answer(piece))).split("\n")
        return sum(line.strip()[:1] not in ("", "#", '"', ")", "]") for line in written)

    graded = [piece for lesson in catalog.CORE for piece in editions.latest(lesson).graded]
    assert sum(lines(piece) >= 15 for piece in graded) >= 10
